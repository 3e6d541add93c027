"""Write a patient's scans and outlines, with the same bytes every time."""

from pathlib import Path

from pydicom import Dataset

from lepidic import SYNTHETIC_MANUFACTURER
from lepidic.dicom.results import Outline, build_seg
from lepidic.synthetic.cohort import PatientPlan, ScanPlan
from lepidic.synthetic.ct import write_ct
from lepidic.synthetic.scan import render


def write_patient(plan: PatientPlan, folder: Path) -> None:
    """Under `folder`/site/patient, a folder for each scan, with its CT and a SEG by each reader."""
    for scan in plan.scans:
        home = folder / plan.site / plan.patient_id / f"{scan.date}-{scan.phase}"
        volume, readings = render(plan, scan)
        slices = write_ct(plan, scan, volume, home / "ct")
        for reader, masks in readings.items():
            outlines = [
                Outline(name, plan.uid(name), mask, plan.lobe)
                for name, mask in zip(plan.nodule_names, masks, strict=True)
            ]
            seg = build_seg(slices, outlines, note="Synthetic data")
            _sign(seg, plan, scan, reader)
            seg.SeriesNumber = 100 * slices[0].SeriesNumber + scan.readers.index(reader) + 1
            seg.save_as(
                home / f"seg-{reader.lower().replace(' ', '-')}.dcm", enforce_file_format=True
            )


def _sign(seg: Dataset, plan: PatientPlan, scan: ScanPlan, reader: str) -> None:
    """Make it the reader's, and replace all that came from chance or the clock."""
    seg.Manufacturer = SYNTHETIC_MANUFACTURER
    seg.ContentCreatorName = f"Synthetic^{reader}"
    seg.SeriesDescription = f"Synthetic outlines, {reader}"
    reading = scan.study, scan.phase, reader
    seg.SeriesInstanceUID = plan.uid("series", *reading)
    seg.SOPInstanceUID = plan.uid("seg", *reading)
    for item in (*seg.DimensionOrganizationSequence, *seg.DimensionIndexSequence):
        item.DimensionOrganizationUID = plan.uid("dimensions", *reading)
    seg.ContentDate, seg.ContentTime = seg.StudyDate, "150000"
    del seg.InstanceCreationDate, seg.InstanceCreationTime, seg.ContributingEquipmentSequence
