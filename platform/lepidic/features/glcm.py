"""Co-occurrence (GLCM): the grey levels of pairs of voxels, one offset apart."""

import math

import numpy as np
from numpy.typing import NDArray

from lepidic.features.binning import Binned
from lepidic.features.kernels import helper, kernel
from lepidic.features.lattice import Directions
from lepidic.features.mcc import maximal_correlations
from lepidic.features.vector import Undefined

NAMES = (
    *("JointAverage", "SumSquares", "Autocorrelation", "Correlation"),
    *("JointEnergy", "JointEntropy", "MaximumProbability", "Imc1", "Imc2"),
    *("SumAverage", "SumEntropy", "ClusterTendency", "ClusterShade", "ClusterProminence"),
    *("DifferenceAverage", "DifferenceEntropy", "DifferenceVariance", "Contrast"),
    *("Id", "Idm", "Idn", "Idmn", "InverseVariance"),
)
BATCH_CELLS = 2**18  # matrices are made a few at a time, since each can have millions of cells


def features(binned: Binned, directions: Directions, with_mcc: bool = True) -> dict[str, float]:
    """Means over the directions that have a pair of voxels."""
    steps, size = binned.lattice.steps(directions), len(binned.levels)
    batch = max(BATCH_CELLS // size**2, 1)
    rows = np.empty((len(steps), len(NAMES)))
    correlations: list[float] = []
    done = 0
    for first in range(0, len(steps), batch):
        some = steps[first : first + batch]
        matrices = np.empty((len(some), size, size))
        margins = np.zeros((len(some), size))
        kept = _count_pairs(binned.ranks, binned.lattice.voxels, some, matrices, margins)
        _describe(matrices[:kept], margins, binned.levels, rows[done:])
        if with_mcc:
            correlations += maximal_correlations(matrices[:kept], margins)
        done += kept
    if not done:
        raise Undefined("no two voxels of the region are neighbours at the profile's distances")
    means = dict(zip(NAMES, (rows[:done].sum(axis=0) / done).tolist(), strict=True))
    means["HaralickCorrelation"] = math.nan
    return means | ({"MCC": sum(correlations) / done} if with_mcc else {})


@kernel("uint16[::1], uint32[::1], int64[::1], float64[:, :, ::1], float64[:, ::1]")
def _count_pairs(
    ranks: NDArray[np.uint16],
    voxels: NDArray[np.uint32],
    steps: NDArray[np.int64],
    matrices: NDArray[np.float64],
    margins: NDArray[np.float64],
) -> int:
    """Write the symmetric counts and row sums of each step that has pairs. Return how many do."""
    size = margins.shape[1]
    pairs = np.empty((size + 1, size + 1), np.int32)  # rank 0 takes what is outside, with no branch
    kept = 0
    for step in steps:
        for i in range(size + 1):
            for j in range(size + 1):
                pairs[i, j] = 0
        ahead = ranks[step:]
        for voxel in voxels:
            pairs[ranks[voxel], ahead[voxel]] += 1
        total = 0
        for i in range(size):
            margin = 0
            for j in range(size):
                count = pairs[i + 1, j + 1] + pairs[j + 1, i + 1]
                matrices[kept, i, j] = count
                margin += count
            margins[kept, i] = margin
            total += margin
        kept += total > 0
    return kept


@helper
def _entropy(counts: NDArray[np.float64], total: float) -> float:
    bits = 0.0
    for count in counts:
        if count:
            bits += count * math.log2(total / count)
    return bits / total


@helper
def _of_sums(by_sum: NDArray[np.float64], total: float, mean: float) -> tuple[float, ...]:
    tendency = shade = prominence = 0.0
    for k in range(len(by_sum)):
        off = k - mean
        square = by_sum[k] * off * off
        tendency += square
        shade += square * off
        prominence += square * off * off
    return mean, _entropy(by_sum, total), tendency / total, shade / total, prominence / total


@helper
def _of_gaps(by_gap: NDArray[np.float64], total: float) -> tuple[float, ...]:
    top = len(by_gap)
    mean = spread = contrast = plain = moment = plain_scaled = moment_scaled = inverse = 0.0
    for k in range(top):
        mean += k * by_gap[k]
    mean /= total
    for k in range(top):
        share = by_gap[k] / total
        spread += share * (k - mean) * (k - mean)
        contrast += share * k * k
        plain += share / (1 + k)
        moment += share / (1 + k * k)
        plain_scaled += share * top / (top + k)
        moment_scaled += share * top * top / (top * top + k * k)
        inverse += share / (k * k) if k else 0.0
    entropy = _entropy(by_gap, total)
    return mean, entropy, spread, contrast, plain, moment, plain_scaled, moment_scaled, inverse


@kernel("float64[:, :, ::1], float64[:, ::1], int64[::1], float64[:, ::1]")
def _describe(
    matrices: NDArray[np.float64],
    margins: NDArray[np.float64],
    levels: NDArray[np.int64],
    rows: NDArray[np.float64],
) -> None:
    """A row of NAMES for each matrix. Most come from the sums and gaps of the pairs' levels."""
    size, top = len(levels), levels[-1]
    tallies, filled = np.empty(3 * top + 1), np.empty(size + 1, np.int64)
    by_gap, by_sum = tallies[:top], tallies[top:]
    for m in range(len(matrices)):
        margin = margins[m]
        for k in range(len(tallies)):
            tallies[k] = 0
        total = mean = 0.0
        for i in range(size):
            total += margin[i]
            mean += margin[i] * levels[i]
        mean /= total

        variance = covariance = energy = peak = information = 0.0
        for i in range(size):
            variance += margin[i] * (levels[i] - mean) * (levels[i] - mean)
            found = 0
            for j in range(i + 1):  # gathered with no branch, since empty cells come at random
                filled[found] = j
                found += matrices[m, i, j] > 0
            for n in range(found):
                j = filled[n]
                count = matrices[m, i, j]
                weight = count if i == j else 2 * count  # for its mirror image
                by_sum[levels[i] + levels[j]] += weight
                by_gap[levels[i] - levels[j]] += weight
                covariance += weight * (levels[i] - mean) * (levels[j] - mean)
                energy += weight * count
                peak = count if count > peak else peak
                # In whole numbers, so that levels that are independent give exactly 0.
                information += weight * math.log2(count * total / (margin[i] * margin[j]))

        entropy = _entropy(margin, total)
        mutual = information / total if information > 0 else 0.0
        correlation = covariance / variance if variance else 1.0
        imc1, imc2 = -mutual / entropy if entropy else 0.0, math.sqrt(-math.expm1(-2 * mutual))
        of_levels = mean, variance / total, covariance / total + mean * mean, correlation
        of_cells = energy / (total * total), 2 * entropy - mutual, peak / total, imc1, imc2
        values = of_levels + of_cells + _of_sums(by_sum, total, 2 * mean) + _of_gaps(by_gap, total)
        for column in range(len(values)):
            rows[m, column] = values[column]
