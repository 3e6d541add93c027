"""A region of a grid."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lepidic.errors import InputError
from lepidic.imaging.grid import Box, Grid, box_between, box_shape


@dataclass(frozen=True, eq=False)
class Mask:
    """At least one voxel of `grid`. `array` covers only `box`, the tightest block around them."""

    array: NDArray[np.bool_]
    box: Box
    grid: Grid

    @classmethod
    def from_array(cls, array: NDArray[Any], grid: Grid, start: ArrayLike = (0, 0, 0)) -> Self:
        """The non-zero voxels of `array`, whose first voxel is at index `start` of `grid`."""
        used = _used_indices(array)
        if not used[0].size:
            raise InputError("the mask is empty. Outline the nodule and save it again")
        ends = np.array([(axis[0], axis[-1] + 1) for axis in used]).T
        tight = array[box_between(*ends)].astype(bool, order="C")
        return cls(tight, box_between(*ends + start), grid)

    @classmethod
    def union(cls, masks: Sequence["Mask"]) -> Self:
        start = np.min([mask.start for mask in masks], axis=0)
        box = box_between(start, np.max([mask.stop for mask in masks], axis=0))
        array = np.zeros(box_shape(box), bool)
        for mask in masks:
            array[box_between(mask.start - start, mask.stop - start)] |= mask.array
        return cls(array, box, masks[0].grid)

    @classmethod
    def from_bytes(cls, packed: bytes, grid: Grid) -> Self:
        box = box_between(*np.frombuffer(packed, "<u4", count=6).reshape(2, 3))
        shape = box_shape(box)
        bits = np.frombuffer(zlib.decompress(packed[24:]), np.uint8)
        return cls(np.unpackbits(bits, count=np.prod(shape)).view(bool).reshape(shape), box, grid)

    def to_bytes(self) -> bytes:
        """The stored form: the box's start and stop as six uint32, then its bits, deflated."""
        corners = np.array([self.start, self.stop], "<u4")
        return corners.tobytes() + zlib.compress(np.packbits(self.array).tobytes())

    @property
    def start(self) -> NDArray[np.int64]:
        return np.array([axis.start for axis in self.box])

    @property
    def stop(self) -> NDArray[np.int64]:
        return np.array([axis.stop for axis in self.box])

    @cached_property
    def voxels(self) -> int:
        return int(np.count_nonzero(self.array))

    @property
    def volume_mm3(self) -> float:
        return self.voxels * self.grid.voxel_volume

    def centre(self) -> NDArray[np.float64]:
        """The position of its centre of mass."""
        return self.grid.position(self.mean_index())

    def mean_index(self) -> NDArray[np.float64]:
        counts = (self.array.sum(axis=others) for others in ((1, 2), (0, 2), (0, 1)))
        return self.start + [n @ np.arange(len(n)) / self.voxels for n in counts]

    def box_with(self, margin: ArrayLike) -> Box:
        """Its box and a margin in voxels, as far as the grid goes."""
        start, stop = np.subtract(self.start, margin), np.add(self.stop, margin)
        return box_between(np.maximum(start, 0), np.minimum(stop, self.grid.shape))

    def bordered(self) -> NDArray[np.bool_]:
        """The array within a border of one empty voxel."""
        array = np.zeros([length + 2 for length in self.array.shape], bool)
        array[1:-1, 1:-1, 1:-1] = self.array
        return array

    def within(self, box: Box) -> NDArray[np.bool_]:
        """The mask as an array that covers `box`."""
        array = np.zeros(box_shape(box), bool)
        corner = np.array([axis.start for axis in box])
        start = np.maximum(self.start, corner)
        stop = np.minimum(self.stop, corner + array.shape)
        if (start < stop).all():
            shared = self.array[box_between(start - self.start, stop - self.start)]
            array[box_between(start - corner, stop - corner)] = shared
        return array

    def shared_voxels(self, other: "Mask") -> int:
        return int(np.count_nonzero(self.array & other.within(self.box)))

    def dice(self, other: "Mask") -> float:
        return 2 * self.shared_voxels(other) / (self.voxels + other.voxels)

    def widest_gap_mm(self) -> float:
        """The thickest empty slab, across any of the grid's axes, with voxels on both sides."""
        return max(
            float(np.diff(used, prepend=used[0] - 1).max() - 1) * step
            for used, step in zip(_used_indices(self.array), self.grid.spacing, strict=True)
        )

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Mask)
            and (self.grid, self.box) == (other.grid, other.box)
            and np.array_equal(self.array, other.array)
        )

    def __hash__(self) -> int:
        return hash((self.grid, self.voxels))


def row_ends(array: NDArray[np.bool_]) -> NDArray[np.int64]:
    """The first and last voxel of each row: no other voxel lies further out in any direction."""
    used = array.any(axis=-1)
    first, last = array.argmax(axis=-1), array.shape[-1] - 1 - array[..., ::-1].argmax(axis=-1)
    return np.vstack([np.column_stack([np.argwhere(used), end[used]]) for end in (first, last)])


def _used_indices(array: NDArray[Any]) -> list[NDArray[np.intp]]:
    """Along each axis, the planes that hold a non-zero voxel."""
    (slices,) = np.nonzero(array.any(axis=(1, 2)))
    in_plane: Any = array[slices].any(axis=0)
    return [slices, *in_plane.any(axis=1).nonzero(), *in_plane.any(axis=0).nonzero()]
