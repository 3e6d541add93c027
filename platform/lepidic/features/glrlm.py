"""Run length (GLRLM): stretches of one grey level along a direction."""

import numpy as np
from numpy.typing import NDArray

from lepidic.features.binning import Binned
from lepidic.features.kernels import kernel
from lepidic.features.lattice import Directions
from lepidic.features.sizes import size_features
from lepidic.features.vector import Undefined

NAMES = {
    "GrayLevelNonUniformity": "level_nonuniformity",
    "GrayLevelNonUniformityNormalized": "level_nonuniformity_normalized",
    "GrayLevelVariance": "level_variance",
    "HighGrayLevelRunEmphasis": "high",
    "LongRunEmphasis": "large",
    "LongRunHighGrayLevelEmphasis": "large_high",
    "LongRunLowGrayLevelEmphasis": "large_low",
    "LowGrayLevelRunEmphasis": "low",
    "RunEntropy": "entropy",
    "RunLengthNonUniformity": "size_nonuniformity",
    "RunLengthNonUniformityNormalized": "size_nonuniformity_normalized",
    "RunPercentage": "percentage",
    "RunVariance": "size_variance",
    "ShortRunEmphasis": "small",
    "ShortRunHighGrayLevelEmphasis": "small_high",
    "ShortRunLowGrayLevelEmphasis": "small_low",
}


def features(binned: Binned, directions: Directions) -> dict[str, float]:
    """Means over the directions, less those in which no line meets the region twice."""
    lattice = binned.lattice
    directions = lattice.fitting(directions)
    in_line = np.zeros(len(directions), bool)
    _find_lines(lattice.inside, lattice.voxels, directions, in_line)
    if not in_line.any():
        raise Undefined("no two voxels of the region lie on one row, column or diagonal")

    steps = lattice.steps(directions[in_line])
    runs = np.zeros((len(steps), len(binned.levels), max(lattice.extent)), np.int32)
    onward = np.zeros(len(binned.ranks), np.uint32)
    longest = _count_runs(binned.ranks, lattice.voxels, steps, onward, runs)
    runs = np.ascontiguousarray(runs[..., :longest])
    return size_features(runs, binned, np.arange(1, longest + 1), NAMES)


@kernel("uint16[::1], uint32[::1], int64[::1], uint32[::1], int32[:, :, ::1]")
def _count_runs(
    ranks: NDArray[np.uint16],
    voxels: NDArray[np.uint32],
    steps: NDArray[np.int64],
    onward: NDArray[np.uint32],
    runs: NDArray[np.int32],
) -> int:
    """Fill `runs[direction, level, length - 1]`, and return the longest length.

    Following each run would branch at random. Instead each voxel notes how far its run goes
    `onward`. That counts the runs of at least each length, and differences give the exact ones.
    """
    longest = 1
    for d in range(len(steps)):
        ranks_ahead, onward_ahead, matrix = ranks[steps[d] :], onward[steps[d] :], runs[d]
        for n in range(len(voxels) - 1, -1, -1):
            voxel = voxels[n]
            rank = ranks[voxel]
            further = np.uint32((onward_ahead[voxel] + 1) * (ranks_ahead[voxel] == rank))
            onward[voxel] = further
            matrix[np.uint32(rank - 1), further] += 1
        for g in range(len(matrix)):
            length = 1
            while length < matrix.shape[1] and matrix[g, length]:
                matrix[g, length - 1] -= matrix[g, length]
                length += 1
            longest = length if length > longest else longest
    return longest


@kernel("boolean[:, :, ::1], uint32[::1], int64[:, ::1], boolean[::1]")
def _find_lines(
    inside: NDArray[np.bool_],
    voxels: NDArray[np.uint32],
    directions: Directions,
    found: NDArray[np.bool_],
) -> None:
    """Mark each direction with two voxels on a line. The first few voxels mostly settle it."""
    slices, rows, columns = inside.shape
    for d in range(len(directions)):
        for voxel in voxels:
            z, y, x = voxel // (rows * columns), voxel // columns % rows, voxel % columns
            while not found[d]:
                z, y, x = z + directions[d, 0], y + directions[d, 1], x + directions[d, 2]
                if not (0 <= z < slices and 0 <= y < rows and 0 <= x < columns):
                    break
                found[d] = inside[z, y, x]
            if found[d]:
                break
