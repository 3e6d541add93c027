"""The built-in engine: from a region of an image to its vector of features."""

import math

import numpy as np

from lepidic.errors import InputError
from lepidic.features import kernels, shape
from lepidic.features.families import describe
from lepidic.features.profile import Profile
from lepidic.features.region import read_region
from lepidic.features.texture import Texture
from lepidic.features.vector import Vector
from lepidic.imaging import Mask, VoxelSource
from lepidic.text import count

MIN_VOXELS = 3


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
    names = profile.feature_names
    results = np.empty(len(names))
    grey = [n for n, feature in enumerate(profile.features) if not feature.startswith("shape_")]
    texture = Texture(**profile.model_dump(include=set(Texture.model_fields)))
    found, undefined = describe([values], mask, tuple(profile.features[n] for n in grey), texture)
    results[grey] = found[0]
    reasons = {grey[column]: reason for (_, column), reason in undefined.items()}
    if len(grey) < len(names):
        form = shape.features(mask)
        for place in set(range(len(names))).difference(grey):
            results[place] = form[profile.features[place].removeprefix("shape_")]
    missing = {}
    for place in np.flatnonzero(~np.isfinite(results)).tolist():
        results[place] = math.nan
        missing[names[place]] = reasons.get(place, "its formula overflows or divides by zero")
    return Vector(names, results, missing)
