"""Resampling in the `ibsi` convention: grids share a centre, and the image's edges mirror."""

import itertools

import numpy as np
from numpy.typing import NDArray

from lepidic.features import spline
from lepidic.features.preparation import Preparation
from lepidic.features.region import check_size, read_block
from lepidic.features.spline import Floats
from lepidic.imaging import Grid, Mask, Volume, VoxelSource
from lepidic.imaging.grid import AXIAL

SPLINE_MARGIN = 16  # voxels; one further off would move a value by a billionth of its contrast
# Halves round alike, and a length holds as many voxels, however a file has rounded its geometry.
NUDGE = 1e-5
LENGTH_DECIMALS = 3


def standard_order(grid: Grid) -> list[int]:
    """The array axes that lie nearest to the patient's z, y and x."""
    nearness = np.abs(np.array(AXIAL) @ np.transpose(grid.axes)).tolist()
    return list(
        max(
            itertools.permutations(range(3)),
            key=lambda order: sum(row[axis] for row, axis in zip(nearness, order, strict=True)),
        )
    )


def new_spacing(grid: Grid, settings: Preparation) -> Floats:
    """Along the patient's z, y and x."""
    own, wanted = np.take(grid.spacing, standard_order(grid)), np.array(settings.spacing or 0)
    return np.where(wanted > 0, wanted, own)


def resample(
    source: VoxelSource, mask: Mask, settings: Preparation, margin: NDArray[np.int64]
) -> tuple[Volume, Mask | None]:
    """The region with `margin` new voxels around it, and with its axes as in an axial scan."""
    old, order = source.grid, standard_order(source.grid)
    spacing = new_spacing(old, settings)
    check_size(
        np.take(mask.array.shape, order) * np.take(old.spacing, order) / spacing + 2 * margin
    )
    aligned = mask.box if settings.alignment == "region" else old.box
    signs = [1 if old.axes[axis][2 - n] > 0 else -1 for n, axis in enumerate(order)]
    positions = [
        _positions(aligned[axis], mask.box[axis], spacing[n] / old.spacing[axis], margin[n])
        for n, axis in enumerate(order)
    ]
    positions = [along[::sign] for along, sign in zip(positions, signs, strict=True)]
    grid = Grid(
        tuple(map(len, positions)),
        tuple(spacing),
        tuple(old.position([positions[order.index(axis)][0] for axis in range(3)])),
        tuple(np.take(old.axes, order, axis=0) * np.array(signs)[:, None]),
    )

    interpolator = settings.interpolator if settings.spacing else "sitkNearestNeighbor"
    reach = SPLINE_MARGIN if interpolator == "sitkBSpline" else 1
    box, matrices, fractions = list(old.box), [], []
    for along, axis, sign, width in zip(positions, order, signs, margin, strict=True):
        length = old.shape[axis]
        used = spline.mirrored(np.floor(along).astype(np.int64), length)
        box[axis] = slice(max(used.min() - reach, 0), min(used.max() + reach + 1, length))
        span = box[axis].stop - box[axis].start
        matrices.append(_matrix(along - box[axis].start, span, str(interpolator), sign))
        gaps = along[width : len(along) - width, None] - np.arange(length)[mask.box[axis]]
        fractions.append(np.maximum(1 - np.abs(gaps), 0))

    block = read_block(source, (box[0], box[1], box[2])).transpose(order)
    values = spline.along_axes(block, matrices)
    if block.dtype.kind != "f" or (block == block.round()).all():
        np.floor(values + (0.5 + NUDGE), out=values)
    inside = spline.along_axes(mask.array.transpose(order), fractions) >= 0.5 - NUDGE
    return Volume(values, grid), Mask.from_array(inside, grid, margin) if inside.any() else None


def _positions(aligned: slice, region: slice, step: float, margin: int) -> Floats:
    """The old indices of the new voxels along an axis, over `region` and `margin` more."""
    count = np.ceil(round((aligned.stop - aligned.start) / step, LENGTH_DECIMALS))
    first = (aligned.start + aligned.stop - 1) / 2 - (count - 1) / 2 * step
    low, high = (
        np.floor((region.start - 0.5 - first) / step),
        np.ceil((region.stop - 0.5 - first) / step),
    )
    return first + np.arange(low - margin, high + margin + 1) * step


def _matrix(positions: Floats, length: int, interpolator: str, sign: int) -> Floats:
    if interpolator == "sitkBSpline":
        return spline.matrix(positions, length)
    if interpolator == "sitkNearestNeighbor":
        positions = np.floor(positions + 0.5 + sign * NUDGE)
    below, voxels = np.floor(positions).astype(np.int64), np.eye(length)
    past = (positions - below)[:, None]
    before, after = (voxels[spline.mirrored(below + n, length)] for n in (0, 1))
    return (1 - past) * before + past * after
