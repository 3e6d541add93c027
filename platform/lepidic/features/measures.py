"""What a radiologist reads off a nodule: its diameters, volume, density, mass and type."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lepidic.clinical.nodule_types import SOLID_HU, NoduleType
from lepidic.features.axial import largest_sections, long_and_short_axis, sections
from lepidic.features.morphology import connected, largest_piece, near
from lepidic.features.reading import read_region
from lepidic.features.solid import MARGIN, composition
from lepidic.features.surroundings import Surroundings
from lepidic.imaging import Mask, VoxelSource

AIR_HU = -1000.0  # air weighs nothing, and water, at 0 HU, 1 mg per mm3
STRAY_MM = 5.0
OF_THE_OUTLINE = ("long_axis_mm", "short_axis_mm", "mean_diameter_mm", "volume_mm3")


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
    solid_volume_mm3: float
    solid_diameter_mm: float
    """The solid part's long axis."""
    consolidation_ratio: float
    """The solid part's long axis over the nodule's."""
    nodule_type: NoduleType


def measure(source: VoxelSource, mask: Mask, solid_threshold_hu: float = SOLID_HU) -> Measures:
    around = Surroundings.of(source, mask, MARGIN)
    values = read_region(around, mask)
    mean_hu = float(values.mean(dtype=np.float64))
    body = _without_strays(mask)
    long_axis, short_axis = long_and_short_axis(body)
    found = composition(around, body, solid_threshold_hu)
    solid_diameter = long_and_short_axis(found.solid)[0] if found.solid else 0.0
    return Measures(
        long_axis_mm=long_axis,
        short_axis_mm=short_axis,
        mean_diameter_mm=(long_axis + short_axis) / 2,
        volume_mm3=mask.volume_mm3,
        mean_hu=mean_hu,
        largest_section_mean_hu=float(values[_in_largest_section(mask)].mean(dtype=np.float64)),
        mass_mg=mask.volume_mm3 * (mean_hu - AIR_HU) / -AIR_HU,
        solid_volume_mm3=found.solid.volume_mm3 if found.solid else 0.0,
        solid_diameter_mm=solid_diameter,
        consolidation_ratio=solid_diameter / long_axis,
        nodule_type=found.nodule_type,
    )


def _without_strays(mask: Mask) -> Mask:
    """A slip of the brush far from the nodule would stretch its diameters."""
    main = largest_piece(mask.array)
    if np.count_nonzero(main) == mask.voxels:
        return mask
    joined = connected(near(mask.array, mask.grid.spacing, STRAY_MM / 2), main)
    return Mask.from_array(mask.array & joined, mask.grid, mask.start)


def _in_largest_section(mask: Mask) -> NDArray[np.bool_]:
    """For each voxel of the mask. Equally large sections are pooled, so order has no say."""
    marked = np.zeros_like(mask.array)
    sections(marked, mask.grid)[largest_sections(sections(mask.array, mask.grid))] = True
    return marked[mask.array]
