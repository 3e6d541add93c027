"""From a pyradiomics parameter file to a profile's fields. No name in it is ignored in silence."""

import difflib
import logging
import reprlib
from collections.abc import Collection, Iterable
from functools import cache
from typing import Any

from pydantic import ValidationError

from lepidic.errors import InputError
from lepidic.features.image_types import FILTERS, ImageType
from lepidic.features.names import FAMILIES, KNOWN_FEATURES, OUR_FAMILIES
from lepidic.features.preparation import Preparation

SECTIONS = ("setting", "imageType", "featureClass", "voxelSetting")
VOXEL_SETTINGS = ("initValue", "kernelRadius", "maskedKernel", "voxelBatch")  # for feature maps

OF_AN_IMAGE = tuple(str(f.alias) for name, f in ImageType.model_fields.items() if name != "filter")
OF_THE_PROFILE = (
    *(str(field.alias) for field in Preparation.model_fields.values()),
    *("label", "regions", "shellInLung", "solidThreshold"),
)
# We report no diagnostics, place every mask by its patient coordinates, and take one channel.
WITHOUT_EFFECT = ("additionalInfo", "correctMask", "geometryTolerance", "label_channel")
SETTINGS = (*OF_AN_IMAGE, *OF_THE_PROFILE, *WITHOUT_EFFECT)
HOMES = {"setting": SETTINGS, "imageType": FILTERS, "featureClass": FAMILIES}

_warn_once = cache(logging.getLogger(__name__).warning)
_name = reprlib.Repr()
_name.maxstring = 60


def fields(document: Any) -> dict[str, Any]:
    if not document:
        raise InputError("it is empty. Give it a setting, imageType or featureClass section")
    sections = _entries(document, "the file", SECTIONS)
    _entries(sections.get("voxelSetting"), "voxelSetting", VOXEL_SETTINGS)
    settings = _entries(sections.get("setting"), "setting", SETTINGS)
    if channel := settings.get("label_channel"):
        raise InputError(
            f"label_channel is {reprlib.repr(channel)}, and masks with several channels are not "
            "supported. Save that channel as a mask of its own, and remove the setting"
        )
    shared = ImageType(**_given(settings, OF_AN_IMAGE))
    image_types = _entries(sections.get("imageType"), "imageType", FILTERS) or {"Original": {}}
    images = [
        _given(settings | _entries(own, name, OF_AN_IMAGE), OF_AN_IMAGE) | {"filter": name}
        for name, own in image_types.items()
    ]
    if any(image["filter"] == "LoG" and not image.get("sigma") for image in images):
        _warn_once("LoG gives no image without a sigma. Add one, such as `LoG: {sigma: [1.0]}`.")
    features = _features(sections.get("featureClass"), shared.force_2d)
    has_2d_shape = any(name.startswith("shape2D_") for name in features)
    return _given(settings, OF_THE_PROFILE) | {
        "images": images,
        "features": features,
        "shape_2d_axis": shared.force_2d_dimension if has_2d_shape else 0,
    }


def explain(error: ValidationError) -> str:
    fault = error.errors()[0]
    rule = fault["msg"].removeprefix("Value error, ")
    if not (setting := next((part for part in fault["loc"] if part in SETTINGS), None)):
        return rule
    if fault["input"] == "None":
        return f"{setting} is the word None. Leave it blank, or write null"
    rule = rule.replace("valid tuple", "list").replace("Tuple", "The list")
    rule = rule[0].lower() + rule[1:].replace(" after validation", "")
    return f"{setting} is {reprlib.repr(fault['input'])}: {rule}. Correct it"


def _given(settings: dict[str, Any], names: Collection[str]) -> dict[str, Any]:
    """A setting that is left blank has its default, but a blank interpolator stops resampling."""
    return {
        name: value
        for name, value in settings.items()
        if name in names and (value is not None or name == "interpolator")
    }


def _features(section: Any, force_2d: bool) -> list[str]:
    families = _entries(section, "featureClass", FAMILIES) or dict.fromkeys(
        family for family in FAMILIES if family not in OUR_FAMILIES
    )
    features = []
    for family, names in families.items():
        if not isinstance(names, list | None):
            raise InputError(
                f"{family} is {reprlib.repr(names)}. Give a list of its features, "
                f"such as [{FAMILIES[family][0]}], or nothing for all of them"
            )
        prefix = f"{family}_"
        known = sorted(f.removeprefix(prefix) for f in KNOWN_FEATURES if f.startswith(prefix))
        _check_names(names or (), family, known)
        if force_2d or family != "shape2D":  # as in pyradiomics
            features += [prefix + name for name in names or FAMILIES[family]]
        elif section:
            _warn_once("shape2D gives no feature without `force2D: true` under `setting`.")
    return features


def _entries(section: Any, where: str, known: Collection[str]) -> dict[str, Any]:
    if not isinstance(section, dict | None):
        raise InputError(
            f"{where} holds {reprlib.repr(section)}. Write its entries as `name: value`, one a line"
        )
    _check_names(section or (), where, known)
    return dict(section or {})


def _check_names(names: Iterable[Any], where: str, known: Collection[str]) -> None:
    for name in names:
        text = name if isinstance(name, str) else reprlib.repr(name)
        if text in known:
            continue
        by_lower_case = {option.lower(): option for option in known}
        if home := next((section for section, held in HOMES.items() if text in held), None):
            remedy = f"Indent it under `{home}:`"
        elif close := difflib.get_close_matches(text.lower(), by_lower_case, n=1, cutoff=0.75):
            remedy = f"Did you mean {by_lower_case[close[0]]}?"
        else:
            remedy = f"Remove it, or use one of: {', '.join(known)}"
        raise InputError(f"{_name.repr(text)} is not known in {where}. {remedy}")
