"""pyradiomics itself as an engine: the features of one region."""

import logging
import pkgutil
import warnings
from functools import lru_cache
from typing import Any

import numpy as np
from radiomics.featureextractor import RadiomicsFeatureExtractor

from lepidic.errors import InputError
from lepidic.features.names import computed_as
from lepidic.features.preparation import Preparation
from lepidic.features.profile import Profile
from lepidic.features.reading import read_region
from lepidic.features.scene import resampled_spacing
from lepidic.features.shape import not_in_one_plane
from lepidic.features.vector import Part, Undefined
from lepidic.imaging import Mask, Volume, VoxelSource
from lepidic.imaging.itk import to_sitk

MIN_SPLINE_VOXELS = 3
NEEDS = {
    "LBP2D": {"skimage": "scikit-image"},
    "LBP3D": {"trimesh": "trimesh", "scipy.special:sph_harm": "'scipy<1.17'"},
}
"""Without these names, from these packages, pyradiomics skips a filter in silence."""

logging.getLogger("radiomics").setLevel(logging.CRITICAL)  # what it would say becomes a reason


def region_features(source: VoxelSource, mask: Mask, profile: Profile) -> Part:
    """In the order of `profile.region_names`."""
    read_region(source, mask)  # refuses what the built-in engine refuses
    resamples = resampled_spacing(mask, profile) is not None
    is_thin = min(source.grid.shape) < MIN_SPLINE_VOXELS
    if resamples and is_thin and profile.interpolator == "sitkBSpline":
        raise InputError(
            f"the image is under {MIN_SPLINE_VOXELS} voxels thick, and there pyradiomics' B-spline "
            "gives other values on each call. Use the built-in engine, or a larger crop"
        )
    is_cropped = profile.pre_crop or not profile.has_filters
    needs_all = profile.normalize or resamples or not is_cropped
    box = source.grid.box if needs_all else mask.box_with(profile.pad_distance)
    grid = source.grid.crop(box)
    image, labels = Volume(source.read(box), grid), Volume(mask.within(box).view(np.uint8), grid)

    no_2d_shape = not_in_one_plane(mask, profile.shape_2d_axis)
    extractor = _extractor(profile.model_dump_json(), with_2d_shape=not no_2d_shape)
    try:
        with warnings.catch_warnings(action="ignore"):
            found = extractor.execute(to_sitk(image), to_sitk(labels))
    except (ValueError, RuntimeError, IndexError) as error:
        raise Undefined(f"pyradiomics refuses the region: {error}") from None

    names = [computed_as(name) for name in profile.region_names]
    values = np.array([np.real(found.get(name, np.nan)) for name in names], np.float64)
    reasons = dict.fromkeys(np.flatnonzero(np.isnan(values)).tolist(), "pyradiomics gives no value")
    if no_2d_shape:
        reasons |= {n: str(no_2d_shape) for n, name in enumerate(names) if "_shape2D_" in name}
    return Part(values, reasons)


@lru_cache(maxsize=16)
def _extractor(profile_json: str, with_2d_shape: bool) -> Any:
    profile = Profile.model_validate_json(profile_json)
    settings = profile.model_dump(mode="json", by_alias=True, include=set(Preparation.model_fields))
    plane = {"force2D": True, "force2Ddimension": profile.shape_2d_axis}
    extractor = RadiomicsFeatureExtractor(**settings, **plane, additionalInfo=False)
    extractor.disableAllImageTypes()
    for kind, _ in profile.image_features:
        for name, package in NEEDS.get(kind.filter, {}).items():
            try:
                pkgutil.resolve_name(name)
            except (ImportError, AttributeError):
                raise InputError(
                    f"pyradiomics' {kind.filter} lacks a package. Run `pip install {package}`"
                ) from None
        extractor.enableImageTypeByName(kind.filter, True, kind.model_dump(by_alias=True))
    extractor.disableAllFeatures()
    for feature in profile.features:
        family, name = computed_as(feature).split("_", 1)
        if family != "clinical" and (with_2d_shape or family != "shape2D"):
            extractor.enabledFeatures.setdefault(family, []).append(name)
    return extractor
