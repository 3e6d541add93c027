"""Radiomic features of a region. Importing this loads none of numba, SciPy and SimpleITK."""

from typing import TYPE_CHECKING

from lepidic.features.profile import DEFAULT_PROFILE, Profile
from lepidic.features.vector import Vector

if TYPE_CHECKING:
    import SimpleITK as sitk

__all__ = ["ENGINE", "ENGINE_VERSION", "Profile", "Vector", "extract"]

ENGINE = "builtin"
ENGINE_VERSION = "1"
"""Changes only when values change: a model refuses vectors of another version."""


def extract(
    image: "sitk.Image", mask: "sitk.Image", profile: Profile | None = None
) -> dict[str, float]:
    """The features of the region that `mask` marks, by name. One that is missing is NaN."""
    import SimpleITK as sitk

    from lepidic.features.engine import compute
    from lepidic.imaging import Volume
    from lepidic.imaging.itk import _grid, select
    from lepidic.imaging.placement import place

    profile = profile or Profile.load(DEFAULT_PROFILE)
    # Views, since a copy of a whole scan takes far longer than a nodule's features.
    volume, labels = (Volume(sitk.GetArrayViewFromImage(it), _grid(it)) for it in (image, mask))
    region = place(select(labels, profile.label), volume.grid)
    return compute(volume, region, profile).as_dict()
