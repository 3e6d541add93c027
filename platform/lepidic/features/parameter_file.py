"""Read a pyradiomics parameter file. What we cannot honour is refused by name, never ignored."""

import difflib
import json
import reprlib
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from lepidic.documents import read_document
from lepidic.errors import InputError
from lepidic.features.names import FAMILIES, ON_REQUEST

SPELLING = {
    "label": "label",
    "bin_width": "binWidth",
    "bin_count": "binCount",
    "voxel_array_shift": "voxelArrayShift",
    "distances": "distances",
}
"""pyradiomics' name for each field of a profile."""

FIXED: dict[str, tuple[Any, ...]] = {
    "force2D": (False,),
    "gldm_a": (0,),
    "label_channel": (0,),
    "minimumROIDimensions": (2, 1),
    "minimumROISize": (None,),
    "normalize": (False,),
    "resampledPixelSpacing": (None,),
    "resegmentRange": (None,),
    "symmetricalGLCM": (True,),
    "weightingNorm": (None,),
}
"""Settings that the engine has only at these values."""

WITHOUT_EFFECT = {
    # We report no diagnostics, and place every mask by its patient coordinates.
    *("additionalInfo", "correctMask", "geometryTolerance"),
    # These tune steps that FIXED keeps switched off.
    *("force2Ddimension", "interpolator", "normalizeScale", "removeOutliers"),
    *("resegmentMode", "resegmentShape"),
    # These tune filters.
    *("gradientUseSpacing", "level", "padDistance", "preCrop", "sigma", "start_level", "wavelet"),
    *("lbp2DMethod", "lbp2DRadius", "lbp2DSamples"),
    *("lbp3DIcosphereRadius", "lbp3DIcosphereSubdivision", "lbp3DLevels"),
}

SETTINGS = (*SPELLING.values(), *FIXED, *sorted(WITHOUT_EFFECT))
SECTIONS = ("setting", "imageType", "featureClass", "voxelSetting")
VOXEL_SETTINGS = ("initValue", "kernelRadius", "maskedKernel", "voxelBatch")  # for feature maps
FILTERS = (
    *("Exponential", "Gradient", "LBP2D", "LBP3D", "LoG", "Logarithm"),
    *("Square", "SquareRoot", "Wavelet"),
)


def read(path: Path) -> dict[str, Any]:
    """The fields of the profile that the file describes."""
    document = read_document(path)
    if not document:
        raise InputError("it is empty. Give it a setting, imageType or featureClass section")
    sections = _entries(document, "the file", SECTIONS)
    _entries(sections.get("voxelSetting"), "voxelSetting", VOXEL_SETTINGS)
    image_types = _entries(sections.get("imageType"), "imageType", ["Original"], lacking=FILTERS)
    # An image type's own settings win, but for the label, which is the whole extraction's.
    overridable = [name for name in SETTINGS if name != "label"]
    settings = _entries(sections.get("setting"), "setting", SETTINGS)
    settings |= _entries(image_types.get("Original"), "Original", overridable)
    for name, value in settings.items():
        if name in FIXED and value not in FIXED[name]:
            raise InputError(
                f"the built-in engine does not support {name}: {reprlib.repr(value)}. "
                f"Remove it, or set it to {json.dumps(FIXED[name][0])}"
            )
    fields = {field: settings[name] for field, name in SPELLING.items() if name in settings}
    return fields | {"features": _features(sections.get("featureClass"))}


def _features(section: Any) -> list[str]:
    families = _entries(section, "featureClass", FAMILIES, lacking=["shape2D"])
    features = []
    # pyradiomics gives shape first, and the rest in the file's order.
    for family in sorted(families or FAMILIES, key=lambda family: family != "shape"):
        names = families.get(family)
        if not isinstance(names, list | None):
            raise InputError(
                f"{family} is {reprlib.repr(names)}. Give a list of its features, "
                f"such as [{FAMILIES[family][0]}], or nothing for all of them"
            )
        _check_names(names or (), family, FAMILIES[family] + ON_REQUEST.get(family, ()))
        features += [f"{family}_{name}" for name in names or FAMILIES[family]]
    return features


def _entries(
    section: Any, where: str, known: Collection[str], lacking: Collection[str] = ()
) -> dict[str, Any]:
    if not isinstance(section, dict | None):
        raise InputError(
            f"{where} holds {reprlib.repr(section)}. Write its entries as `name: value`, one a line"
        )
    _check_names(section or (), where, known, lacking)
    return dict(section or {})


def _check_names(
    names: Iterable[Any], where: str, known: Collection[str], lacking: Collection[str] = ()
) -> None:
    for name in names:
        text = name if isinstance(name, str) else reprlib.repr(name)
        if text in lacking:
            raise InputError(f"the built-in engine does not support {where} {text}. Remove it")
        if text in known:
            continue
        by_lower_case = {option.lower(): option for option in (*known, *lacking)}
        if text in SETTINGS and where != "setting":
            remedy = "Indent it under `setting:`"
        elif close := difflib.get_close_matches(text.lower(), by_lower_case, n=1, cutoff=0.75):
            remedy = f"Did you mean {by_lower_case[close[0]]}?"
        else:
            remedy = f"Remove it, or use one of: {', '.join(known)}"
        raise InputError(f"{reprlib.repr(text)} is not known in {where}. {remedy}")
