"""A generated hospital cohort, as DICOM files and a pathology sheet. Never evidence of accuracy."""

from lepidic.synthetic.cohort import PatientPlan, plan_cohort
from lepidic.synthetic.files import write_patient
from lepidic.synthetic.scanners import SITES
from lepidic.synthetic.sheet import write_sheet

__all__ = ["SITES", "PatientPlan", "plan_cohort", "write_patient", "write_sheet"]
