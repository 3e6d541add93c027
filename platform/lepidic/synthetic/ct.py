"""A generated scan as single-frame CT images."""

import datetime as dt
import io
from pathlib import Path

from pydicom import Dataset, FileMetaDataset, dcmread, uid

from lepidic import SYNTHETIC_MANUFACTURER
from lepidic.clinical.phases import Phase
from lepidic.imaging import Grid, Volume
from lepidic.synthetic.cohort import PatientPlan, ScanPlan
from lepidic.synthetic.scanners import SCANNERS

_DESCRIPTIONS = {
    Phase.UNENHANCED: "Synthetic chest, thin slices",
    Phase.ENHANCED: "Synthetic chest with contrast, 60 s delay",
}


def write_ct(plan: PatientPlan, scan: ScanPlan, volume: Volume, folder: Path) -> dict[int, Dataset]:
    """Returns each slice's header, by index. Slices are numbered from the head, as scanners do."""
    folder.mkdir(parents=True, exist_ok=True)
    series = _encoded(_series(plan, scan, volume.grid))
    headers = {}
    for index, plane in enumerate(volume.array):
        image = headers[index] = Dataset(dict(series.items()))
        image.set_original_encoding(False, True, series.original_character_set)
        image.InstanceNumber = len(volume.array) - index
        image.SOPInstanceUID = plan.uid("image", scan.study, scan.phase, index)
        image.ImagePositionPatient = [f"{at:.2f}" for at in volume.grid.position((index, 0, 0))]
        image.add_new("PixelData", "OW", plane.astype("<i2").tobytes())
        image.file_meta = FileMetaDataset()
        image.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
        image.save_as(folder / f"{image.InstanceNumber:03}.dcm", enforce_file_format=True)
        del image.PixelData
    return headers


def _encoded(dataset: Dataset) -> Dataset:
    """pydicom writes values that it has read, but not looked at, with no new encoding."""
    buffer = io.BytesIO()
    dataset.save_as(buffer, implicit_vr=False, little_endian=True)
    buffer.seek(0)
    return dcmread(buffer, force=True)


def _series(plan: PatientPlan, scan: ScanPlan, grid: Grid) -> Dataset:
    scanner = SCANNERS[plan.site]
    born = plan.scans[-1].date - dt.timedelta(365.25 * plan.age + plan.rng("born").uniform(5, 360))
    values = {
        "SOPClassUID": uid.CTImageStorage,
        "PatientName": f"Synthetic^Patient {plan.number:04}",
        "PatientID": plan.patient_id,
        "PatientBirthDate": f"{born:%Y%m%d}",
        "PatientSex": plan.sex,
        "StudyInstanceUID": plan.uid("study", scan.study),
        "StudyDate": f"{scan.date:%Y%m%d}",
        "StudyTime": "090000",
        "StudyID": str(scan.study),
        "StudyDescription": "Synthetic chest CT",
        "AccessionNumber": f"{plan.patient_id}-{scan.study}",
        "ReferringPhysicianName": "",
        "Modality": "CT",
        "SeriesInstanceUID": plan.uid("series", scan.study, scan.phase),
        "SeriesNumber": list(Phase).index(scan.phase) + 1,
        "SeriesDescription": _DESCRIPTIONS[scan.phase],
        "BodyPartExamined": "CHEST",
        "PatientPosition": "HFS",
        "FrameOfReferenceUID": plan.uid("frame", scan.study),
        "PositionReferenceIndicator": "",
        "Manufacturer": SYNTHETIC_MANUFACTURER,
        "ManufacturerModelName": scanner.model,
        "InstitutionName": plan.site,
        "ImageType": ["DERIVED", "SECONDARY", "AXIAL"],
        "ImageComments": "Synthetic data: no person was scanned.",
        "AcquisitionNumber": 1,
        "KVP": "120",
        "XRayTubeCurrent": scanner.current_ma,
        "ConvolutionKernel": scanner.kernel,
        "SliceThickness": scanner.slice_mm,
        "PixelSpacing": [scanner.pixel_mm] * 2,
        "ImageOrientationPatient": ["1", "0", "0", "0", "1", "0"],
        "Rows": grid.shape[1],
        "Columns": grid.shape[2],
        "SamplesPerPixel": 1,
        "PhotometricInterpretation": "MONOCHROME2",
        "BitsAllocated": 16,
        "BitsStored": 16,
        "HighBit": 15,
        "PixelRepresentation": 1,
        "RescaleIntercept": "0",
        "RescaleSlope": "1",
        "RescaleType": "HU",
        "WindowCenter": "-500",
        "WindowWidth": "1400",
    }
    if scan.phase is Phase.ENHANCED:
        values["ContrastBolusAgent"] = "Iodinated contrast (synthetic)"
    series = Dataset()
    for keyword, value in values.items():
        setattr(series, keyword, value)
    return series
