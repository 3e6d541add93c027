"""One CT slice: where it lies, and how to get its pixels in HU.

pydicom is imported where it is used: it is slow to load, and pixels that lie in place need none.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from lepidic.dicom.pixels import Pixels
from lepidic.errors import InputError

if TYPE_CHECKING:
    from pydicom import Dataset

MAX_SIDE = 4096  # pixels; the largest CT matrix in use is 2048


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
    def of(cls, dataset: "Dataset") -> Self:
        from pydicom import uid
        from pydicom.dataelem import RawDataElement

        from lepidic.dicom.files import number, numbers, text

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
        if not slope or intercept is None or not _is_in_hu(dataset, text(dataset, "RescaleType")):
            return cls(rows, columns, fault="values that are not Hounsfield units")
        if native and len(pixels.value) > expected + 1:
            return cls(rows, columns, fault="more pixels than the header says")
        if not native and not _decodes(dataset):
            return cls(rows, columns, fault=f"pixels that cannot be decoded from {syntax.name}")
        plain = syntax in {uid.ImplicitVRLittleEndian, uid.ExplicitVRLittleEndian}
        in_place = plain and dataset.BitsAllocated == 16
        return cls(
            *(rows, columns, position, orientation, spacing, slope, intercept),
            offset=pixels.value_tell if in_place else None,
            bits=int(dataset.BitsStored),
            signed=dataset.PixelRepresentation == 1,
            derived=text(dataset, "ImageType").upper().startswith("DERIVED"),
        )

    @property
    def pixels(self) -> Pixels:
        return Pixels(self.columns, self.offset, self.bits, self.signed, self.slope, self.intercept)

    def read(self, path: Path, rows: slice, columns: slice) -> NDArray[np.float64]:
        """A rectangle in HU."""
        values = np.empty((rows.stop - rows.start, columns.stop - columns.start))
        self.pixels.read(path, rows, columns, values, decode)
        return values


def decode(path: str | Path) -> NDArray[Any]:
    """All of a file's stored values."""
    from lepidic.dicom.files import damage_explained, parse

    with damage_explained():
        return _pixels(parse(Path(path).read_bytes()))


def same_slice(one: Slice, one_path: Path, other: Slice, other_path: Path) -> bool:
    """Whether two files hold the same HU in the same place, however they are encoded."""

    def plane(layout: Slice) -> list[float]:
        return [layout.rows, layout.columns, *layout.position, *layout.orientation]

    if one.fault or other.fault or not np.allclose(plane(one), plane(other), rtol=0, atol=1e-3):
        return False
    whole = slice(0, one.rows), slice(0, one.columns)
    return np.array_equal(one.read(one_path, *whole), other.read(other_path, *whole))


def _is_in_hu(dataset: "Dataset", unit: str) -> bool:
    """Iodine maps and screen captures are stored as CT too. "US" is the unit left unspecified."""
    return (
        unit.upper() in {"", "HU", "US"}
        and dataset.get("SamplesPerPixel", 1) == 1
        and 8 < dataset.BitsStored <= dataset.BitsAllocated
    )


def _pixels(dataset: "Dataset") -> NDArray[Any]:
    """pydicom would try GDCM first, which takes a sixth longer or more where it has a rival."""
    from pydicom import uid
    from pydicom.pixels.decoders.base import get_decoder
    from pydicom.pixels.utils import pixel_array

    fastest = {
        **dict.fromkeys(uid.JPEG2000TransferSyntaxes, "pylibjpeg"),
        **dict.fromkeys(uid.JPEGLSTransferSyntaxes, "pyjpegls"),
    }
    syntax = dataset.file_meta.TransferSyntaxUID
    is_installed = syntax in fastest and fastest[syntax] in get_decoder(syntax).available_plugins
    return pixel_array(dataset, decoding_plugin=fastest[syntax] if is_installed else "")


def _decodes(dataset: "Dataset") -> bool:
    try:
        return _pixels(dataset).shape == (dataset.Rows, dataset.Columns)
    except (RuntimeError, ValueError):  # pydicom's words for "no decoder" and "bad data"
        return False
