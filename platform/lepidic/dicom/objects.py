"""Tell what a DICOM file is, and take from it what the index needs."""

import datetime as dt
import re
from dataclasses import dataclass

from pydicom import Dataset, uid

from lepidic.clinical.phases import Phase
from lepidic.dicom.files import damage_explained, date, number, parse, required_text, text
from lepidic.dicom.seg import SEG_CLASSES, SegHeader
from lepidic.dicom.slices import Slice
from lepidic.errors import InputError

_SCREEN = re.compile(r"^DERIVED.*(SCREEN|\bPROT|DOSE)")
_NOT_READ = {
    uid.EnhancedCTImageStorage: "Export the series as single-frame CT",
    uid.LegacyConvertedEnhancedCTImageStorage: "Export the series as single-frame CT",
    uid.RTStructureSetStorage: "Convert it to DICOM SEG, or to a mask for `lepidic import masks`",
}


@dataclass(frozen=True)
class StudyHeader:
    uid: str
    date: dt.date | None
    time: str
    accession: str
    description: str
    patient_name: str
    birth_date: dt.date | None
    sex: str


@dataclass(frozen=True)
class SeriesHeader:
    uid: str
    frame_of_reference: str
    description: str
    manufacturer: str
    scanner: str
    kernel: str
    kvp: float | None
    current_ma: float | None
    thickness_mm: float | None
    phase: Phase


@dataclass(frozen=True)
class CtImage:
    uid: str
    patient_identifier: str
    issuer: str
    study: StudyHeader
    series: SeriesHeader
    slice: Slice


@dataclass(frozen=True)
class Other:
    """An object that radiomics has no use for."""

    kind: str


def identify(content: bytes) -> CtImage | SegHeader | Other:
    with damage_explained():
        dataset = parse(content)
        if not dataset:
            raise InputError("it is truncated. Export it again")
        # The first copy of the class is whole if anything follows it.
        sop_class = uid.UID(
            text(dataset.file_meta, "MediaStorageSOPClassUID")
            or required_text(dataset, "SOPClassUID")
        )
        if sop_class in SEG_CLASSES:
            return SegHeader.of(dataset)
        if sop_class in _NOT_READ:
            raise InputError(f"Lepidic does not read {sop_class.name}. {_NOT_READ[sop_class]}")
        if sop_class != uid.CTImageStorage:
            return Other(sop_class.name.removesuffix(" Storage"))
        image_type = text(dataset, "ImageType").upper()
        if "LOCALIZER" in image_type:
            return Other("CT scout")
        placeless = "PixelData" in dataset and not text(dataset, "ImagePositionPatient")
        if _SCREEN.search(image_type) or (placeless and "DERIVED" in image_type):
            return Other("CT screen or protocol")
        return _ct_image(dataset)


def _ct_image(dataset: Dataset) -> CtImage:
    layout = Slice.of(dataset)  # first, as it is what finds a truncated file
    description = text(dataset, "SeriesDescription")
    return CtImage(
        uid=required_text(dataset, "SOPInstanceUID"),
        patient_identifier=required_text(dataset, "PatientID"),
        issuer=text(dataset, "IssuerOfPatientID"),
        study=StudyHeader(
            uid=required_text(dataset, "StudyInstanceUID"),
            date=date(dataset, "StudyDate", "SeriesDate", "AcquisitionDate"),
            time=text(dataset, "StudyTime"),
            accession=text(dataset, "AccessionNumber"),
            description=text(dataset, "StudyDescription"),
            patient_name=text(dataset, "PatientName"),
            birth_date=date(dataset, "PatientBirthDate"),
            sex=text(dataset, "PatientSex"),
        ),
        series=SeriesHeader(
            uid=required_text(dataset, "SeriesInstanceUID"),
            frame_of_reference=text(dataset, "FrameOfReferenceUID"),
            description=description,
            manufacturer=text(dataset, "Manufacturer"),
            scanner=text(dataset, "ManufacturerModelName"),
            kernel=text(dataset, "ConvolutionKernel"),
            kvp=number(dataset, "KVP"),
            current_ma=number(dataset, "XRayTubeCurrent"),
            thickness_mm=number(dataset, "SliceThickness"),
            phase=Phase.of_series(text(dataset, "ContrastBolusAgent"), description),
        ),
        slice=layout,
    )
