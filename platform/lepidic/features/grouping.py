"""From the names of grey-value features to the tables that must be computed for them."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepidic.features import firstorder, glcm, gldm, glrlm, glszm, ngtdm

NAMES = {
    "firstorder": firstorder.NAMES,
    "glcm": glcm.NAMES,
    "glrlm": glrlm.NAMES,
    "glszm": glszm.NAMES,
    "gldm": gldm.NAMES,
    "ngtdm": ngtdm.NAMES,
}
"""The columns of each family's table."""
FEATURE = re.compile(r"([a-z]+)(?:-angle(\d+)-offset(\d+))?_(\w+)")

Bearing = tuple[int, int]
"""An angle and an offset."""


class Group(NamedTuple):
    """What is computed in one go: a family over all directions, or at each of some bearings."""

    family: str
    bearings: tuple[Bearing, ...]
    with_mcc: bool


class Grouping(NamedTuple):
    groups: list[Group]
    columns: NDArray[np.intp]
    """Where each feature is, among the tables of the groups side by side."""
    reach: int
    """The longest offset."""


@lru_cache
def group_features(features: tuple[str, ...]) -> Grouping:
    wanted = [_parse(feature) for feature in features]
    groups: list[Group] = []
    computed: list[tuple[str, Bearing | None, str]] = []
    for family, names in NAMES.items():
        for directed in (False, True):
            asked = [(to, name) for of, to, name in wanted if of == family and bool(to) == directed]
            if asked:
                bearings = tuple(dict.fromkeys(to for to, _ in asked if to))
                groups.append(Group(family, bearings, any(name == "MCC" for _, name in asked)))
                computed += [(family, to, name) for to in bearings or [None] for name in names]
    column_of = {feature: column for column, feature in enumerate(computed)}
    reach = max((to[1] for _, to, _ in wanted if to), default=1)
    return Grouping(groups, np.array([column_of[feature] for feature in wanted]), reach)


def _parse(feature: str) -> tuple[str, Bearing | None, str]:
    if not (match := FEATURE.fullmatch(feature)):
        raise ValueError(f"expected a name such as glcm_Contrast, got {feature}")
    family, angle, offset, name = match.groups()
    return family, (int(angle), int(offset)) if angle else None, name
