"""Size zone (GLSZM): connected patches of one grey level."""

import numpy as np
from numpy.typing import NDArray

from lepidic.features.binning import Binned
from lepidic.features.kernels import kernel
from lepidic.features.lattice import Directions
from lepidic.features.sizes import size_features

NAMES = {
    "GrayLevelNonUniformity": "level_nonuniformity",
    "GrayLevelNonUniformityNormalized": "level_nonuniformity_normalized",
    "GrayLevelVariance": "level_variance",
    "HighGrayLevelZoneEmphasis": "high",
    "LargeAreaEmphasis": "large",
    "LargeAreaHighGrayLevelEmphasis": "large_high",
    "LargeAreaLowGrayLevelEmphasis": "large_low",
    "LowGrayLevelZoneEmphasis": "low",
    "SizeZoneNonUniformity": "size_nonuniformity",
    "SizeZoneNonUniformityNormalized": "size_nonuniformity_normalized",
    "SmallAreaEmphasis": "small",
    "SmallAreaHighGrayLevelEmphasis": "small_high",
    "SmallAreaLowGrayLevelEmphasis": "small_low",
    "ZoneEntropy": "entropy",
    "ZonePercentage": "percentage",
    "ZoneVariance": "size_variance",
}


def features(binned: Binned, directions: Directions) -> dict[str, float]:
    voxels = binned.lattice.voxels
    parents = np.empty(len(binned.ranks), np.uint32)
    zones = np.empty((2, len(voxels)), np.int64)
    count = _find_zones(binned.ranks, voxels, binned.lattice.steps(directions), parents, zones)
    ranks, zone_sizes = zones[:, :count]
    # One zone may fill the region, so only the sizes that occur get a column.
    sizes = np.flatnonzero(np.bincount(zone_sizes))
    cells = (ranks - 1) * len(sizes) + sizes.searchsorted(zone_sizes)
    matrix = np.bincount(cells, minlength=len(binned.levels) * len(sizes)).astype(np.int32)
    return size_features(matrix.reshape(1, -1, len(sizes)), binned, sizes, NAMES)


@kernel("uint16[::1], uint32[::1], int64[::1], uint32[::1], int64[:, ::1]")
def _find_zones(
    ranks: NDArray[np.uint16],
    voxels: NDArray[np.uint32],
    steps: NDArray[np.int64],
    parents: NDArray[np.uint32],
    zones: NDArray[np.int64],
) -> int:
    """Write each zone's rank and size as a column of `zones`, and return how many there are.

    This is union-find, in which a voxel's parent always comes before it in the lattice.
    """
    alike = np.empty(len(steps) + 1, np.int64)
    for voxel in voxels:
        found = 0
        for step in steps:  # gathered with no branch, since matches come at random
            alike[found] = voxel - step
            found += ranks[np.uint32(voxel - step)] == ranks[voxel]
        parents[voxel] = root = voxel
        for n in range(found):
            other = parents[np.uint32(alike[n])]
            while parents[other] != other:
                parents[other] = parents[parents[other]]
                other = parents[other]
            root, joined = (other, root) if other < root else (root, other)
            parents[joined] = root
        parents[voxel] = root

    count = 0
    for voxel in voxels:  # from here on, `parents` holds the zone of each voxel that was passed
        if parents[voxel] == voxel:
            parents[voxel] = count
            zones[0, count], zones[1, count] = ranks[voxel], 1
            count += 1
        else:
            parents[voxel] = parents[parents[voxel]]
            zones[1, parents[voxel]] += 1
    return count
