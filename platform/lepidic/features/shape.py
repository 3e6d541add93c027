"""Shape: the size and form of a region, from its mask alone."""

import math

import numpy as np
from numpy.typing import NDArray

from lepidic.features.diameters import diameters
from lepidic.features.kernels import kernel
from lepidic.features.mesh import area_and_volume
from lepidic.imaging import Mask


def features(mask: Mask) -> dict[str, float]:
    spacing = np.array(mask.grid.spacing)
    bordered = np.zeros([length + 2 for length in mask.array.shape], bool)
    bordered[1:-1, 1:-1, 1:-1] = mask.array
    area, volume = area_and_volume(bordered, spacing)
    sphericity = math.cbrt(36 * math.pi * volume**2) / area
    least, minor, major = _axis_lengths(bordered, spacing)
    return {
        "Compactness1": volume / math.sqrt(math.pi * area**3),
        "Compactness2": sphericity**3,
        "Elongation": minor / major,
        "Flatness": least / major,
        "LeastAxisLength": least,
        "MajorAxisLength": major,
        "MeshVolume": volume,
        "MinorAxisLength": minor,
        "SphericalDisproportion": 1 / sphericity if volume else math.nan,
        "Sphericity": sphericity,
        "SurfaceArea": area,
        "SurfaceVolumeRatio": area / volume if volume else math.nan,
        "VoxelVolume": mask.volume_mm3,
        **diameters(bordered, spacing),
    }


def _axis_lengths(inside: NDArray[np.bool_], spacing: NDArray[np.float64]) -> list[float]:
    """Four standard deviations along each principal axis, shortest first."""
    sums = np.zeros((4, 4))
    _sum_products(inside, sums)
    count, first = sums[3, 3], sums[3, :3]
    covariance = (count * sums[:3, :3] - first * first[:, None]) * (spacing * spacing[:, None])
    variances = np.linalg.eigvalsh(covariance / count**2).tolist()
    return [4 * math.sqrt(max(variance, 0)) for variance in variances]


@kernel("boolean[:, :, ::1], float64[:, ::1]")
def _sum_products(inside: NDArray[np.bool_], sums: NDArray[np.float64]) -> None:
    """Sum the outer product of (slice, row, column, 1) with itself, a row of voxels at a time."""
    slices, rows, columns = inside.shape
    for z in range(slices):
        for y in range(rows):
            count = first = second = 0
            for x in range(columns):
                count += inside[z, y, x]
                first += inside[z, y, x] * x
                second += inside[z, y, x] * x * x
            if count:
                totals, fixed = (z * count, y * count, first, count), (z, y, 0, 1)
                for i in range(4):
                    for j in range(4):
                        sums[i, j] += fixed[j] * totals[i] if i == 2 else fixed[i] * totals[j]
                sums[2, 2] += second
