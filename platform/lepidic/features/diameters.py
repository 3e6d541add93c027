"""The longest distances between vertices of a region's mesh, found from its voxels.

A vertex lies half a step from a voxel's centre, along an axis. So the furthest vertices of two
voxels are as far apart as their centres, with a whole step added along the axis where it adds most.
"""

import math

import numpy as np
from numpy.typing import NDArray

from lepidic.features.kernels import helper, kernel

NAMES = (
    *(f"Maximum2DDiameter{planes}" for planes in ("Slice", "Column", "Row")),
    "Maximum3DDiameter",
)
"""pyradiomics names each stack of planes across an array axis, in their order."""


def diameters(bordered: NDArray[np.bool_], spacing: NDArray[np.float64]) -> dict[str, float]:
    """Of a region that has an empty border."""
    return dict(zip(NAMES, _diameters(bordered, spacing), strict=True))


@helper
def _line_ends(inside: NDArray[np.bool_], i: int, j: int) -> tuple[int, int]:
    """The first and last voxel of a line. In an empty one, the first comes after the last."""
    first, last = 0, inside.shape[2] - 1
    while first <= last and not inside[i, j, first]:
        first += 1
    while first < last and not inside[i, j, last]:
        last -= 1
    return first, last


@helper
def _gain(gap: float, step: float) -> float:
    """What one more step adds to the square of a gap."""
    return step * (2 * gap + step)


@helper
def _count_ends(inside: NDArray[np.bool_], ends: NDArray[np.uint8]) -> None:
    for i in range(inside.shape[0]):
        for j in range(inside.shape[1]):
            first, last = _line_ends(inside, i, j)
            if first <= last:
                ends[i, j, first] += 1
                ends[i, j, last] += first < last


@helper
def _widest_in_planes(planes: NDArray[np.bool_], down: float, along: float, steps: float) -> float:
    """Compares lines, not voxels. `steps` is 1 for voxels, and 0 where `planes` marks vertices."""
    lines = np.empty((planes.shape[1], 3))
    widest = 0.0
    for plane in range(len(planes)):
        count = 0
        for line in range(planes.shape[1]):
            first, last = _line_ends(planes, plane, line)
            if first > last:
                continue
            y, left, right = line * down, first * along, last * along
            lines[count, 0], lines[count, 1], lines[count, 2] = y, left, right
            count += 1
            for other in range(count):
                dy, dx = y - lines[other, 0], max(right - lines[other, 1], lines[other, 2] - left)
                square = dy * dy + dx * dx + steps * max(_gain(dy, down), _gain(dx, along))
                widest = max(widest, square)
    return math.sqrt(widest)


@helper
def _widest(centres: NDArray[np.float64], count: int, spacing: NDArray[np.float64]) -> float:
    """Tries every pair. Positive floats sort as their bits do, and only a maximum of whole
    numbers runs in SIMD lanes."""
    z, y, x = centres[0], centres[1], centres[2]
    through, down, along = spacing[0], spacing[1], spacing[2]
    widest = 0
    for i in range(count):
        for j in range(i + 1):
            dz, dy, dx = abs(z[i] - z[j]), abs(y[i] - y[j]), abs(x[i] - x[j])
            gain = max(_gain(dz, through), _gain(dy, down), _gain(dx, along))
            square = np.float64(dz * dz + dy * dy + dx * dx + gain)
            widest = max(widest, int(square.view(np.int64)))
    return math.sqrt(np.int64(widest).view(np.float64))


@helper
def _widest_in_stack(planes: NDArray[np.bool_], down: float, along: float) -> float:
    """Midway between two planes of voxels, there is a vertex wherever they differ."""
    between = np.empty((len(planes) - 1, planes.shape[1], planes.shape[2]), np.bool_)
    for i in range(len(between)):
        for j in range(planes.shape[1]):
            for k in range(planes.shape[2]):
                between[i, j, k] = planes[i, j, k] != planes[i + 1, j, k]
    return max(
        _widest_in_planes(planes, down, along, 1), _widest_in_planes(between, down, along, 0)
    )


@kernel("boolean[:, :, ::1], float64[::1]")
def _diameters(inside: NDArray[np.bool_], spacing: NDArray[np.float64]) -> tuple[float, ...]:
    """Only a voxel that ends its line along all three axes can be a corner of the convex hull."""
    ends, found = np.zeros(inside.shape, np.uint8), np.empty(3)
    for axis, order in enumerate(((0, 1, 2), (1, 0, 2), (2, 0, 1))):
        found[axis] = _widest_in_stack(
            inside.transpose(order), spacing[order[1]], spacing[order[2]]
        )
    for order in ((0, 1, 2), (0, 2, 1), (1, 2, 0)):
        _count_ends(inside.transpose(order), ends.transpose(order))
    corners, count = np.empty((3, 2 * inside.shape[0] * inside.shape[1])), 0
    for z in range(inside.shape[0]):
        for y in range(inside.shape[1]):
            for x in range(inside.shape[2]):
                if ends[z, y, x] == 3:
                    corners[0, count], corners[1, count] = z * spacing[0], y * spacing[1]
                    corners[2, count] = x * spacing[2]
                    count += 1
    return found[0], found[1], found[2], _widest(corners, count, spacing)
