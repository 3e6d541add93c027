"""Count the pairs of grey levels that lie one step apart."""

import numpy as np
from numpy.typing import NDArray

from lepidic.features.binning import Binned
from lepidic.features.kernels import kernel
from lepidic.features.lattice import Steps
from lepidic.features.matrices import TYPES, Matrices

LANES = 2  # directions counted in one pass; each works while the other waits for memory


def most_cells(binned: Binned) -> int:
    levels = binned.counts.shape[1]
    return min(levels * (levels - 1) // 2, len(binned.lattice.voxels))


def count_pairs(binned: Binned, steps: Steps) -> Matrices:
    """A pair counts once, in the row of its higher level: the symmetric matrix, folded in two."""
    matrices = Matrices.with_room(len(binned.levels) * len(steps), most_cells(binned))
    tally = np.zeros(binned.counts.shape[1] ** 2 * LANES, np.uint32)
    _count(
        binned.levels, binned.counts, binned.tops, binned.lattice.voxels, steps, tally, *matrices
    )
    return matrices


@kernel(
    f"uint16[:, ::1], float64[:, ::1], int64[::1], uint32[::1], uint64[::1], uint32[::1], {TYPES}"
)
def _count(
    images: NDArray[np.uint16],
    histograms: NDArray[np.float64],
    tops: NDArray[np.int64],
    voxels: NDArray[np.uint32],
    steps: Steps,
    zeros: NDArray[np.uint32],
    bounds: NDArray[np.int64],
    rows: NDArray[np.uint16],
    columns: NDArray[np.uint32],
    counts: NDArray[np.float64],
) -> None:
    """Nothing branches on a level or a count, since both come at random."""
    occurring = np.empty(histograms.shape[1], np.uint16)
    cell = 0
    for n in range(len(images)):
        image, size, levels = images[n], tops[n] + 1, 0
        for level in range(size):
            occurring[levels] = level
            levels += histograms[n, level] > 0
        tally = zeros[: size * size * LANES].reshape((size, size, LANES))

        for d in range(0, len(steps), LANES):
            lanes = steps[d], steps[d + 1 if d + 1 < len(steps) else d]
            for i in range(size * size * LANES):
                zeros[i] = 0
            for voxel in voxels:
                level = image[voxel]
                for lane in range(LANES):  # level 0 takes what is outside the region
                    tally[level, image[voxel + lanes[lane]], lane] += 1

            for lane in range(LANES if d + 1 < len(steps) else 1):
                for i in range(levels):
                    high = occurring[i]
                    for j in range(i + 1):
                        low = occurring[j]
                        count = tally[high, low, lane] + tally[low, high, lane] * (j < i)
                        at = np.uint64(cell)
                        rows[at], columns[at], counts[at] = high, low, count
                        cell += count > 0
                bounds[n * len(steps) + d + lane + 1] = cell
