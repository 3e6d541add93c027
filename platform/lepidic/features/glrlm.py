"""Run length (GLRLM): stretches of one grey level along a direction."""

import numpy as np
from numpy.typing import NDArray

from lepidic.features import sizes
from lepidic.features.binning import Binned
from lepidic.features.kernels import kernel
from lepidic.features.lattice import Steps
from lepidic.features.matrices import TYPES, Matrices, by_direction

NAMES = sizes.names(short="ShortRun", long="LongRun", item="Run", size="RunLength")
LANES = 2  # directions counted in one pass; each works while the other waits for memory


def features(
    binned: Binned, steps: Steps, weights: NDArray[np.float64] | None = None
) -> NDArray[np.float64]:
    """features[image, direction], or with `weights` those of the merged matrix."""
    images, voxels = len(binned.levels), binned.lattice.voxels
    longest = max(binned.lattice.extent)
    cells_each = min(binned.counts.shape[1] * longest, len(voxels))

    def count(steps: Steps) -> Matrices:
        matrices = Matrices.with_room(images * len(steps), cells_each)
        onward = np.zeros((binned.lattice.size, LANES), np.uint16)
        at_least = np.zeros((binned.counts.shape[1], longest + 1, LANES), np.uint32)
        _count_runs(binned.levels, binned.tops, voxels, steps, onward, at_least, *matrices)
        return matrices

    def describe(matrices: Matrices) -> NDArray[np.float64]:
        return sizes.features(matrices, binned, longest)

    return by_direction(count, describe, images, cells_each, steps, weights)


@kernel(
    "uint16[:, ::1], int64[::1], uint32[::1], uint64[::1], uint16[:, ::1], uint32[:, :, ::1], "
    + TYPES
)
def _count_runs(
    images: NDArray[np.uint16],
    tops: NDArray[np.int64],
    voxels: NDArray[np.uint32],
    steps: Steps,
    passed: NDArray[np.uint32],
    longer: NDArray[np.uint32],
    bounds: NDArray[np.int64],
    rows: NDArray[np.uint16],
    columns: NDArray[np.uint32],
    counts: NDArray[np.float64],
) -> None:
    """Following each run would branch at random.

    Instead each voxel notes how many of its run it has `passed`. That counts the runs that are
    `longer` than each length, and differences give the exact ones.
    """
    cell = 0
    for n in range(len(images)):
        image = images[n]
        for d in range(0, len(steps), LANES):
            lanes = steps[d], steps[d + 1 if d + 1 < len(steps) else d]
            for v in range(len(voxels)):
                voxel = voxels[v]
                level = image[voxel]
                for lane in range(LANES):
                    before = voxel - lanes[lane]
                    length = np.uint16((passed[before, lane] + 1) * (image[before] == level))
                    passed[voxel, lane] = length
                    longer[level, length, lane] += 1

            for lane in range(LANES):
                wanted = d + lane < len(steps)
                for level in range(1, tops[n] + 1):
                    length = 0
                    while longer[level, length, lane]:
                        runs = longer[level, length, lane] - longer[level, length + 1, lane]
                        longer[level, length, lane] = 0
                        length += 1
                        rows[cell], columns[cell], counts[cell] = level, length, runs
                        cell += wanted & (runs > 0)
                if wanted:
                    bounds[n * len(steps) + d + lane + 1] = cell
