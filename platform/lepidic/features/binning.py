"""Turn a region's values into grey levels, once for all the families."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lepidic.errors import InputError
from lepidic.features.kernels import kernel
from lepidic.features.lattice import Lattice
from lepidic.features.texture import MAX_GREY_LEVELS, Texture


@dataclass(frozen=True, eq=False)
class Binned:
    """Matrices have rows only for the levels that occur, but a level keeps its own number."""

    lattice: Lattice
    ranks: NDArray[np.uint16]
    """For each place in the lattice, 1 + its index in `levels`; 0 outside the region."""
    levels: NDArray[np.int64]
    """The bins that hold a voxel, ascending, counted from 1."""
    counts: NDArray[np.int64]
    """The voxels in each of `levels`."""


def bin_values(
    values: NDArray[Any], lattice: Lattice, profile: Texture, ibsi: bool, floor: float | None
) -> Binned:
    edges = _lower_edges(values.astype(float) if ibsi else values, profile, ibsi, floor)
    edges = edges.astype(np.float64)
    ranks = np.zeros(lattice.inside.size, np.uint16)
    counts = np.zeros(len(edges) + 1, np.int64)
    _rank(values.astype(np.float64), edges, lattice.voxels, ranks, counts)
    levels = np.flatnonzero(counts)
    return Binned(lattice, ranks, levels, counts[levels])


def _lower_edges(
    values: NDArray[Any], profile: Texture, ibsi: bool, floor: float | None
) -> NDArray[Any]:
    # A float image's edges are rounded in its own precision, as in pyradiomics: that decides the
    # bin of a value on an edge.
    number = values.dtype.type if values.dtype.kind == "f" else float
    low, high = number(values.min()), number(values.max())
    if profile.bin_count:
        if low == high:  # NumPy's histogram gives a flat region a range of 1
            low, high = (low, high + 1) if ibsi else (low - 0.5, high + 0.5)
        return np.linspace(low, high, profile.bin_count + 1)[:-1]
    width = profile.bin_width
    start = (low if floor is None else floor) if ibsi else low - low % width
    if (float(high) - float(start)) / width >= MAX_GREY_LEVELS:
        raise InputError(
            f"the region's values run from {low:g} to {high:g}, which in bins of {width:g} is past "
            f"the limit of {MAX_GREY_LEVELS:,} grey levels. Check that the image is in HU, or use "
            "a profile with a larger binWidth or a binCount"
        )
    edges = np.arange(start, high + 2 * width, width)
    return edges if len(edges) else np.array([start])  # a huge value can absorb the width


@kernel("float64[::1], float64[::1], uint32[::1], uint16[::1], int64[::1]")
def _rank(
    values: NDArray[np.float64],
    edges: NDArray[np.float64],
    voxels: NDArray[np.uint32],
    ranks: NDArray[np.uint16],
    counts: NDArray[np.int64],
) -> None:
    """A product finds the bin, and the edges settle a near miss: no search is needed."""
    top = len(edges)
    span = edges[-1] - edges[0]
    bins_per_unit = (top - 1) / span if span > 0 else 0.0
    for n in range(len(voxels)):
        guess = (values[n] - edges[0]) * bins_per_unit
        level = int(guess) + 1 if 0 <= guess < top else top
        while level > 1 and values[n] < edges[level - 1]:
            level -= 1
        while level < top and values[n] >= edges[level]:
            level += 1
        ranks[voxels[n]] = level
        counts[level] += 1

    rank_of = np.empty(top + 1, np.int64)
    rank = 0
    for level in range(top + 1):
        rank += counts[level] > 0
        rank_of[level] = rank
    for voxel in voxels:
        ranks[voxel] = rank_of[ranks[voxel]]
