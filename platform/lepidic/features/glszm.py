"""Size zone (GLSZM): connected patches of one grey level."""

import math

import numpy as np
from numpy.typing import NDArray

from lepidic.features import sizes
from lepidic.features.binning import Binned
from lepidic.features.kernels import helper, kernel
from lepidic.features.lattice import Directions, Joins, Steps
from lepidic.features.matrices import TYPES, Matrices

NAMES = sizes.names(short="SmallArea", long="LargeArea", item="Zone", size="SizeZone")

# A voxel's links are a bit for each of the 13 neighbours before it that has its level.
NO_LINK = 13
FIRST_LINK = np.bitwise_count(~np.arange(2**13) & (np.arange(2**13) - 1) & (2**13 - 1))


def features(binned: Binned, adjacent: Joins) -> NDArray[np.float64]:
    """features[image]"""
    voxels, levels = binned.lattice.voxels, binned.counts.shape[1]
    # Zones of k different sizes take at least k * k / 2 voxels.
    matrices = Matrices.with_room(len(binned.levels), math.isqrt(2 * len(voxels) * levels))
    _count_zones(binned.levels, levels, voxels, adjacent.offsets, adjacent.steps, *matrices)
    return sizes.features(matrices, binned, len(voxels))


@helper
def _link(
    image: NDArray[np.uint16], start: int, stop: int, steps: Steps, links: NDArray[np.uint16]
) -> None:
    """Over the lattice, gaps and all: in SIMD lanes that beats skipping them."""
    centres, found = image[start:stop], links[start:stop]
    for place in range(len(found)):
        found[place] = 0
    for d in range(len(steps)):
        others, bit = image[start - np.int64(steps[d]) :], np.uint16(1 << d)
        for place in range(len(found)):
            found[place] |= bit * (others[place] == centres[place])


@helper
def _join(
    voxels: NDArray[np.uint32],
    links: NDArray[np.uint16],
    steps: NDArray[np.uint32],
    apart: NDArray[np.uint32],
    waiting: NDArray[np.uint32],
    parents: NDArray[np.uint32],
) -> None:
    """Union-find, in which a voxel's parent always comes before it in the lattice.

    Two neighbours that touch are in one zone without this voxel, so a link makes all those needless
    that are not `apart` from it. Most voxels then have one at most, which takes no branch.
    """
    count = 0
    for voxel in voxels:
        link = FIRST_LINK[links[voxel]]
        parents[voxel] = voxel
        parents[voxel] = parents[np.uint32(voxel - steps[link])]
        links[voxel] &= apart[link]
        waiting[np.uint32(count)] = voxel
        count += links[voxel] != 0

    for voxel in waiting[:count]:
        root, rest = parents[voxel], links[voxel]
        while rest:
            link = FIRST_LINK[rest]
            rest = np.uint16(rest & apart[link])
            other = parents[np.uint32(voxel - steps[link])]
            while root != other:  # Rem's method: climb from the later, and splice on the way
                root, other = (root, other) if root < other else (other, root)
                above = parents[other]
                parents[other] = root if root < above else above
                other = root if above == other else above


@kernel(f"uint16[:, ::1], int64, uint32[::1], int64[:, ::1], uint64[::1], {TYPES}")
def _count_zones(
    images: NDArray[np.uint16],
    levels: int,
    voxels: NDArray[np.uint32],
    offsets: Directions,
    steps: Steps,
    bounds: NDArray[np.int64],
    rows: NDArray[np.uint16],
    columns: NDArray[np.uint32],
    counts: NDArray[np.float64],
) -> None:
    back, apart = np.zeros(NO_LINK + 1, np.uint32), np.zeros(NO_LINK + 1, np.uint32)
    for d in range(len(steps)):
        back[d] = steps[d]
        for e in range(len(steps)):
            for axis in range(3):
                apart[d] |= (abs(offsets[d, axis] - offsets[e, axis]) > 1) << e

    places = images.shape[1]
    links, parents = np.empty(places, np.uint16), np.empty(places, np.uint32)
    members, roots = np.zeros(places, np.uint32), np.empty(len(voxels), np.uint32)
    latest, cell_of = np.zeros(levels, np.uint32), np.zeros(len(voxels) + 1, np.uint32)
    cell = 0
    for n in range(len(images)):
        image = images[n]
        _link(image, np.int64(voxels[0]), voxels[-1] + 1, steps, links)
        _join(voxels, links, back, apart, roots, parents)
        zones = 0
        for voxel in voxels:
            parents[voxel] = root = parents[parents[voxel]]
            members[root] += 1
            roots[np.uint32(zones)] = voxel
            zones += root == voxel

        # Chain each level's zones through their roots, to find the zones that share a cell.
        for root in roots[:zones]:
            parents[root], latest[image[root]] = latest[image[root]], root + 1
        for level in range(levels):
            first, following, latest[level] = cell, latest[level], 0
            while following:
                root = np.uint32(following - 1)
                size, members[root], following = members[root], 0, parents[root]
                if cell_of[size] <= first:
                    rows[cell], columns[cell], counts[cell] = level, size, 0
                    cell_of[size] = cell = cell + 1
                counts[cell_of[size] - 1] += 1
        bounds[n + 1] = cell
