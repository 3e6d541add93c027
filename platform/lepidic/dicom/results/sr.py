"""Write findings as a TID 1500 measurement report."""

from collections.abc import Mapping, Sequence

from highdicom import sr
from pydicom import Dataset
from pydicom.sr.codedict import codes

from lepidic import RESEARCH_USE
from lepidic.dicom.results import concepts
from lepidic.dicom.results.findings import Finding
from lepidic.dicom.results.group import measurement_group
from lepidic.dicom.results.headers import new_series, source_images
from lepidic.dicom.results.library import image_library
from lepidic.dicom.results.strings import free_text, one_line

SERIES_NUMBER = 9002
DEVICE_UID = "2.25.207927195460394562468619952273822937612"


def build_sr(
    slices: Mapping[int, Dataset],
    seg: Dataset,
    findings: Sequence[Finding],
    *,
    time_point: str,
    time_point_order: int | None = None,
    note: str = "",
) -> Dataset:
    """`findings[n - 1]` is on segment n of `seg`. `slices` is as for `build_seg`."""
    tracked = [segment.TrackingUID for segment in seg.SegmentSequence]
    if tracked != [finding.outline.tracking_uid for finding in findings]:
        raise ValueError("expected a finding for each segment of the SEG, in the same order")
    images = list(source_images(slices, (each.outline.mask for each in findings)).values())
    series = sr.SourceSeriesForSegmentation(images[0].SeriesInstanceUID)
    groups = [
        measurement_group(
            finding,
            sr.ReferencedSegment(seg.SOPClassUID, seg.SOPInstanceUID, number, source_series=series),
            sr.TimePointContext(free_text(time_point), time_point_order=time_point_order),
        )
        for number, finding in enumerate(findings, 1)
    ]
    root = sr.MeasurementReport(_observer(), codes.LN.CTUnspecifiedBodyRegion, groups)[0]
    *context, measurements = root.ContentSequence
    notices = [
        sr.TextContentItem(codes.DCM.Comment, notice, "CONTAINS")
        for notice in (one_line(note), RESEARCH_USE)
        if notice
    ]
    root.ContentSequence = [*context, *notices, image_library(images), measurements]
    _separate(root)
    return sr.EnhancedSR(
        evidence=[*images, seg],
        content=root,
        is_complete=True,
        coding_schemes=[concepts.declaration()],
        **new_series("report", SERIES_NUMBER, note),
    )


def _observer() -> sr.ObservationContext:
    device = sr.DeviceObserverIdentifyingAttributes(DEVICE_UID, name="Lepidic")
    return sr.ObservationContext(
        observer_device_context=sr.ObserverContext(codes.DCM.Device, device)
    )


def _separate(container: Dataset) -> None:
    """highdicom marks containers as continuous, which tells viewers to run the items together."""
    container.ContinuityOfContent = "SEPARATE"
    for item in container.ContentSequence:
        if item.ValueType == "CONTAINER":
            _separate(item)
