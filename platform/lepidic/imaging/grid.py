"""Where the voxels of an array lie in the patient."""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lepidic.errors import InputError

Box = tuple[slice, slice, slice]
"""A block of a grid, with every start and stop given."""

MAX_VOXELS = 2**31  # 1024 x 1024 x 2048: a whole body from a photon-counting scanner
SQUARENESS_TOLERANCE = 2e-3  # DICOM files may round direction cosines to three decimals
HEADWARD = (0.0, 0.0, 1.0)
AXIAL = (HEADWARD, (0.0, 1.0, 0.0), (1.0, 0.0, 0.0))


@dataclass(frozen=True)
class Grid:
    """A regular lattice. `shape`, `spacing` and `axes` are in array order: slice, row, column."""

    shape: tuple[int, ...]
    spacing: tuple[float, ...]
    origin: tuple[float, ...] = (0.0, 0.0, 0.0)
    """The centre of the first voxel: x, y, z."""
    axes: tuple[tuple[float, ...], ...] = AXIAL
    """The unit vector along which each index grows."""

    def __post_init__(self) -> None:
        # Plain tuples, whatever came in, so that grids compare, hash and turn into JSON.
        object.__setattr__(self, "shape", tuple(map(int, self.shape)))
        object.__setattr__(self, "spacing", tuple(map(float, self.spacing)))
        object.__setattr__(self, "origin", tuple(map(float, self.origin)))
        object.__setattr__(self, "axes", tuple(tuple(map(float, axis)) for axis in self.axes))
        if math.prod(self.shape) > MAX_VOXELS:
            size = " x ".join(map(str, reversed(self.shape)))
            raise InputError(
                f"its header claims {size} voxels, and the limit is {MAX_VOXELS:,}. "
                "Crop it, or export it again if the header is damaged"
            )
        is_finite = all(map(math.isfinite, self.spacing + self.origin))
        if not (_are_square(self.axes) and is_finite and min(self.spacing) > 0):
            raise InputError(
                "its axes are not at right angles, or its spacing is not positive. "
                "Export it again from its source"
            )

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        return cls(**fields)

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("shape", "spacing", "origin", "axes")}

    @cached_property
    def affine(self) -> NDArray[np.float64]:
        """The 4 x 4 matrix from an index to a position."""
        affine = np.eye(4)
        affine[:3, :3] = np.transpose(self.axes) * self.spacing
        affine[:3, 3] = self.origin
        return affine

    @property
    def voxel_volume(self) -> float:
        return math.prod(self.spacing)

    @property
    def box(self) -> Box:
        return box_between((0, 0, 0), self.shape)

    def axis_along(self, direction: ArrayLike) -> int:
        """The array axis that is nearest to a direction in the patient, either way."""
        return int(np.abs(np.array(self.axes) @ np.asarray(direction)).argmax())

    def voxels_in(self, mm: float) -> NDArray[np.int64]:
        """How many voxels along each axis cover this length."""
        return np.ceil(np.divide(mm, self.spacing)).astype(np.int64)

    def position(self, indices: ArrayLike) -> NDArray[np.float64]:
        return np.asarray(indices) @ self.affine[:3, :3].T + self.origin

    def index(self, positions: ArrayLike) -> NDArray[np.float64]:
        """Continuous indices: a voxel's centre is a whole number."""
        return (np.asarray(positions) - self.origin) @ np.linalg.inv(self.affine[:3, :3]).T

    def crop(self, box: Box) -> "Grid":
        origin = self.position([axis.start for axis in box])
        return Grid(box_shape(box), self.spacing, tuple(origin), self.axes)

    def corners(self) -> NDArray[np.float64]:
        """The positions of the eight outer corners."""
        return self.position(list(itertools.product(*((-0.5, n - 0.5) for n in self.shape))))

    def describe_extent(self) -> str:
        corners = self.corners()
        spans = zip("xyz", corners.min(axis=0), corners.max(axis=0), strict=True)
        return ", ".join(f"{axis} {low:.1f} to {high:.1f}" for axis, low, high in spans) + " mm"


@lru_cache
def _are_square(axes: tuple[tuple[float, ...], ...]) -> bool:
    return bool(np.abs(np.inner(axes, axes) - np.eye(3)).max() <= SQUARENESS_TOLERANCE)


def box_between(start: ArrayLike, stop: ArrayLike) -> Box:
    slices, rows, columns = map(slice, np.asarray(start).tolist(), np.asarray(stop).tolist())
    return slices, rows, columns


def box_shape(box: Box) -> tuple[int, ...]:
    return tuple(axis.stop - axis.start for axis in box)
