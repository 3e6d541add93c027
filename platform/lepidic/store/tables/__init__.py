"""The tables. A change here needs a migration."""

from lepidic.store.tables.base import Base
from lepidic.store.tables.learning import (
    Cohort,
    DicomResult,
    FeatureSet,
    FeatureVector,
    FoldResult,
    Member,
    Model,
    Prediction,
)
from lepidic.store.tables.nodules import (
    Attribute,
    Nodule,
    OutlineFile,
    Pathology,
    Reader,
    Segmentation,
    Status,
)
from lepidic.store.tables.operations import AuditEvent, Dependency, Installation, Job, State
from lepidic.store.tables.scans import Image, Instance, Patient, Series, Study

__all__ = [
    "Attribute",
    "AuditEvent",
    "Base",
    "Cohort",
    "Dependency",
    "DicomResult",
    "FeatureSet",
    "FeatureVector",
    "FoldResult",
    "Image",
    "Installation",
    "Instance",
    "Job",
    "Member",
    "Model",
    "Nodule",
    "OutlineFile",
    "Pathology",
    "Patient",
    "Prediction",
    "Reader",
    "Segmentation",
    "Series",
    "State",
    "Status",
    "Study",
]
