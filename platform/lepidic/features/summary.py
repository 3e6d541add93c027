"""A profile in words, for a report's methods."""

from lepidic.features.image_types import ImageType
from lepidic.features.profile import NODULE, Profile


def summary(profile: Profile) -> str:
    """Such as "pyradiomics' conventions; the scan's own spacing; original in bins of 25"."""
    if not profile.region_names:
        return "clinical measures"
    parts = ["IBSI's conventions" if profile.ibsi else "pyradiomics' conventions"]
    if profile.regions != (NODULE,):
        parts.append(", ".join(profile.regions) + " (in lung)" * profile.shell_in_lung)
    if profile.normalize:
        parts.append("normalised")
    if profile.spacing:
        sizes = " x ".join(f"{size:g}" if size else "own" for size in profile.spacing[::-1])
        parts.append(f"{sizes} mm by {str(profile.interpolator).removeprefix('sitk')}")
    else:
        parts.append("the scan's own spacing")
    if profile.resegment_range or profile.resegment_sigma:
        parts.append("re-segmented")
    by_binning: dict[str, list[str]] = {}
    for image, _ in profile.image_features:
        by_binning.setdefault(_binning(image), []).append(image.filter)
    parts += [f"{', '.join(filters)} in {binning}" for binning, filters in by_binning.items()]
    return "; ".join(parts + ["clinical measures"] * bool(profile.clinical_features))


def _binning(image: ImageType) -> str:
    bins = f"{image.bin_count} bins" if image.bin_count else f"bins of {image.bin_width:g}"
    return bins + ", in 2-D" * image.force_2d + ", by direction" * bool(image.angles)
