"""Read a DICOM SEG, placing each frame by its position."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset, uid
from pydicom.pixels.utils import pixel_array

from lepidic.dicom.files import damage_explained, number, numbers, required_text, text
from lepidic.dicom.segments import Segment
from lepidic.dicom.slices import MAX_SIDE
from lepidic.errors import InputError
from lepidic.imaging import Grid, Mask
from lepidic.imaging.placement import sample
from lepidic.text import count

LABEL_MAP_STORAGE = uid.UID("1.2.840.10008.5.1.4.1.1.66.7")
SEG_CLASSES = {uid.SegmentationStorage, LABEL_MAP_STORAGE}
SAME_PLANE_MM = 0.01


@dataclass(frozen=True)
class SegHeader:
    """What it takes to find the CT that a SEG belongs to."""

    uid: str
    patient_identifier: str
    series_uid: str | None
    frame_of_reference: str
    slice_uid: str | None
    """One of the slices that its frames refer to."""

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        _check_pixels(dataset)
        sources = {text(item, "SeriesInstanceUID") for item in _items(dataset, "ReferencedSeries")}
        sources.discard("")
        slices = (
            uid
            for frame in _items(dataset, "PerFrameFunctionalGroups")
            for uid in _source_uids(frame)
        )
        return cls(
            required_text(dataset, "SOPInstanceUID"),
            text(dataset, "PatientID"),
            sources.pop() if len(sources) == 1 else None,
            text(dataset, "FrameOfReferenceUID"),
            next(filter(None, slices), None),
        )


class Seg:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        with damage_explained():
            self.creator = " ".join(text(dataset, "ContentCreatorName").replace("^", " ").split())
            self.segments = [
                Segment.of(item) for item in dataset.SegmentSequence if item.SegmentNumber != 0
            ]
            self._frames = list(dataset.PerFrameFunctionalGroupsSequence)

    def mask(self, segment: Segment, grid: Grid, stored: Collection[str] = ()) -> Mask:
        """The segment on a series' grid. `stored` are the UIDs of the series' slices so far."""
        with damage_explained():
            frames = [(frame, plane) for frame, plane in self._planes(segment) if plane.any()]
            if not frames:
                raise InputError("it is empty. Outline the nodule and save it again")
            sources = {source for frame, _ in frames for source in _source_uids(frame)}
            # Where no reference matches, the UIDs were rewritten, and positions must decide.
            if sources.intersection(stored) and (missing := sources.difference(stored)):
                raise InputError(
                    f"it was drawn on {count(len(missing), 'slice')} that the series lacks. "
                    "Ingest the rest of the series"
                )
            thickness = self._frame_thickness(grid)
            slabs = [
                sample(Mask.from_array(plane[None], self._frame_grid(frame, thickness)), grid)
                for frame, plane in frames
            ]
        if not any(slabs):
            raise InputError(
                "its frames lie between the series' slices. Ingest the series that it was drawn on"
            )
        return Mask.union([slab for slab in slabs if slab])

    def _planes(self, segment: Segment) -> Iterator[tuple[Dataset, NDArray[np.bool_]]]:
        kind = text(self._dataset, "SegmentationType")
        for index, frame in enumerate(self._frames):
            if kind == "LABELMAP":
                yield frame, self._pixels(index) == segment.number
            elif (
                self._group(frame, "SegmentIdentification").ReferencedSegmentNumber
                == segment.number
            ):
                full = self._dataset.MaximumFractionalValue if kind == "FRACTIONAL" else 1
                yield frame, self._pixels(index) >= full / 2

    def _pixels(self, index: int) -> NDArray[np.uint8]:
        dataset = self._dataset
        if dataset.BitsAllocated != 1 or dataset.file_meta.TransferSyntaxUID.is_compressed:
            try:
                return pixel_array(dataset, index=index)
            except RuntimeError:
                syntax = dataset.file_meta.TransferSyntaxUID.name
                raise InputError(
                    f"it cannot be decoded from {syntax}. Export it uncompressed"
                ) from None
        # One-bit frames follow each other with no padding, so one may start inside a byte.
        size = dataset.Rows * dataset.Columns
        byte, bit = divmod(index * size, 8)
        packed = np.frombuffer(dataset.PixelData, np.uint8, (bit + size + 7) // 8, byte)
        bits = np.unpackbits(packed, bitorder="little")[bit : bit + size]
        return bits.reshape(dataset.Rows, dataset.Columns)

    def _group(self, frame: Dataset, name: str) -> Dataset:
        """A functional group, which a frame has itself or shares with all."""
        for holder in (frame, *_items(self._dataset, "SharedFunctionalGroups")):
            if items := _items(holder, name):
                return items[0]
        return Dataset()

    def _frame_grid(self, frame: Dataset, thickness: float) -> Grid:
        position = numbers(self._group(frame, "PlanePosition"), "ImagePositionPatient", 3)
        cosines = numbers(self._group(frame, "PlaneOrientation"), "ImageOrientationPatient", 6)
        spacing = numbers(self._group(frame, "PixelMeasures"), "PixelSpacing", 2)
        if not (position and cosines and spacing):
            raise InputError("its frames do not say where they lie in the patient. Export it again")
        axes = tuple(np.cross(cosines[:3], cosines[3:])), cosines[3:], cosines[:3]
        shape = 1, self._dataset.Rows, self._dataset.Columns
        return Grid(shape, (thickness, *spacing), position, axes)

    def _frame_thickness(self, grid: Grid) -> float:
        """How far a frame reaches along its normal.

        Empty frames may be left out, so the gaps between frames are only an upper bound. Slice
        thickness is none, since slices may overlap.
        """
        declared = number(self._group(self._frames[0], "PixelMeasures"), "SpacingBetweenSlices")
        series_step = grid.spacing[grid.axis_along(self._normal)]
        return float(min([abs(declared or series_step), *self._gaps]))

    @cached_property
    def _normal(self) -> NDArray[np.float64]:
        return np.array(self._frame_grid(self._frames[0], 1).axes[0])

    @cached_property
    def _gaps(self) -> list[float]:
        """Between the planes of all frames, which is the same for every segment."""
        depths = sorted(self._normal @ self._frame_grid(frame, 1).origin for frame in self._frames)
        return [gap for gap in np.diff(depths) if gap > SAME_PLANE_MM]


def _items(dataset: Dataset, name: str) -> list[Dataset]:
    return list(dataset.get(f"{name}Sequence") or [])


def _source_uids(frame: Dataset) -> Iterator[str]:
    for derivation in _items(frame, "DerivationImage"):
        for source in _items(derivation, "SourceImage"):
            yield text(source, "ReferencedSOPInstanceUID")


def _check_pixels(dataset: Dataset) -> None:
    if not dataset.get("PixelData"):
        raise InputError("it is truncated: it ends before its pixels. Export it again")
    if max(dataset.Rows, dataset.Columns) > MAX_SIDE:
        raise InputError(f"its frames are over {MAX_SIDE} pixels a side, so it outlines no CT")
    frames = len(dataset.PerFrameFunctionalGroupsSequence)
    bits = frames * dataset.Rows * dataset.Columns * dataset.BitsAllocated
    if not dataset.file_meta.TransferSyntaxUID.is_compressed and 8 * len(dataset.PixelData) < bits:
        raise InputError("it is truncated: some of its frames are missing. Export it again")
