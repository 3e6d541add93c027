"""The grey-value families of features, for a stack of images of one region."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lepidic.features import firstorder, glcm, gldm, glrlm, glszm, ngtdm
from lepidic.features.binning import Binned, bin_images
from lepidic.features.grouping import NAMES, Group, group_features
from lepidic.features.lattice import Joins, Lattice, Steps, axial_directions, directions
from lepidic.features.matrices import Table
from lepidic.features.neighbours import Neighbours, sweep
from lepidic.features.texture import Texture
from lepidic.imaging import Grid, Mask

NORMS = {"manhattan": 1, "euclidean": 2, "infinity": np.inf}
LEAST_WEIGHT = 1e-290  # of the greatest; a direction with less is left out
STACK_VALUES = 2**18  # images go a few at a time, so that their copies stay in cache

NO_NEIGHBOURS = "no two voxels of the region are neighbours at the profile's distances"
NO_LINE = "no two voxels of the region lie on one row, column or diagonal"
NO_PAIR = "no two voxels of the region are a pair at this angle and offset"
NO_WEIGHT = "the voxels are so far apart that weightingNorm gives every pair a weight of 0"
EQUAL_SHARES = "every grey level has an equal share of the pairs, so its formula divides by zero"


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
    values = np.empty((len(images), len(features)))
    if not values.size:
        return values, {}
    plan, size = group_features(features), max(STACK_VALUES // mask.voxels, 1)
    lattice = Lattice.around(mask.array, max(plan.reach, *texture.distances))
    for start in range(0, len(images), size):
        binned = bin_images(images[start : start + size], lattice, texture, ibsi, floor)
        stack = _Stack(binned, mask.grid, texture, ibsi)
        parts = [part for group in plan.groups for part in stack.parts(group)]
        tables = np.concatenate([part.table for part in parts], axis=1)
        values[start : start + size] = tables.take(plan.columns, axis=1)

    reasons = {}
    if len(gaps := np.isnan(values).ravel().nonzero()[0]):
        # A part is undefined for want of voxels in the right places, so in every stack alike.
        by_column = [part.reason for part in parts for _ in range(part.table.shape[1])]
        for gap in gaps.tolist():
            image, feature = divmod(gap, len(features))
            if reason := by_column[plan.columns[feature]]:
                reasons[image, feature] = reason
            elif features[feature].endswith("HaralickCorrelation"):
                reasons[image, feature] = EQUAL_SHARES
    return values, reasons


class _Part(NamedTuple):
    table: Table
    reason: str | None = None
    """Why all of the table is undefined, if it is."""


@dataclass(eq=False)
class _Stack:
    """Some images of a region. What several families need is computed once, and on demand."""

    binned: Binned
    grid: Grid
    texture: Texture
    ibsi: bool

    def parts(self, group: Group) -> list[_Part]:
        if group.bearings:
            return self._by_bearing(group)
        match group.family:
            case "firstorder":
                shift, volume = self.texture.voxel_array_shift, self.grid.voxel_volume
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
    def adjacent(self) -> Joins:
        return self._joins((1,))

    @cached_property
    def near(self) -> Joins:
        distances = self.texture.distances
        return self.adjacent if distances == (1,) else self._joins(distances)

    @cached_property
    def neighbours(self) -> Neighbours:
        return sweep(self.binned, self.near.steps, self.texture.gldm_a)

    def _joins(self, distances: tuple[int, ...], at_any_range: bool = False) -> Joins:
        uncrossed = self.texture.force_2d_dimension if self.texture.force_2d else None
        return self.binned.lattice.joining(directions(distances, uncrossed), at_any_range)

    def _over_directions(self, group: Group) -> _Part:
        """The mean of the directions' features, or the features of their weighted sum."""
        of_pairs = group.family == "glcm"
        joins = self.near if of_pairs else self._joins((1,), at_any_range=True)
        steps, weights = joins.steps, None
        if not len(steps):
            return self._undefined(group, NO_NEIGHBOURS if of_pairs else NO_LINE)
        if (norm := self.texture.weighting_norm) == "no_weighting":
            weights = np.ones(len(steps))
        elif norm:
            lengths = np.linalg.norm(joins.offsets * self.grid.spacing, NORMS[norm], axis=1)
            weights = np.exp(-(lengths**2)) if of_pairs else lengths
            if not weights.any():
                return self._undefined(group, NO_WEIGHT)
            if of_pairs:  # its features need only shares, and a tiny weight's square would vanish
                weights = weights / weights.max()
            steps, weights = steps[weights > LEAST_WEIGHT], weights[weights > LEAST_WEIGHT]
        table = self._directional(group, steps, weights)
        return _Part(table.sum(axis=1) / table.shape[1])

    def _by_bearing(self, group: Group) -> list[_Part]:
        joins = self.binned.lattice.joining(axial_directions(self.grid, group.bearings))
        parts = [self._undefined(group, NO_PAIR)] * len(group.bearings)
        if len(joins.steps):
            table = self._directional(group, joins.steps, None)
            for direction, bearing in enumerate(joins.kept):
                parts[bearing] = _Part(table[:, direction])
        return parts

    def _directional(
        self, group: Group, steps: Steps, weights: NDArray[np.float64] | None
    ) -> Table:
        if group.family == "glcm":
            return glcm.features(self.binned, steps, weights, group.with_mcc)
        return glrlm.features(self.binned, steps, weights)

    def _undefined(self, group: Group, reason: str) -> _Part:
        return _Part(np.full((len(self.binned.tops), len(NAMES[group.family])), np.nan), reason)
