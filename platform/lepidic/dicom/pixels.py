"""Read a slice's pixels from where the index says that they lie, with no header parsed."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Decode = Callable[[str | Path], NDArray[Any]]
"""Gives all the stored values of a file whose pixels cannot be read in place."""


class Pixels(NamedTuple):
    """How one file holds its pixels. The fields are those of a `Slice`."""

    columns: int
    offset: int | None
    bits: int
    signed: bool
    slope: float
    intercept: float

    def read(
        self, path: str | Path, rows: slice, columns: slice, into: NDArray[Any], decode: Decode
    ) -> None:
        """A rectangle in HU, `into` an array whose type holds both those and the stored values."""
        if self.offset is None:
            into[:] = decode(path)[rows, columns]
        else:
            stored = self._in_place(path, rows)[:, columns]
            unused = 16 - self.bits  # they may hold an overlay, or lack the sign
            into[:] = stored << unused >> unused if unused else stored
        if self.slope != 1:
            into *= into.dtype.type(self.slope)
        into += into.dtype.type(self.intercept)

    def _in_place(self, path: str | Path, rows: slice) -> NDArray[Any]:
        """The stored values of these rows, with no other part of the file read."""
        assert self.offset is not None
        file, count = os.open(path, os.O_RDONLY), rows.stop - rows.start
        try:
            content = os.pread(
                file, 2 * count * self.columns, self.offset + 2 * rows.start * self.columns
            )
        finally:
            os.close(file)
        return np.frombuffer(content, "<i2" if self.signed else "<u2").reshape(count, self.columns)


def gives_whole_hu(slope: float, intercept: float) -> bool:
    """Whether this rescale turns 16-bit values into whole numbers that 32 bits hold."""
    return slope % 1 == intercept % 1 == 0 and abs(slope) * 2**16 + abs(intercept) < 2**31
