"""Draw tubes and textures by patient coordinates, so that they are the same in every scan."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lepidic.imaging import Box, Grid
from lepidic.imaging.grid import box_between
from lepidic.synthetic.shapes import Points, unit

Field = NDArray[np.float64]
WAVES = 24


class Tube(NamedTuple):
    start: Points
    end: Points
    radius_mm: float


@dataclass(frozen=True)
class Canvas:
    """An axial grid."""

    grid: Grid

    def coordinates(self, box: Box | None = None) -> tuple[Field, Field, Field]:
        """x, y and z, shaped to broadcast against each other."""
        indices = np.ogrid[box or self.grid.box]
        z, y, x = (
            start + step * index
            for start, step, index in zip(
                self.grid.origin[::-1], self.grid.spacing, indices, strict=True
            )
        )
        return x, y, z

    def points(self) -> Points:
        return np.stack(np.broadcast_arrays(*self.coordinates()), axis=-1)

    def box_around(self, points: ArrayLike, margin_mm: float) -> Box:
        spacing = self.grid.spacing
        indices = (np.asarray(points) - self.grid.origin)[:, ::-1] / spacing
        margin = np.divide(margin_mm, spacing)
        corners = np.ceil([indices.min(axis=0) - margin, indices.max(axis=0) + margin])
        return box_between(*corners.clip(0, self.grid.shape).astype(int))

    def tubes(self, tubes: list[Tube]) -> Field:
        """The part of each voxel that they fill, roughly."""
        filled = np.zeros(self.grid.shape)
        voxel_mm = np.cbrt(self.grid.voxel_volume)
        for start, end, radius in tubes:
            box = self.box_around([start, end], radius + voxel_mm)
            if filled[box].size:
                x, y, z = (axis - at for axis, at in zip(self.coordinates(box), start, strict=True))
                dx, dy, dz = end - start
                along = ((x * dx + y * dy + z * dz) / (dx**2 + dy**2 + dz**2)).clip(0, 1)
                distance = np.sqrt(
                    (x - along * dx) ** 2 + (y - along * dy) ** 2 + (z - along * dz) ** 2
                )
                part = (0.5 + (radius - distance) / voxel_mm).clip(
                    0, min(1, 1.5 * radius / voxel_mm)
                )
                np.maximum(filled[box], part, out=filled[box])
        return filled

    def texture(self, rng: np.random.Generator, wavelength_mm: float) -> Field:
        """Smooth, with mean 0 and variance 1: plane waves, each a product of three axes."""
        waves = unit(rng.normal(size=(WAVES, 3))) * rng.uniform(0.5, 1.5, (WAVES, 1))
        x, y, z = (
            np.exp(2j * np.pi / wavelength_mm * np.outer(wave, axis))
            for wave, axis in zip(waves.T, self.coordinates(), strict=True)
        )
        phases = np.exp(2j * np.pi * rng.random((WAVES, 1))) * np.sqrt(2 / WAVES)
        planes = np.einsum("wk,wj->wkj", phases * z, y)
        return np.einsum(
            "wkj,wi->kji", np.vstack([planes.real, -planes.imag]), np.vstack([x.real, x.imag])
        )
