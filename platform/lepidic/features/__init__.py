"""Radiomic features of a region. Importing this loads none of numba, SciPy and SimpleITK."""

import logging
from typing import TYPE_CHECKING

from lepidic.errors import InputError
from lepidic.features.engines import ENGINE
from lepidic.features.gaps import Gaps
from lepidic.features.profile import DEFAULT_PROFILE, Profile, default_profile
from lepidic.features.vector import Vector

if TYPE_CHECKING:
    import SimpleITK as sitk

__all__ = ["DEFAULT_PROFILE", "ENGINE", "Profile", "Vector", "extract", "extract_vector"]

log = logging.getLogger(__name__)


def extract(
    image: "sitk.Image",
    mask: "sitk.Image",
    profile: Profile | None = None,
    engine: str = ENGINE,
    label: int | None = None,
) -> dict[str, float]:
    """The features of the nodule that `mask` marks. One that is missing is NaN, and is logged."""
    vector = extract_vector(image, mask, profile, engine, label)
    if vector.missing:
        log.warning("%s", "\n".join(Gaps([vector.missing]).lines()))
    return vector.as_dict()


def extract_vector(
    image: "sitk.Image",
    mask: "sitk.Image",
    profile: Profile | None = None,
    engine: str = ENGINE,
    label: int | None = None,
) -> Vector:
    """As `extract`, with the reasons for what is missing, and a record of what computed it."""
    import SimpleITK as sitk

    from lepidic.features.engine import compute
    from lepidic.imaging.itk import select, view
    from lepidic.imaging.placement import place

    if not (isinstance(image, sitk.Image) and isinstance(mask, sitk.Image)):
        raise InputError("expected two SimpleITK images. Read each with SimpleITK.ReadImage")
    if profile is None:
        profile = Profile.load(default_profile(engine), engine)
    elif not isinstance(profile, Profile):
        raise InputError("expected a Profile. Use Profile.load or Profile.from_parameters")
    volume = view(image)
    region = place(select(view(mask), label or profile.label), volume.grid)
    return compute(volume, region, profile, engine)
