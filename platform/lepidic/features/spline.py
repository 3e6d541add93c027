"""The cubic B-spline through an image's voxels, mirrored past its edges.

Each sum runs in the order that ITK's does. pyradiomics truncates a resampled value, so where the
spline passes through a whole number the last bit decides between two grey values.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

POLE = math.sqrt(3) - 2
HORIZON = 18  # voxels over which the pole's powers fall to 1e-10
SLAB_VOXELS = 2**15  # as floats, these stay in the processor's cache


def mirrored(indices: NDArray[np.int64], length: int) -> NDArray[np.int64]:
    """Folded about the first and the last voxel."""
    period = max(2 * length - 2, 1)
    return np.minimum(indices % period, -indices % period)


def matrix(positions: Floats, length: int) -> Floats:
    """Takes a line of voxels to its spline's values at `positions`."""
    indices, weights = _taps(positions, length)
    return np.einsum("kp,kpn->pn", weights, _coefficient_matrix(length)[indices])


def along_axes(block: NDArray[Any], matrices: list[Floats]) -> Floats:
    """Apply a matrix along each axis."""
    through, down, along = matrices
    across = np.ascontiguousarray(along.T)
    planes = np.empty((len(block), len(down), len(along)))
    step = max(SLAB_VOXELS // block[0].size, 1)
    for start in range(0, len(block), step):
        slab = block[start : start + step].astype(np.float64, order="C")
        np.matmul(down @ slab, across, out=planes[start : start + step])
    return (through @ planes.reshape(len(planes), -1)).reshape(-1, *planes.shape[1:])


def at_points(block: NDArray[Any], points: Floats) -> Floats:
    """The values at these continuous indices (a row for each axis), to ITK's last bit."""
    coefficients, taps = block, {}
    for axis in (2, 1, 0):
        indices, weights = _taps(points[axis], block.shape[axis])
        used = slice(indices.min(), indices.max() + 1)
        lines = _coefficients(np.moveaxis(coefficients, axis, 0))[used]
        coefficients = np.moveaxis(lines, 0, axis)
        taps[axis] = list(zip(indices - used.start, weights, strict=True))
    values = np.zeros(points.shape[1])
    for z, through in taps[0]:
        for y, down in taps[1]:
            for x, along in taps[2]:
                values += along * down * through * coefficients[z, y, x]
    return values


def _taps(positions: Floats, length: int) -> tuple[NDArray[np.int64], Floats]:
    """The four coefficients around each position, and their weights."""
    below = np.floor(positions.astype(np.float32)).astype(np.int64)
    past = positions - below
    last = 1 / 6 * past * past * past
    first = 1 / 6 + 0.5 * past * (past - 1) - last
    third = past + first - 2 * last
    weights = np.array([first, 1 - first - third - last, third, last])
    return mirrored(below + np.arange(-1, 3)[:, None], length), weights


@lru_cache(maxsize=256)
def _coefficient_matrix(length: int) -> Floats:
    return _coefficients(np.eye(length))


def _coefficients(values: NDArray[Any]) -> Floats:
    """Along the first axis, by Unser's recursion: forwards, then backwards."""
    length, lines = len(values), np.array(values, np.float64, order="C")
    if length == 1:
        return lines
    lines *= (1 - POLE) * (1 - 1 / POLE)
    lines[0] = _start(lines)
    for n in range(1, length):
        lines[n] += POLE * lines[n - 1]
    lines[-1] = POLE / (POLE * POLE - 1) * (POLE * lines[-2] + lines[-1])
    for n in range(length - 2, -1, -1):
        lines[n] = POLE * (lines[n + 1] - lines[n])
    return lines


def _start(lines: Floats) -> Floats:
    """What the forward recursion has gathered from the mirror image by the first voxel."""
    total, power = lines[0].copy(), POLE
    if len(lines) > HORIZON:
        for line in lines[1:HORIZON]:
            total += power * line
            power *= POLE
        return total
    returning = POLE ** (len(lines) - 1)
    total += returning * lines[-1]
    returning *= returning * (1 / POLE)
    for line in lines[1:-1]:
        total += (power + returning) * line
        power *= POLE
        returning *= 1 / POLE
    return total / (1 - power * power)
