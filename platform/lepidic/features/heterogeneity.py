"""HeterogeneityCAD's own metrics, which take a voxel's density as a height or as a mass."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lepidic.features.measures import AIR_HU
from lepidic.features.vector import Undefined
from lepidic.imaging import Mask


def extruded(values: NDArray[Any], mask: Mask) -> dict[str, float]:
    """The size of the 4-D solid in which each voxel is raised by its density."""
    heights, voxel_volume = np.pad(_densities(values, mask), 1), mask.grid.voxel_volume
    faces = voxel_volume / np.array(mask.grid.spacing)
    walls = sum(face * np.abs(np.diff(heights, axis=n)).sum() for n, face in enumerate(faces))
    area = walls + 2 * (2 * faces.sum()) * np.count_nonzero(heights)
    volume = voxel_volume * heights.sum()
    return {"Volume": volume, "SurfaceArea": area, "SurfaceVolumeRatio": area / volume}


def renyi(values: NDArray[Any], mask: Mask) -> dict[str, float]:
    """How fast each entropy of the mass in boxes grows, as the boxes are halved."""
    masses = _densities(values, mask)
    halvings = math.ceil(math.log2(max(masses.shape)))
    indices = np.argwhere(masses) + (2**halvings - np.array(masses.shape)) // 2
    shares = masses[masses > 0] / masses.sum()
    entropies = []
    for level in range(halvings + 1):
        places = np.ravel_multi_index(tuple(indices.T >> halvings - level), (2**level,) * 3)
        boxes = np.bincount(np.unique(places, return_inverse=True)[1], shares)
        entropies.append(
            (math.log2(len(boxes)), -boxes @ np.log2(boxes), -math.log2(boxes @ boxes))
        )
    levels = np.arange(halvings + 1) - halvings / 2
    names = "BoxCountingDimension", "InformationDimension", "CorrelationDimension"
    return dict(zip(names, levels @ np.array(entropies) / (levels @ levels), strict=True))


def _densities(values: NDArray[Any], mask: Mask) -> NDArray[np.float64]:
    densities = np.zeros(mask.array.shape)
    densities[mask.array] = np.maximum(values.astype(np.float64) - AIR_HU, 0)
    if not densities.any():
        raise Undefined("no voxel of the region is denser than air")
    return densities
