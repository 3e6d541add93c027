"""One CT slice: where it lies, and how to get its pixels in HU."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset, uid
from pydicom.dataelem import RawDataElement

from lepidic.dicom.files import damage_explained, number, numbers, parse, text
from lepidic.errors import InputError

MAX_SIDE = 4096  # pixels; the largest CT matrix in use is 2048
_READ_IN_PLACE = {uid.ImplicitVRLittleEndian, uid.ExplicitVRLittleEndian}


@dataclass(frozen=True)
class Slice:
    rows: int
    columns: int
    position: Sequence[float] = ()
    orientation: Sequence[float] = ()
    """The direction along a row, then down a column."""
    pixel_spacing: Sequence[float] = ()
    """Between rows, then between columns."""
    slope: float = 1
    intercept: float = 0
    offset: int | None = None
    """Where its 16-bit pixels start in the file, if they can be read with no decoder."""
    bits: int = 16
    signed: bool = True
    derived: bool = False
    fault: str | None = None
    """Why it can be part of no volume in HU."""

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        pixels = dataset.get_item("PixelData")
        if not isinstance(pixels, RawDataElement) or not pixels.value:
            raise InputError("it is truncated: it ends before its pixels. Export it again")
        rows, columns = int(dataset.Rows), int(dataset.Columns)
        if not 0 < min(rows, columns) <= max(rows, columns) <= MAX_SIDE:
            raise InputError(
                f"its header claims {columns} x {rows} pixels, and the limit is {MAX_SIDE} a side. "
                "Export it again"
            )
        syntax = dataset.file_meta.TransferSyntaxUID
        native = syntax in uid.UncompressedTransferSyntaxes
        expected = rows * columns * dataset.BitsAllocated // 8
        if native and len(pixels.value) < expected:
            raise InputError(
                f"it is truncated: it has {len(pixels.value):,} of {expected:,} bytes of pixels. "
                "Export it again"
            )
        position = numbers(dataset, "ImagePositionPatient", 3)
        orientation = numbers(dataset, "ImageOrientationPatient", 6)
        spacing = numbers(dataset, "PixelSpacing", 2)
        slope, intercept = number(dataset, "RescaleSlope"), number(dataset, "RescaleIntercept")
        if not (position and orientation and spacing):
            return cls(rows, columns, fault="no position, orientation or pixel spacing")
        if not slope or intercept is None or not _is_in_hu(dataset):
            return cls(rows, columns, fault="values that are not Hounsfield units")
        if native and len(pixels.value) > expected + 1:
            return cls(rows, columns, fault="more pixels than the header says")
        if not native and not _decodes(dataset):
            return cls(rows, columns, fault=f"pixels that cannot be decoded from {syntax.name}")
        in_place = syntax in _READ_IN_PLACE and dataset.BitsAllocated == 16
        return cls(
            *(rows, columns, position, orientation, spacing, slope, intercept),
            offset=pixels.value_tell if in_place else None,
            bits=int(dataset.BitsStored),
            signed=dataset.PixelRepresentation == 1,
            derived=text(dataset, "ImageType").upper().startswith("DERIVED"),
        )

    @property
    def has_whole_hu(self) -> bool:
        return float(self.slope).is_integer() and float(self.intercept).is_integer()

    def read(self, path: Path, rows: slice, columns: slice) -> NDArray[np.float64]:
        """A rectangle in HU. An uncompressed file is read from its first row to its last only."""
        stored: NDArray[Any]
        if self.offset is None:
            with damage_explained():
                stored = parse(path.read_bytes()).pixel_array[rows, columns]
        else:
            stored = np.fromfile(
                path,
                dtype="<i2" if self.signed else "<u2",
                count=(rows.stop - rows.start) * self.columns,
                offset=self.offset + 2 * rows.start * self.columns,
            ).reshape(rows.stop - rows.start, self.columns)[:, columns]
            unused = 16 - self.bits  # they may hold an overlay, or lack the sign
            stored = stored << unused >> unused
        return stored * float(self.slope) + self.intercept


def same_slice(one: Slice, one_path: Path, other: Slice, other_path: Path) -> bool:
    """Whether two files hold the same HU in the same place, however they are encoded."""

    def plane(layout: Slice) -> list[float]:
        return [layout.rows, layout.columns, *layout.position, *layout.orientation]

    if one.fault or other.fault or not np.allclose(plane(one), plane(other), rtol=0, atol=1e-3):
        return False
    whole = slice(0, one.rows), slice(0, one.columns)
    return np.array_equal(one.read(one_path, *whole), other.read(other_path, *whole))


def _is_in_hu(dataset: Dataset) -> bool:
    """Iodine maps and screen captures are stored as CT too. "US" is the unit left unspecified."""
    return (
        text(dataset, "RescaleType").upper() in {"", "HU", "US"}
        and dataset.get("SamplesPerPixel", 1) == 1
        and 8 < dataset.BitsStored <= dataset.BitsAllocated
    )


def _decodes(dataset: Dataset) -> bool:
    try:
        return dataset.pixel_array.shape == (dataset.Rows, dataset.Columns)
    except (RuntimeError, ValueError):  # pydicom's words for "no decoder" and "bad data"
        return False
