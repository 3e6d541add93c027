"""The grey-value families of features, for a stack of images of one region."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepidic.features import firstorder, glcm, gldm, glrlm, glszm, ngtdm
from lepidic.features.binning import Binned, bin_images
from lepidic.features.lattice import Directions, Joins, Lattice, axial_directions, directions
from lepidic.features.neighbours import Neighbours, sweep
from lepidic.features.texture import Texture
from lepidic.imaging import Mask

NAMES = {
    "firstorder": firstorder.NAMES,
    "glcm": glcm.NAMES,
    "glrlm": glrlm.NAMES,
    "glszm": glszm.NAMES,
    "gldm": gldm.NAMES,
    "ngtdm": ngtdm.NAMES,
}
FEATURE = re.compile(r"([a-z]+)(?:-angle(\d+)-offset(\d+))?_(\w+)")
NORMS = {"manhattan": 1, "euclidean": 2, "infinity": np.inf}

NO_NEIGHBOURS = "no two voxels of the region are neighbours at the profile's distances"
NO_LINE = "no two voxels of the region lie on one row, column or diagonal"
NO_PAIR = "no two voxels of the region are a pair at this angle and offset"
NO_WEIGHT = "the voxels are so far apart that weightingNorm gives every pair a weight of 0"
EQUAL_SHARES = "every grey level has an equal share of the pairs, so its formula divides by zero"

Table = NDArray[np.float64]
"""Features by image."""
Bearing = tuple[int, int]
"""An angle and an offset."""


def describe(
    images: Sequence[NDArray[Any]],
    mask: Mask,
    features: tuple[str, ...],
    texture: Texture,
    ibsi: bool = False,
    floor: float | None = None,
) -> tuple[NDArray[np.float64], dict[tuple[int, int], str]]:
    """values[image, feature], and the reason for each that is undefined (NaN).

    An image is its finite values under the mask, in array order and in its own type. With `ibsi`,
    bins of a fixed width start at `floor`, or else at the image's minimum.
    """
    if not (len(images) and features):
        return np.empty((len(images), len(features))), {}
    plan = _plan(features)
    stack = _Stack(images, mask, texture, ibsi, floor, plan.reach)
    parts = [part for group in plan.groups for part in stack.parts(group)]
    values = np.concatenate([part.table for part in parts], axis=1).take(plan.columns, axis=1)

    reasons = {}
    if np.isnan(values).any():
        by_column = [part.reason for part in parts for _ in range(part.table.shape[1])]
        for image, feature in np.argwhere(np.isnan(values)).tolist():
            if reason := by_column[plan.columns[feature]]:
                reasons[image, feature] = reason
            elif features[feature].endswith("HaralickCorrelation"):
                reasons[image, feature] = EQUAL_SHARES
    return values, reasons


class _Group(NamedTuple):
    """What is computed in one go: a family over all directions, or at each of some bearings."""

    family: str
    bearings: tuple[Bearing, ...]
    with_mcc: bool


class _Plan(NamedTuple):
    groups: list[_Group]
    columns: NDArray[np.intp]
    """Where each feature is, among the tables of the groups side by side."""
    reach: int
    """The longest offset."""


class _Part(NamedTuple):
    table: Table
    reason: str | None = None
    """Why all of the table is undefined, if it is."""


@lru_cache
def _plan(features: tuple[str, ...]) -> _Plan:
    wanted = [_parse(feature) for feature in features]
    groups: list[_Group] = []
    computed: list[tuple[str, Bearing | None, str]] = []
    for family, names in NAMES.items():
        for directed in (False, True):
            asked = [(to, name) for of, to, name in wanted if of == family and bool(to) == directed]
            if asked:
                bearings = tuple(dict.fromkeys(to for to, _ in asked if to))
                groups.append(_Group(family, bearings, any(name == "MCC" for _, name in asked)))
                computed += [(family, to, name) for to in bearings or [None] for name in names]
    column_of = {feature: column for column, feature in enumerate(computed)}
    reach = max((to[1] for _, to, _ in wanted if to), default=1)
    return _Plan(groups, np.array([column_of[feature] for feature in wanted]), reach)


def _parse(feature: str) -> tuple[str, Bearing | None, str]:
    if not (match := FEATURE.fullmatch(feature)):
        raise ValueError(f"expected a name such as glcm_Contrast, got {feature}")
    family, angle, offset, name = match.groups()
    return family, (int(angle), int(offset)) if angle else None, name


@dataclass(eq=False)
class _Stack:
    """The images of one call. What several families need is computed once, and on demand."""

    images: Sequence[NDArray[Any]]
    mask: Mask
    texture: Texture
    ibsi: bool
    floor: float | None
    reach: int

    def parts(self, group: _Group) -> list[_Part]:
        if group.bearings:
            return self._by_bearing(group)
        match group.family:
            case "firstorder":
                shift, volume = self.texture.voxel_array_shift, self.mask.grid.voxel_volume
                return [_Part(firstorder.features(self.binned, shift, volume, self.ibsi))]
            case "glszm":
                return [_Part(glszm.features(self.binned, self.adjacent))]
            case "gldm":
                return [_Part(gldm.features(self.binned, self.neighbours))]
            case "ngtdm" if self.ibsi and not len(self.near.steps):
                return [self._undefined(group, NO_NEIGHBOURS)]
            case "ngtdm":
                return [_Part(ngtdm.features(self.binned, self.neighbours, self.ibsi))]
            case _:
                return [self._over_directions(group)]

    @cached_property
    def lattice(self) -> Lattice:
        return Lattice.around(self.mask.array, max(self.reach, *self.texture.distances))

    @cached_property
    def binned(self) -> Binned:
        return bin_images(self.images, self.lattice, self.texture, self.ibsi, self.floor)

    @cached_property
    def adjacent(self) -> Joins:
        return self.lattice.joining(self._directions((1,)))

    @cached_property
    def near(self) -> Joins:
        distances = self.texture.distances
        return (
            self.adjacent
            if distances == (1,)
            else self.lattice.joining(self._directions(distances))
        )

    @cached_property
    def neighbours(self) -> Neighbours:
        return sweep(self.binned, self.near.steps, self.texture.gldm_a)

    def _directions(self, distances: tuple[int, ...]) -> Directions:
        texture = self.texture
        return directions(distances, texture.force_2d_dimension if texture.force_2d else None)

    def _over_directions(self, group: _Group) -> _Part:
        """The mean of the directions' features, or the features of their weighted sum."""
        of_pairs = group.family == "glcm"
        joins = self.near if of_pairs else self.lattice.joining(self._directions((1,)), True)
        steps, weights = joins.steps, None
        if not len(steps):
            return self._undefined(group, NO_NEIGHBOURS if of_pairs else NO_LINE)
        if (norm := self.texture.weighting_norm) == "no_weighting":
            weights = np.ones(len(steps))
        elif norm:
            lengths = np.linalg.norm(joins.offsets * self.mask.grid.spacing, NORMS[norm], axis=1)
            weights = np.exp(-(lengths**2)) if of_pairs else lengths
            if not weights.any():
                return self._undefined(group, NO_WEIGHT)
            if of_pairs:
                weights = weights / weights.max()  # or their squares would vanish
        table = self._directional(group, steps, weights)
        return _Part(np.add.reduce(table, axis=1) / table.shape[1])

    def _by_bearing(self, group: _Group) -> list[_Part]:
        joins = self.lattice.joining(axial_directions(self.mask.grid, group.bearings))
        parts = [self._undefined(group, NO_PAIR)] * len(group.bearings)
        if len(joins.steps):
            table = self._directional(group, joins.steps, None)
            for direction, bearing in enumerate(joins.kept):
                parts[bearing] = _Part(table[:, direction])
        return parts

    def _directional(self, group: _Group, steps: Any, weights: Table | None) -> Table:
        if group.family == "glcm":
            return glcm.features(self.binned, steps, weights, group.with_mcc)
        return glrlm.features(self.binned, steps, weights)

    def _undefined(self, group: _Group, reason: str) -> _Part:
        return _Part(np.full((len(self.images), len(NAMES[group.family])), np.nan), reason)
