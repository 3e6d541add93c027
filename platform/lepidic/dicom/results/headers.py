"""The header of a result: what it takes from the CT, and what it says of itself."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from pydicom import Dataset, uid
from pydicom.valuerep import format_number_as_ds

import lepidic
from lepidic.dicom.files import date, numbers, text
from lepidic.dicom.results.strings import LONG_STRING_BYTES, long_string, one_line
from lepidic.imaging import Grid, Mask

_NAME_GROUP = r"(?=[^=]{0,64}(=|$))[^\\^=]*(\^[^\\^=]*){0,4}"
_WELL_FORMED = {
    "PatientSex": r"[MFO]",
    "StudyTime": r"([01]\d|2[0-3])([0-5]\d([0-5]\d(\.\d{1,6})?)?)?",
    "StudyID": r"[^\\]{0,16}",
    "AccessionNumber": r"[^\\]{0,16}",
    "ReferringPhysicianName": rf"{_NAME_GROUP}(={_NAME_GROUP}){{0,2}}",
}


def source_images(slices: Mapping[int, Dataset], masks: Iterable[Mask]) -> dict[int, Dataset]:
    """Valid stand-ins for the slices that hold part of a mask, by ascending index.

    highdicom copies whole modules from the first source image, faults and all, and raises for
    attributes that real files lack. So it never sees the CT's own headers.
    """
    grids = {
        int(index): mask.grid
        for mask in masks
        for index in mask.start[0] + np.flatnonzero(mask.array.any(axis=(1, 2)))
    }
    images = {index: _image(slices[index], grids[index], index) for index in sorted(grids)}
    first = min(images)
    images[first].update(_patient_and_study(slices[first]))
    return images


def new_series(title: str, number: int, note: str) -> dict[str, Any]:
    """The arguments that highdicom's SEG and SR have in common."""
    description = f"Lepidic {title}, research use only"
    if one_line(note):
        room = LONG_STRING_BYTES - len(description) - len(": ")
        description = f"{long_string(note, room)}: {description}"
    return {
        "series_instance_uid": uid.generate_uid(prefix=None),
        "series_number": number,
        "series_description": description,
        "sop_instance_uid": uid.generate_uid(prefix=None),
        "instance_number": 1,
        "manufacturer": "Lepidic",
        "manufacturer_model_name": "Lepidic",
        "software_versions": lepidic.__version__,
        "device_serial_number": "0",
        "content_qualification": "RESEARCH",
        "specific_character_set": "ISO_IR 192",
    }


def decimals(values: Iterable[float]) -> list[str]:
    return [format_number_as_ds(round(float(value), 10)) for value in values]


def _image(header: Dataset, grid: Grid, index: int) -> Dataset:
    image = Dataset()
    image.Modality = "CT"
    image.SOPClassUID = uid.CTImageStorage
    for keyword in ("StudyInstanceUID", "SeriesInstanceUID", "SOPInstanceUID"):
        setattr(image, keyword, text(header, keyword))
    image.FrameOfReferenceUID = text(header, "FrameOfReferenceUID") or uid.generate_uid(
        entropy_srcs=[image.SeriesInstanceUID]
    )
    position = numbers(header, "ImagePositionPatient", 3) or grid.position((index, 0, 0))
    image.ImagePositionPatient = decimals(position)
    image.ImageOrientationPatient = decimals(_cosines(grid))
    image.Rows, image.Columns = grid.shape[1:]
    image.PixelSpacing = decimals(grid.spacing[1:])
    # An outline's voxel reaches to the next slice, however thick the CT's slices are.
    image.SliceThickness = image.SpacingBetweenSlices = decimals(grid.spacing)[0]
    if text(header, "LossyImageCompression") == "01":
        image.LossyImageCompression = "01"
    return image


def _cosines(grid: Grid) -> list[float]:
    """Exactly at right angles, which cosines that a scanner rounded are not."""
    left, _, right = np.linalg.svd([grid.axes[2], grid.axes[1]], full_matrices=False)
    return (left @ right).ravel().tolist()


def _patient_and_study(header: Dataset) -> Dataset:
    """The patient's name and ID stay whole, valid or not. Other malformed values are left empty."""
    copy = Dataset()
    copy.PatientID = text(header, "PatientID")
    copy.PatientName = one_line(text(header, "PatientName")).replace("\\", "/")
    if issuer := text(header, "IssuerOfPatientID"):
        copy.IssuerOfPatientID = issuer
    if description := text(header, "StudyDescription"):
        copy.StudyDescription = long_string(description)
    for keyword in ("PatientBirthDate", "StudyDate"):
        day = date(header, keyword)
        setattr(copy, keyword, day.isoformat().replace("-", "") if day else "")
    for keyword, pattern in _WELL_FORMED.items():
        value = one_line(text(header, keyword))
        if keyword == "StudyTime":
            value = value.replace(":", "")  # as it was written before DICOM 3.0
        setattr(copy, keyword, value if re.fullmatch(pattern, value) else "")
    return copy
