"""DICOM-native radiomics for pulmonary ground-glass nodules on CT. For research use."""

__version__ = "0.1.0"

RESEARCH_USE = "For research use only. Not a medical device, and not for diagnosis or treatment."

SYNTHETIC_MANUFACTURER = "Lepidic synthetic"
"""Marks generated CT, so that whatever is made from it says that it is synthetic."""
