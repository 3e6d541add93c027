"""Results for the PACS: a SEG of a scan's nodules, and a TID 1500 SR on them."""

from lepidic.dicom.results.findings import Finding, Outline, Prediction
from lepidic.dicom.results.seg import build_seg
from lepidic.dicom.results.sr import build_sr

__all__ = ["Finding", "Outline", "Prediction", "build_seg", "build_sr"]
