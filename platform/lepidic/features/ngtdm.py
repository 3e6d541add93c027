"""Neighbouring grey tone difference (NGTDM): how far voxels differ from their surroundings."""

import numpy as np
from numpy.typing import NDArray

from lepidic.features.binning import Binned
from lepidic.features.kernels import kernel
from lepidic.features.neighbours import Neighbours

NAMES = ("Busyness", "Coarseness", "Complexity", "Contrast", "Strength")
FLAT_COARSENESS = 1e6  # stands for infinity, in pyradiomics and in IBSI


def features(binned: Binned, neighbours: Neighbours) -> dict[str, float]:
    voxels = len(binned.lattice.voxels)
    values = _describe(binned.levels, binned.counts / voxels, neighbours.differences, voxels)
    return dict(zip(NAMES, values, strict=True))


@kernel("int64[::1], float64[::1], float64[::1], int64")
def _describe(
    levels: NDArray[np.int64],
    shares: NDArray[np.float64],
    differences: NDArray[np.float64],
    voxels: int,
) -> tuple[float, ...]:
    count = len(levels)
    total = weighted = imbalance = complexity = contrast = strength = 0.0
    for i in range(count):
        total += differences[i]
        weighted += shares[i] * differences[i]
        for j in range(i):  # each sum is symmetric, so a pair counts twice
            gap, both = levels[i] - levels[j], shares[i] + shares[j]
            imbalance += 2 * abs(levels[i] * shares[i] - levels[j] * shares[j])
            complexity += 2 * gap * (shares[i] * differences[i] + shares[j] * differences[j]) / both
            contrast += 2 * gap * gap * shares[i] * shares[j]
            strength += 2 * gap * gap * both
    return (
        weighted / imbalance if imbalance else 0.0,
        1 / weighted if weighted else FLAT_COARSENESS,
        complexity / voxels,
        contrast / (count * (count - 1)) * total / voxels if count > 1 else 0.0,
        strength / total if total else 0.0,
    )
