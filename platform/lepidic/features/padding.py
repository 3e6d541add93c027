"""Find what a scanner wrote outside its reconstruction circle, from the voxels alone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lepidic.features.morphology import Voxels

AIR_HU = -1000
NO_TISSUE_HU = -1500  # noise in air stays above this; -2000, -2048 and -3024 are common fills
MIN_FILL_PIXELS = 16  # where a scanner clips at -1024 HU, a few pixels of air are equal by chance
FORWARD, BACKWARD = slice(None), slice(None, None, -1)


def impossible(values: NDArray[Any]) -> Voxels:
    """Values that no scan measures. Resampling programs also fill with NaN."""
    return ~(values > NO_TISSUE_HU)


def flat_corners(stack: NDArray[Any]) -> Voxels:
    """A constant fill that looks like air, in a block of axial sections.

    From a pixel outside a circle, the whole rectangle to one of the section's corners is outside
    it too. So a fill is a staircase of one value that starts in a corner, and clipped air in the
    lung is not.
    """
    found = np.zeros(stack.shape, bool)
    corners = stack[:, :: max(stack.shape[1] - 1, 1), :: max(stack.shape[2] - 1, 1)]
    if corners.min() > AIR_HU:
        return found
    for rows in (FORWARD, BACKWARD):
        for columns in (FORWARD, BACKWARD):
            turned, marks = stack[:, rows, columns], found[:, rows, columns]
            for index in np.flatnonzero(turned[:, 0, 0] <= AIR_HU):
                _mark_staircase(turned[index], marks[index])
    return found


def _mark_staircase(section: NDArray[Any], marks: Voxels) -> None:
    same = section == section[0, 0]
    if np.count_nonzero(same[0]) * np.count_nonzero(same[:, 0]) < MIN_FILL_PIXELS:
        return
    widths = np.minimum.accumulate(np.where(same.all(axis=1), same.shape[1], same.argmin(axis=1)))
    if widths.sum() >= MIN_FILL_PIXELS:
        marks |= np.arange(same.shape[1]) < widths[:, None]
