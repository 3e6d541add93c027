"""Radiomic features of a region. Importing this loads none of numba, SciPy and SimpleITK."""

from typing import TYPE_CHECKING

from lepidic.features.engines import ENGINE
from lepidic.features.profile import DEFAULT_PROFILE, Profile, default_profile
from lepidic.features.vector import Vector

if TYPE_CHECKING:
    import SimpleITK as sitk

__all__ = ["DEFAULT_PROFILE", "ENGINE", "Profile", "Vector", "extract"]


def extract(
    image: "sitk.Image", mask: "sitk.Image", profile: Profile | None = None, engine: str = ENGINE
) -> dict[str, float]:
    """The features of the nodule that `mask` marks, by name. One that is missing is NaN."""
    from lepidic.features.engine import compute
    from lepidic.imaging.itk import select, view
    from lepidic.imaging.placement import place

    profile = profile or Profile.load(default_profile(engine), engine)
    volume = view(image)
    region = place(select(view(mask), profile.label), volume.grid)
    return compute(volume, region, profile, engine).as_dict()
