"""Resampling in the `pyradiomics` convention, of just the block that a region needs.

Spacings such as 2.5 and 1 mm put new voxels exactly between old ones, where rounding picks the
side. So indices are worked out as ITK works them out, step by step and in the whole volume.
"""

from dataclasses import dataclass
from functools import lru_cache
from operator import getitem
from typing import Any, Self

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from lepidic.features import spline
from lepidic.features.reading import check_size, read_block
from lepidic.features.spline import Floats
from lepidic.imaging import Box, Grid, Mask, Volume, VoxelSource
from lepidic.imaging.grid import box_between
from lepidic.imaging.itk import to_sitk

# A voxel's pull on the spline falls to a quarter with each step. These many voxels around a block:
SPLINE_MARGIN = 22  # give its values to within DOUBT
EXACT_MARGIN = 36  # give them to the last bit
OTHER_MARGIN = 7  # hold the widest of ITK's other interpolators
DOUBT = 1e-8
NO_STEP = 2.0**-200  # mm, which changes no number that it is added to


@dataclass(frozen=True, eq=False)
class Resampled:
    """The new grid's voxels around a region. They are computed as they are read."""

    source: VoxelSource
    grid: Grid
    first: Floats
    """The index in `source` of the first new voxel."""
    interpolator: str

    @classmethod
    def around(
        cls, source: VoxelSource, mask: Mask, spacing: Floats, interpolator: str, pad: int
    ) -> Self:
        old = source.grid
        ratio = old.spacing / spacing
        low = np.maximum(np.floor((mask.start - 0.5) * ratio - pad), 0)
        high = np.minimum(np.ceil((mask.stop - 0.5) * ratio + pad), np.ceil(old.shape * ratio) - 1)
        check_size(high - low + 1)
        first = 0.5 * (spacing - old.spacing) / old.spacing + low / ratio
        origin = _product(first[::-1], _steps(old)) + old.origin
        grid = Grid(tuple(high - low + 1), tuple(spacing), tuple(origin), old.axes)
        return cls(source, grid, first, interpolator)

    def place(self, mask: Mask) -> Mask | None:
        """By nearest neighbour."""
        start, stop = np.transpose(
            [
                positions.searchsorted((axis.start - 0.51, axis.stop - 0.49))
                for positions, axis in zip(self._positions(self.grid.box), mask.box, strict=True)
            ]
        )
        bordered, indices = mask.bordered(), self._indices_in(box_between(start, stop))
        flat = sum(
            (np.floor(along + 0.5).astype(np.intp) + 1 - axis.start) * stride
            for along, axis, stride in zip(indices, mask.box, bordered.strides, strict=True)
        )
        inside = bordered.take(np.asarray(flat))
        return Mask.from_array(inside, self.grid, start) if inside.any() else None

    def read(self, box: Box) -> NDArray[Any]:
        """In the source's own type, so whole numbers are truncated. Past its edge, 0."""
        positions = self._positions(box)
        if self.interpolator == "sitkBSpline":
            block, start = self._block(positions, SPLINE_MARGIN)
            values = self._spline(
                box, block, [p - s for p, s in zip(positions, start, strict=True)]
            )
        else:
            block, start = self._block(positions, OTHER_MARGIN)
            points = np.array(np.broadcast_arrays(*map(np.subtract, self._indices_in(box), start)))
            values = _by_itk(block, points, self.interpolator)
        for axis, length in enumerate(self.source.grid.shape):
            if positions[axis][-1] > length - 0.51:
                np.copyto(values, 0, where=self._indices_in(box)[axis] >= length - 0.5)
        if block.dtype.kind != "f":
            values.clip(np.iinfo(block.dtype).min, np.iinfo(block.dtype).max, out=values)
        return values.astype(block.dtype)

    def _spline(self, box: Box, block: NDArray[Any], positions: list[Floats]) -> Floats:
        """By a matrix along each axis, and then with care where the last bit could tell."""
        values = spline.along_axes(block, list(map(spline.matrix, positions, block.shape)))
        if (doubtful := _doubtful(values, block, positions)).any():
            voxels = (
                found + axis.start for found, axis in zip(doubtful.nonzero(), box, strict=True)
            )
            points = self._indices(*voxels)
            wider, start = self._block(list(points), EXACT_MARGIN)
            values[doubtful] = spline.at_points(wider, points - start[:, None])
        return values

    def _block(self, positions: list[Floats], margin: int) -> tuple[NDArray[Any], NDArray[Any]]:
        """The source around these indices along each axis, and the index of its first voxel."""
        low, high = np.floor([(along.min(), along.max()) for along in positions]).astype(int).T
        last = np.subtract(self.source.grid.shape, 1)
        start = np.clip(low - margin, 0, last)
        stop = np.clip(high + 1 + margin, 0, last) + 1
        return read_block(self.source, box_between(start, stop)), start

    def _positions(self, box: Box) -> list[Floats]:
        """Along each axis, the source's indices of the new voxels, give or take rounding."""
        steps = np.divide(self.grid.spacing, self.source.grid.spacing)
        return [
            first + np.arange(axis.start, axis.stop) * step
            for first, axis, step in zip(self.first, box, steps, strict=True)
        ]

    def _indices_in(self, box: Box) -> list[Floats]:
        """Those of a block, by axis. Unless the grid is oblique, each varies along one axis."""
        if np.count_nonzero(self.grid.axes) > 3:
            return list(self._indices(*np.ogrid[box]))
        line = np.arange(max(axis.stop for axis in box))
        diagonal = self._indices(line, line, line)
        return list(np.meshgrid(*map(getitem, diagonal, box), indexing="ij", sparse=True))

    def _indices(self, z: NDArray[Any], y: NDArray[Any], x: NDArray[Any]) -> Floats:
        """The source's indices of these new voxels. ITK maps a row's ends, and steps between."""
        columns, steps = self.grid.shape[2], _steps(self.grid)
        old, ends = self.source.grid, []
        for column in (0, columns):
            position = self.grid.origin + steps[0] * column + steps[1] * y[..., None]
            offset = position + steps[2] * z[..., None] - old.origin
            ends.append(
                np.moveaxis(_product(offset, _to_index(old.spacing, old.axes)), -1, 0)[::-1]
            )
        return ends[0] + x / columns * (ends[1] - ends[0])


@lru_cache
def _to_index(spacing: tuple[float, ...], axes: tuple[tuple[float, ...], ...]) -> Floats:
    """ITK's inverse of a grid's steps, whose last bits NumPy's does not share."""
    voxel = to_sitk(Volume(np.zeros((1, 1, 1)), Grid((1, 1, 1), spacing, axes=axes)))
    return np.array([*map(voxel.TransformPhysicalPointToContinuousIndex, np.eye(3).tolist())])


def _doubtful(values: Floats, block: NDArray[Any], positions: list[Floats]) -> NDArray[np.bool_]:
    """Those whose last bits choose the stored number, or order values that are otherwise equal."""
    if block.dtype.kind != "f":
        return np.abs(values - values.round()) < DOUBT
    if block.itemsize < 8:
        return (values - DOUBT).astype(block.dtype) != (values + DOUBT).astype(block.dtype)
    for axis, along in enumerate(positions):
        block = block.take(along.round().astype(int), axis, mode="clip")
    return np.abs(values - block) < DOUBT


def _steps(grid: Grid) -> Floats:
    """A voxel's step in the patient along x, y and z, one a row."""
    return grid.affine[:3, 2::-1].T


def _product(vectors: Floats, matrix: Floats) -> Floats:
    """Summed in order, which a matrix product need not be."""
    terms = vectors[..., None] * matrix
    return terms[..., 0, :] + terms[..., 1, :] + terms[..., 2, :]


def _by_itk(block: NDArray[Any], points: Floats, interpolator: str) -> Floats:
    """ITK takes a list of points only as displacements, here from voxels that all lie at 0."""
    field = sitk.GetImageFromArray(points[::-1].reshape(3, 1, 1, -1).transpose(1, 2, 3, 0), True)
    field.SetSpacing((NO_STEP, 1, 1))
    sampler = sitk.ResampleImageFilter()
    sampler.SetReferenceImage(field)
    sampler.SetTransform(sitk.DisplacementFieldTransform(field))
    sampler.SetInterpolator(getattr(sitk, interpolator))
    sampler.SetOutputPixelType(sitk.sitkFloat64)
    sampler.SetNumberOfThreads(1)
    image = sitk.GetImageFromArray(block.astype(block.dtype.newbyteorder("="), copy=False))
    return sitk.GetArrayFromImage(sampler.Execute(image)).reshape(points.shape[1:])
