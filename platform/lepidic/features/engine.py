"""The built-in engine: from a region of an image to its vector of features."""

import math
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lepidic.errors import InputError
from lepidic.features import firstorder, glcm, gldm, glrlm, glszm, kernels, ngtdm, shape
from lepidic.features.binning import bin_values
from lepidic.features.lattice import Lattice, directions
from lepidic.features.neighbours import sweep
from lepidic.features.profile import Profile
from lepidic.features.region import read_region
from lepidic.features.vector import Undefined, Vector
from lepidic.imaging import Mask, VoxelSource
from lepidic.text import count

MIN_VOXELS = 3

Family = Callable[[], dict[str, float]]
"""Computes a family's features, by name, when a profile wants any of them."""


def warm_up() -> None:
    """Load every kernel, or compile it if this machine never has. `compute` does so itself."""
    kernels.load()


def compute(source: VoxelSource, mask: Mask, profile: Profile) -> Vector:
    """The profile's features of `mask`, which lies on the grid of `source`."""
    if mask.voxels < MIN_VOXELS:
        raise InputError(
            f"the mask has only {count(mask.voxels, 'voxel')}, and features need at least "
            f"{MIN_VOXELS}. Outline the whole nodule"
        )
    values = read_region(source, mask)
    warm_up()
    lattice = Lattice.around(mask.array, reach=max(profile.distances))
    families = _image_families(values, lattice, mask.grid.voxel_volume, profile)
    families["shape"] = lambda: shape.features(mask)

    names = profile.feature_names
    results = np.full(len(names), np.nan)
    reasons: dict[int, str] = {}
    for family, (places, wanted) in _by_family(profile.features).items():
        try:
            found = families[family]()
            results[places] = [found[name] for name in wanted]
        except Undefined as reason:
            reasons |= dict.fromkeys(places, str(reason))
    missing = {}
    for place in np.flatnonzero(~np.isfinite(results)).tolist():
        results[place] = math.nan
        missing[names[place]] = reasons.get(place, "its formula overflows or divides by zero")
    return Vector(names, results, missing)


def _image_families(
    values: NDArray[Any], lattice: Lattice, voxel_volume: float, profile: Profile
) -> dict[str, Family]:
    """The families that depend on the grey values. What several share is computed once."""
    adjacent, at_distances = directions((1,)), directions(profile.distances)
    binned = cache(lambda: bin_values(values, lattice, profile))
    neighbours = cache(lambda: sweep(binned(), at_distances))
    shift = profile.voxel_array_shift
    return {
        "firstorder": lambda: firstorder.features(values, binned(), shift, voxel_volume),
        "glcm": lambda: glcm.features(binned(), at_distances, "glcm_MCC" in profile.features),
        "gldm": lambda: gldm.features(binned(), neighbours()),
        "glrlm": lambda: glrlm.features(binned(), adjacent),
        "glszm": lambda: glszm.features(binned(), adjacent),
        "ngtdm": lambda: ngtdm.features(binned(), neighbours()),
    }


@lru_cache
def _by_family(features: tuple[str, ...]) -> dict[str, tuple[list[int], list[str]]]:
    """The places in the vector and the names of each family's features."""
    families: dict[str, tuple[list[int], list[str]]] = {}
    for place, feature in enumerate(features):
        family, name = feature.split("_")
        places, names = families.setdefault(family, ([], []))
        places.append(place)
        names.append(name)
    return families
