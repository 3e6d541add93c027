"""The grey-value families of features, for a stack of images of one region."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lepidic.features import firstorder, glcm, gldm, glrlm, glszm, ngtdm
from lepidic.features.binning import bin_values
from lepidic.features.lattice import Lattice, axial_direction, directions
from lepidic.features.neighbours import sweep
from lepidic.features.texture import Texture
from lepidic.features.vector import Undefined
from lepidic.imaging import Mask


def describe(
    images: Sequence[NDArray[Any]],
    mask: Mask,
    features: tuple[str, ...],
    texture: Texture,
    ibsi: bool = False,
    floor: float | None = None,
) -> tuple[NDArray[np.float64], dict[tuple[int, int], str]]:
    """values[image, feature], and the reason for each that is undefined (NaN)."""
    groups = _groups(features)
    offsets = [int(n) for group in groups for n in re.findall(r"offset(\d+)", group)]
    lattice = Lattice.around(mask.array, reach=max([*texture.distances, *offsets]))
    values = np.full((len(images), len(features)), np.nan)
    reasons: dict[tuple[int, int], str] = {}
    for row, image in enumerate(images):
        compute = _families(image, lattice, mask, texture, ibsi, floor)
        for group, (places, names) in groups.items():
            try:
                found = compute(group, names)
                values[row, places] = [found[name] for name in names]
            except Undefined as reason:
                reasons |= {(row, place): str(reason) for place in places}
    return values, reasons


def _families(
    image: NDArray[Any],
    lattice: Lattice,
    mask: Mask,
    texture: Texture,
    ibsi: bool,
    floor: float | None,
) -> Any:
    adjacent, near = directions((1,)), directions(texture.distances)
    if texture.force_2d:
        adjacent, near = (to[to[:, texture.force_2d_dimension] == 0] for to in (adjacent, near))
    binned = bin_values(image, lattice, texture, ibsi, floor)
    neighbours = cache(lambda: sweep(binned, near))

    def compute(group: str, names: list[str]) -> dict[str, float]:
        family, *where = group.split("-")
        one = None
        if where:
            one = int(where[1][6:]) * axial_direction(mask.grid, int(where[0][5:]))[None]
        if family == "firstorder":
            shift = texture.voxel_array_shift
            found = firstorder.features(image, binned, shift, mask.grid.voxel_volume)
            found["Kurtosis"] -= 3 if ibsi and found["Variance"] else 0
            return found | {"VoxelCount": len(image), "GrayLevels": len(binned.levels)}
        if family == "glcm":
            return glcm.features(binned, near if one is None else one, "MCC" in names)
        if family == "glrlm":
            return glrlm.features(binned, adjacent if one is None else one)
        if family == "glszm":
            return glszm.features(binned, adjacent)
        return (gldm if family == "gldm" else ngtdm).features(binned, neighbours())

    return compute


@lru_cache
def _groups(features: tuple[str, ...]) -> dict[str, tuple[list[int], list[str]]]:
    """The places and the names of each family's features."""
    groups: dict[str, tuple[list[int], list[str]]] = {}
    for place, feature in enumerate(features):
        group, name = feature.split("_")
        places, names = groups.setdefault(group, ([], []))
        places.append(place)
        names.append(name)
    return groups
