"""Resampling in the `ibsi` convention: by the patient's axes, with the image's edges mirrored.

IBSI centres the new grid on the image, so one slice more or less moves it. Aligned to the region
instead, it shares the voxel corner that is nearest the region's centre of mass.
"""

import itertools

import numpy as np
from numpy.typing import NDArray

from lepidic.features import padding, spline
from lepidic.features.preparation import Preparation
from lepidic.features.reading import check_size, read_block
from lepidic.features.spline import Floats
from lepidic.imaging import Grid, Mask, Volume, VoxelSource
from lepidic.imaging.grid import AXIAL, box_between

SPLINE_MARGIN = 16  # voxels; one further off would move a value by a billionth of its contrast
# Halves round alike, and a length holds as many voxels, however a file has rounded its geometry.
NUDGE = 1e-5
LENGTH_DECIMALS = 3
UNDER_AIR_HU = -1025  # stands in for padding, and is not kept by a re-segmentation from -1024 HU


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
    own, wanted = _spacing(grid)[standard_order(grid)], np.array(settings.spacing or 0)
    return np.where(wanted > 0, wanted, own)


def resample(
    source: VoxelSource, mask: Mask, settings: Preparation, margin: NDArray[np.int64]
) -> tuple[Volume, Mask | None]:
    """The region with `margin` new voxels around it, and with its axes as in an axial scan."""
    old, order = source.grid, standard_order(source.grid)
    spacing = new_spacing(old, settings)
    steps = spacing / _spacing(old)[order]
    check_size(np.take(mask.array.shape, order) / steps + 2 * margin)
    signs = np.array([1 if old.axes[axis][2 - n] > 0 else -1 for n, axis in enumerate(order)])
    if settings.alignment == "region":
        corner = np.floor(mask.mean_index()[order] + signs * NUDGE) + 0.5
        anchors = corner + steps / 2
    else:
        lengths = np.take(old.shape, order)
        counts = np.ceil((lengths / steps).round(LENGTH_DECIMALS))
        anchors = (lengths - 1) / 2 - (counts - 1) / 2 * steps
    positions = [
        _positions(anchors[n], steps[n], mask.box[axis], margin[n])[:: signs[n]]
        for n, axis in enumerate(order)
    ]
    grid = Grid(
        tuple(map(len, positions)),
        tuple(spacing),
        tuple(old.position([positions[order.index(axis)][0] for axis in range(3)])),
        tuple(np.take(old.axes, order, axis=0) * signs[:, None]),
    )
    interpolator = str(settings.interpolator) if settings.spacing else "sitkNearestNeighbor"
    values = _values(source, mask, order, positions, interpolator)

    fractions = []
    for along, axis, width in zip(positions, order, margin, strict=True):
        gaps = along[width : len(along) - width, None] - np.r_[mask.box[axis]]
        fractions.append(np.maximum(1 - np.abs(gaps), 0))
    inside = spline.along_axes(mask.array.transpose(order), fractions) >= 0.5 - NUDGE
    return Volume(values, grid), Mask.from_array(inside, grid, margin) if inside.any() else None


def _spacing(grid: Grid) -> Floats:
    """As NIfTI can hold it, so that a scan has the same values from any kind of file."""
    return np.array([float(str(np.float32(step))) for step in grid.spacing])


def _positions(anchor: float, step: float, region: slice, margin: int) -> Floats:
    """The old indices of the new voxels along an axis, over `region` and `margin` more."""
    low, high = (np.array([region.start, region.stop]) - 0.5 - anchor) / step
    return anchor + np.arange(np.floor(low) - margin, np.ceil(high) + margin + 1) * step


def _values(
    source: VoxelSource, mask: Mask, order: list[int], positions: list[Floats], interpolator: str
) -> Floats:
    reach = SPLINE_MARGIN if interpolator == "sitkBSpline" else 1
    start, stop, matrices = np.zeros(3, int), np.zeros(3, int), []
    for along, axis in zip(positions, order, strict=True):
        length = source.grid.shape[axis]
        used = spline.mirrored(np.floor(along).astype(np.int64), length)
        start[axis], stop[axis] = max(used.min() - reach, 0), min(used.max() + reach + 1, length)
        matrices.append(_matrix(along - start[axis], stop[axis] - start[axis], interpolator))

    box = box_between(start, stop)
    block = read_block(source, box)
    if block.min() <= padding.NO_TISSUE_HU:  # it would ring through the spline and the filters
        block = np.where(padding.impossible(block), UNDER_AIR_HU, block)
    values = spline.along_axes(block.transpose(order), matrices)
    if block.dtype.kind != "f" or not (block[mask.within(box)] % 1).any():
        np.floor(values + (0.5 + NUDGE), out=values)
    return values


def _matrix(positions: Floats, length: int, interpolator: str) -> Floats:
    if interpolator == "sitkBSpline":
        return spline.matrix(positions, length)
    if interpolator == "sitkNearestNeighbor":
        positions = np.floor(positions + 0.5 + np.sign(positions[-1] - positions[0]) * NUDGE)
    below, voxels = np.floor(positions).astype(np.int64), np.eye(length)
    past = (positions - below)[:, None]
    before, after = (voxels[spline.mirrored(below + n, length)] for n in (0, 1))
    return (1 - past) * before + past * after
