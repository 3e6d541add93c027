"""One sweep over each voxel's neighbours, which GLDM and NGTDM share."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lepidic.features.binning import Binned
from lepidic.features.kernels import kernel
from lepidic.features.lattice import Directions

BLOCK = 1024  # places of the lattice; their three sums stay in the processor's first cache


@dataclass(frozen=True, eq=False)
class Neighbours:
    dependences: NDArray[np.int32]
    """Voxels, by level and by how many of their neighbours have that level too."""
    differences: NDArray[np.float64]
    """By level, the summed distance of its voxels from their neighbours' mean level."""


def sweep(binned: Binned, directions: Directions) -> Neighbours:
    steps = binned.lattice.steps(directions)
    dependences = np.zeros((len(binned.levels), 2 * len(steps) + 1), np.int32)
    differences = np.zeros(len(binned.levels))
    _sweep(
        binned.ranks,
        binned.lattice.voxels,
        binned.levels,
        np.concatenate([steps, -steps]),
        np.zeros(len(binned.ranks), np.uint16),
        dependences,
        differences,
    )
    return Neighbours(dependences, differences)


@kernel(
    "uint16[::1], uint32[::1], int64[::1], int64[::1], uint16[::1], int32[:, ::1], float64[::1]"
)
def _sweep(
    ranks: NDArray[np.uint16],
    voxels: NDArray[np.uint32],
    levels: NDArray[np.int64],
    steps: NDArray[np.int64],
    image: NDArray[np.uint16],
    dependences: NDArray[np.int32],
    differences: NDArray[np.float64],
) -> None:
    """Take a block of the lattice at a time, gaps and all: in SIMD lanes that beats skipping."""
    for voxel in voxels:
        image[voxel] = levels[ranks[voxel] - 1]
    sums = np.empty((3, BLOCK), np.int32)
    alike, present, total = sums[0], sums[1], sums[2]
    n = 0
    while n < len(voxels):
        start = np.int64(voxels[n])
        stop = start + BLOCK if start + BLOCK <= voxels[-1] else voxels[-1] + 1
        centres = image[start:stop]
        for place in range(len(centres)):
            alike[place] = present[place] = total[place] = 0
        for step in steps:
            others = image[start + step : stop + step]
            for place in range(len(centres)):
                other = others[place]
                alike[place] += other == centres[place]
                present[place] += other != 0
                total[place] += other
        while n < len(voxels) and voxels[n] < stop:
            place, g = voxels[n] - start, ranks[voxels[n]] - 1
            dependences[g, alike[place]] += 1
            if present[place]:
                differences[g] += abs(levels[g] - total[place] / present[place])
            n += 1
