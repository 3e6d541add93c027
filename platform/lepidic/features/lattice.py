"""A region laid out so that a voxel's neighbour is one addition away, with no test of bounds."""

import itertools
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from lepidic.imaging import Grid

Directions = NDArray[np.int64]
"""Offsets in voxels (slice, row, column), one a row. Each stands for its opposite too."""


@lru_cache
def directions(distances: tuple[int, ...]) -> Directions:
    """To the voxels on the cubes of these radii: 13 for a distance of 1."""
    span = range(-max(distances), max(distances) + 1)
    offsets = itertools.product(span, repeat=3)
    return np.array([to for to in offsets if to > (0, 0, 0) and max(map(abs, to)) in distances])


def axial_direction(grid: Grid, angle: int) -> NDArray[np.int64]:
    """In standard display, where right on the screen is the patient's left and up is the front."""
    offset = np.zeros(3, np.int64)
    for patient, step in enumerate({0: (1, 0), 45: (1, -1), 90: (0, -1), 135: (-1, -1)}[angle]):
        axis = grid.axis_along(np.eye(3)[patient])
        offset[axis] += step * np.sign(grid.axes[axis][patient])
    return offset


@dataclass(frozen=True, eq=False)
class Lattice:
    """The region's box within an empty border, flattened. All images of a region share it."""

    extent: tuple[int, ...]
    """The shape of the box without its border."""
    border: NDArray[np.int64]
    inside: NDArray[np.bool_]
    voxels: NDArray[np.uint32]
    """The region's flat indices, ascending. Unsigned, which spares numba a check on each use."""

    @classmethod
    def around(cls, region: NDArray[np.bool_], reach: int) -> Self:
        """With room for neighbours up to `reach` voxels away."""
        border = [min(reach, length - 1) for length in region.shape]
        shape = [length + 2 * width for length, width in zip(region.shape, border, strict=True)]
        inside = np.zeros(shape, bool)
        inside[*(slice(width, -width or None) for width in border)] = region
        return cls(region.shape, np.array(border), inside, np.flatnonzero(inside).astype(np.uint32))

    def fitting(self, offsets: Directions) -> Directions:
        """Those that are short enough to join two voxels of the box."""
        return offsets[(np.abs(offsets) < self.extent).all(axis=1)]

    def steps(self, offsets: Directions) -> NDArray[np.int64]:
        """Each fitting direction as a step forward in the flat array."""
        offsets = self.fitting(offsets)
        if (np.abs(offsets) > self.border).any():
            raise ValueError(f"expected offsets within the border of {self.border} voxels")
        _, rows, columns = self.inside.shape
        return np.abs(offsets @ (rows * columns, columns, 1))
