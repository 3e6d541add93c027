"""Features, cohorts, models, and what models give back."""

import datetime as dt
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lepidic.store.tables.base import Base, Checksum, Key, now
from lepidic.store.tables.nodules import Segmentation


class FeatureSet(Base):
    """A profile as one version of one engine computes it. Its vectors are comparable."""

    __tablename__ = "feature_set"
    __table_args__ = (UniqueConstraint("profile_digest", "engine", "engine_version"),)

    id: Mapped[Key]
    profile_name: Mapped[str]
    profile_digest: Mapped[str]
    profile: Mapped[dict[str, Any]]
    engine: Mapped[str]
    engine_version: Mapped[str]
    names: Mapped[list[Any]]


class FeatureVector(Base):
    __tablename__ = "feature_vector"

    segmentation_id: Mapped[int] = mapped_column(ForeignKey("segmentation.id"), primary_key=True)
    feature_set_id: Mapped[int] = mapped_column(ForeignKey("feature_set.id"), primary_key=True)
    fingerprint: Mapped[str] = mapped_column(primary_key=True)
    values: Mapped[bytes]
    """Little-endian float64, in the order of the set's names."""
    missing: Mapped[dict[str, Any]]
    """The reason for each NaN."""


class Cohort(Base):
    """The outlines and labels that some criteria selected. It never changes."""

    __tablename__ = "cohort"

    id: Mapped[Key]
    name: Mapped[str] = mapped_column(unique=True)
    criteria: Mapped[dict[str, Any]]
    target: Mapped[str]
    classes: Mapped[list[Any]]
    left_out: Mapped[dict[str, Any]]
    """How many nodules each rule removed, in the order of the rules."""
    created_at: Mapped[dt.datetime] = mapped_column(default=now)

    members: Mapped[list["Member"]] = relationship(
        order_by="Member.position", cascade="all, delete-orphan"
    )


class Member(Base):
    __tablename__ = "member"

    cohort_id: Mapped[int] = mapped_column(ForeignKey("cohort.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    segmentation_id: Mapped[int] = mapped_column(ForeignKey("segmentation.id"), index=True)
    label: Mapped[str]

    segmentation: Mapped[Segmentation] = relationship()


class Model(Base):
    __tablename__ = "model"
    # Jobs name a model by its id, so one that replaces a failed training must not reuse it.
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[Key]
    name: Mapped[str] = mapped_column(unique=True)
    recipe: Mapped[dict[str, Any]]
    cohort_id: Mapped[int] = mapped_column(ForeignKey("cohort.id"))
    feature_set_id: Mapped[int] = mapped_column(ForeignKey("feature_set.id"))
    baseline_set_id: Mapped[int] = mapped_column(ForeignKey("feature_set.id"))
    folds: Mapped[int]
    seed: Mapped[int]
    created_at: Mapped[dt.datetime] = mapped_column(default=now)
    # The rest is set when its training ends.
    file: Mapped[Checksum | None]
    report_file: Mapped[Checksum | None]
    features: Mapped[list[Any]] = mapped_column(default=list)
    """Those that its classifier uses."""
    scope: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """The fields of a `lepidic.modeling.scope.Scope`."""
    validation: Mapped[dict[str, Any]] = mapped_column(default=dict)
    versions: Mapped[dict[str, Any]] = mapped_column(default=dict)

    cohort: Mapped[Cohort] = relationship()
    feature_set: Mapped[FeatureSet] = relationship(foreign_keys=feature_set_id)
    baseline_set: Mapped[FeatureSet] = relationship(foreign_keys=baseline_set_id)
    fold_results: Mapped[list["FoldResult"]] = relationship(cascade="all, delete-orphan")


class FoldResult(Base):
    """What a model and the baseline, fitted without one fold, predict for that fold."""

    __tablename__ = "fold_result"

    model_id: Mapped[int] = mapped_column(ForeignKey("model.id"), primary_key=True)
    fold: Mapped[int] = mapped_column(primary_key=True)
    segmentation_ids: Mapped[list[Any]]
    probabilities: Mapped[list[Any]]
    baseline_probabilities: Mapped[list[Any]]
    features: Mapped[list[Any]]


class Prediction(Base):
    __tablename__ = "prediction"

    segmentation_id: Mapped[int] = mapped_column(ForeignKey("segmentation.id"), primary_key=True)
    model_id: Mapped[int] = mapped_column(ForeignKey("model.id"), primary_key=True, index=True)
    fingerprint: Mapped[str] = mapped_column(primary_key=True)
    predicted: Mapped[str]
    probabilities: Mapped[dict[str, Any]]
    flags: Mapped[list[Any]]


class DicomResult(Base):
    """A SEG or SR that we wrote. It is kept, so that the same result leaves under the same UID."""

    __tablename__ = "dicom_result"

    id: Mapped[Key]
    content: Mapped[str] = mapped_column(index=True)
    """A digest of what it was made from."""
    series_id: Mapped[int] = mapped_column(ForeignKey("series.id"), index=True)
    uid: Mapped[str] = mapped_column(unique=True)
    file: Mapped[Checksum]
