"""First order: the distribution of a region's values, wherever they lie."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lepidic.features.binning import Binned
from lepidic.features.kernels import kernel


def features(
    values: NDArray[Any], binned: Binned, shift: float, voxel_volume: float
) -> dict[str, float]:
    ordered = values.astype(np.float64)
    ordered.sort()
    low, high = ordered.item(0), ordered.item(-1)
    p10, p25, median, p75, p90 = (_quantile(ordered, q) for q in (0.1, 0.25, 0.5, 0.75, 0.9))
    mean, deviation, variance, skewness, kurtosis = _moments(ordered)
    middle = ordered[ordered.searchsorted(p10) : ordered.searchsorted(p90, "right")]
    mean_square = variance + (mean + shift) * (mean + shift)
    shares = binned.counts / len(values)
    return {
        "10Percentile": p10,
        "90Percentile": p90,
        "Energy": mean_square * len(values),
        "Entropy": float(shares @ np.log2(1 / shares)),
        "InterquartileRange": p75 - p25,
        "Kurtosis": kurtosis,
        "Maximum": high,
        "Mean": mean,
        "MeanAbsoluteDeviation": deviation,
        "Median": median,
        "Minimum": low,
        "Range": high - low,
        "RobustMeanAbsoluteDeviation": _moments(middle)[1],
        "RootMeanSquared": math.sqrt(mean_square),
        "Skewness": skewness,
        "StandardDeviation": math.sqrt(variance),
        "TotalEnergy": mean_square * len(values) * voxel_volume,
        "Uniformity": float(shares @ shares),
        "Variance": variance,
    }


def _quantile(ordered: NDArray[np.float64], fraction: float) -> float:
    """Linear, and rounded as NumPy's is: the last bit decides which voxels lie between two."""
    index, past = divmod((len(ordered) - 1) * fraction, 1)
    below, above = ordered.item(int(index)), ordered.item(int(index) + 1)
    gap = above - below
    return below + gap * past if past < 0.5 else above - gap * (1 - past)


@kernel("float64[::1]")
def _moments(values: NDArray[np.float64]) -> tuple[float, float, float, float, float]:
    """Mean, mean absolute deviation, variance, skewness and kurtosis (which is not the excess)."""
    count = len(values)
    excess = 0.0  # over the first value, so that a flat region's mean is exact
    for value in values:
        excess += value - values[0]
    mean = values[0] + excess / count
    first = second = third = fourth = 0.0
    for value in values:
        off = value - mean
        square = off * off
        first += abs(off)
        second += square
        third += square * off
        fourth += square * square
    variance = second / count
    if variance == 0:
        return mean, 0.0, 0.0, 0.0, 0.0
    skewness = third / count / (variance * math.sqrt(variance))
    return mean, first / count, variance, skewness, fourth / count / (variance * variance)
