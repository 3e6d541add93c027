"""The statistics of a matrix of grey level by size, which runs, zones and dependences share."""

import math

import numpy as np
from numpy.typing import NDArray

from lepidic.features.binning import Binned
from lepidic.features.kernels import kernel

STATISTICS = (
    *("small", "large", "low", "high", "small_low", "small_high", "large_low", "large_high"),
    *("level_variance", "size_variance", "entropy", "percentage"),
    *("level_nonuniformity", "level_nonuniformity_normalized"),
    *("size_nonuniformity", "size_nonuniformity_normalized"),
)


def size_features(
    matrices: NDArray[np.int32], binned: Binned, sizes: NDArray[np.int64], names: dict[str, str]
) -> dict[str, float]:
    """The mean over `matrices` of each statistic, under a family's own `names` for them."""
    rows = np.empty((len(matrices), len(STATISTICS)))
    _describe(matrices, binned.levels, sizes, len(binned.lattice.voxels), rows)
    means = dict(zip(STATISTICS, (rows.sum(axis=0) / len(rows)).tolist(), strict=True))
    return {name: means[statistic] for name, statistic in names.items()}


@kernel("int32[:, :, ::1], int64[::1], int64[::1], int64, float64[:, ::1]")
def _describe(
    matrices: NDArray[np.int32],
    levels: NDArray[np.int64],
    sizes: NDArray[np.int64],
    voxels: int,
    rows: NDArray[np.float64],
) -> None:
    """Sum a level's row first, so that a cell, where it is not empty, costs a few products."""
    by_level = np.empty(len(levels), np.int64)
    by_size = np.empty(len(sizes), np.int64)
    for m in range(len(matrices)):
        for s in range(len(sizes)):
            by_size[s] = 0
        total = level_sum = size_sum = information = 0.0
        small = large = low = high = small_low = small_high = large_low = large_high = 0.0
        for g in range(len(levels)):
            by_level[g] = 0
            row_small = row_large = 0.0
            for s in range(len(sizes)):
                count = matrices[m, g, s]
                if count:
                    size = float(sizes[s])
                    by_level[g] += count
                    by_size[s] += count
                    size_sum += count * size
                    row_small += count / (size * size)
                    row_large += count * (size * size)
                    information += count * math.log2(count)
            square = float(levels[g] * levels[g])
            total += by_level[g]
            level_sum += by_level[g] * levels[g]
            small += row_small
            large += row_large
            low += by_level[g] / square
            high += by_level[g] * square
            small_low += row_small / square
            small_high += row_small * square
            large_low += row_large / square
            large_high += row_large * square

        level_spread = level_squares = size_spread = size_squares = 0.0
        for g in range(len(levels)):
            off = levels[g] - level_sum / total
            level_spread += by_level[g] * off * off
            level_squares += by_level[g] * by_level[g]
        for s in range(len(sizes)):
            off = sizes[s] - size_sum / total
            size_spread += by_size[s] * off * off
            size_squares += by_size[s] * by_size[s]

        emphases = small, large, low, high, small_low, small_high, large_low, large_high
        bits = total * math.log2(total) - information
        spreads = level_spread, size_spread, bits, total * total / voxels
        squares = level_squares, level_squares / total, size_squares, size_squares / total
        sums = emphases + spreads + squares  # in the order of STATISTICS
        for column in range(len(sums)):
            rows[m, column] = sums[column] / total
