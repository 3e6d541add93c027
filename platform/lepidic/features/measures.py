"""What a radiologist reads off a nodule: its diameters, volume, density and mass."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull

from lepidic.features.region import read_region
from lepidic.imaging import Mask, VoxelSource
from lepidic.imaging.grid import HEADWARD
from lepidic.imaging.mask import row_ends

AIR_HU = -1000.0  # air weighs nothing, and water, at 0 HU, 1 mg per mm3
SAME_LENGTH_MM = 1e-6
PIXEL_EDGES = np.array([(-0.5, 0), (0.5, 0), (0, -0.5), (0, 0.5)])


@dataclass(frozen=True)
class Measures:
    long_axis_mm: float
    """The longest diameter on any axial section."""
    short_axis_mm: float
    """The width of that section, at right angles to the long axis."""
    mean_diameter_mm: float
    volume_mm3: float
    mean_hu: float
    largest_section_mean_hu: float
    mass_mg: float


def measure(source: VoxelSource, mask: Mask) -> Measures:
    values = read_region(source, mask)
    axial = mask.grid.axis_along(HEADWARD)
    pixel_mm = np.delete(mask.grid.spacing, axial)
    sections = np.moveaxis(mask.array, axial, 0)
    areas = sections.sum(axis=(1, 2))

    # Ties go to the wider diameter, and equally large sections are pooled, so that no measure
    # depends on the order in which the file holds its voxels.
    diameters = np.vstack([_diameters(section, pixel_mm) for section in sections[areas > 0]])
    long_axis, short_axis = map(float, _longest(diameters).max(axis=0))
    largest = np.expand_dims(areas == areas.max(), [axis for axis in range(3) if axis != axial])
    in_largest = np.broadcast_to(largest, mask.array.shape)[mask.array]

    mean_hu = float(values.mean(dtype=np.float64))
    return Measures(
        long_axis_mm=long_axis,
        short_axis_mm=short_axis,
        mean_diameter_mm=(long_axis + short_axis) / 2,
        volume_mm3=mask.volume_mm3,
        mean_hu=mean_hu,
        largest_section_mean_hu=float(values[in_largest].mean(dtype=np.float64)),
        mass_mg=mask.volume_mm3 * (mean_hu - AIR_HU) / -AIR_HU,
    )


def _diameters(section: NDArray[np.bool_], pixel_mm: NDArray[np.float64]) -> NDArray[np.float64]:
    """Length and perpendicular width of each of a section's longest diameters."""
    corners = _hull(section) * pixel_mm
    chords = corners[:, None] - corners
    lengths = np.hypot(chords[..., 0], chords[..., 1])
    longest = lengths >= lengths.max() - SAME_LENGTH_MM
    across = chords[longest][:, ::-1] * (1, -1) / lengths[longest, None]
    return np.column_stack([lengths[longest], np.ptp(corners @ across.T, axis=0)])


def _longest(diameters: NDArray[np.float64]) -> NDArray[np.float64]:
    return diameters[diameters[:, 0] >= diameters[:, 0].max() - SAME_LENGTH_MM]


def _hull(section: NDArray[np.bool_]) -> NDArray[np.float64]:
    """The convex corners of the outline that passes through the middle of the pixels' edges."""
    outline = (row_ends(section)[:, None] + PIXEL_EDGES).reshape(-1, 2)
    return outline[ConvexHull(outline).vertices]
