"""The Image Library of a report (TID 1600)."""

from collections.abc import Iterator, Sequence

from highdicom import sr
from pydicom import Dataset
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code

from lepidic.dicom.results.quantities import MM

CONTEXT = "HAS ACQ CONTEXT"
PIXELS = Code("{pixels}", "UCUM", "pixels")
SOURCE = Code(codes.SCT.Source.value, "SCT", "Source")


def image_library(images: Sequence[Dataset]) -> sr.ContentItem:
    """One group, described once. highdicom's describes each slice, at 6 ms and 15 lines apiece."""
    entries = [
        sr.ImageContentItem(
            SOURCE, each.SOPClassUID, each.SOPInstanceUID, relationship_type="CONTAINS"
        )
        for each in images
    ]
    group = _container(codes.DCM.ImageLibraryGroup, [*_descriptors(images[0]), *entries])
    return _container(codes.DCM.ImageLibrary, [group])


def _descriptors(image: Dataset) -> Iterator[sr.ContentItem]:
    dcm = codes.DCM
    between_rows, between_columns = image.PixelSpacing
    yield sr.CodeContentItem(dcm.Modality, dcm.ComputedTomography, CONTEXT)
    yield sr.UIDRefContentItem(dcm.FrameOfReferenceUID, image.FrameOfReferenceUID, CONTEXT)
    for name, value, unit in (
        (dcm.PixelDataRows, image.Rows, PIXELS),
        (dcm.PixelDataColumns, image.Columns, PIXELS),
        (dcm.HorizontalPixelSpacing, between_columns, MM),
        (dcm.VerticalPixelSpacing, between_rows, MM),
        (dcm.SpacingBetweenSlices, image.SpacingBetweenSlices, MM),
    ):
        yield sr.NumContentItem(name, float(value), unit, relationship_type=CONTEXT)


def _container(name: Code, items: Sequence[sr.ContentItem]) -> sr.ContentItem:
    container = sr.ContainerContentItem(name, relationship_type="CONTAINS")
    container.ContentSequence = sr.ContentSequence(items)
    return container
