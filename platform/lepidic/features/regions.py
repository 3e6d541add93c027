"""Regions that follow from a nodule's outline, each a mask on the same grid.

Each function raises `Undefined` where there is no such region.
"""

import math

import numpy as np

from lepidic.clinical.nodule_types import SOLID_HU
from lepidic.features import lung, padding
from lepidic.features.axial import largest_sections, sections
from lepidic.features.morphology import near
from lepidic.features.reading import read_region
from lepidic.features.solid import MARGIN, composition
from lepidic.features.surroundings import Surroundings
from lepidic.features.vector import Undefined
from lepidic.imaging import Mask, VoxelSource
from lepidic.imaging.grid import HEADWARD, box_between

MAX_CUT = 0.1  # of a shell's voxels
CUT = "the image's edge cuts off more than a tenth of the shell"
CLEARANCE = 4  # voxels. A cubic B-spline's ringing beside padding falls to 27% with each
MAX_FILLED = 0.75  # of a shell. A circle that holds the nodule leaves about half of it at least


def largest_slice(mask: Mask) -> Mask:
    """The axial section with the largest area. Of several, the middle one, or the upper of two."""
    grid = mask.grid
    stack = sections(mask.array, grid)
    tied = largest_sections(stack)
    if np.dot(grid.axes[grid.axis_along(HEADWARD)], HEADWARD) < 0:
        tied = tied[::-1]
    chosen = tied[len(tied) // 2]
    array = np.zeros_like(mask.array)
    sections(array, grid)[chosen] = stack[chosen]
    return Mask.from_array(array, grid, mask.start)


def solid_part(source: VoxelSource, mask: Mask, threshold_hu: float = SOLID_HU) -> Mask:
    """What is above the threshold, and is neither a speck nor a vessel."""
    around = Surroundings.of(source, mask, MARGIN)
    read_region(around, mask)  # refuses values that are no numbers, which would pass for pure
    if solid := composition(around, mask, threshold_hu).solid:
        return solid
    raise Undefined(f"the nodule has no solid part above {threshold_hu:g} HU")


def shell(
    source: VoxelSource, mask: Mask, width_mm: float, *, lung_only: bool, with_nodule: bool
) -> Mask:
    """The voxels within `width_mm` of the nodule, clear of the scanner's padding."""
    grid = mask.grid
    ring = _ring(mask, width_mm)
    context = lung.CONTEXT_MM if lung_only else 0
    margin = np.maximum(grid.voxels_in(context), CLEARANCE)
    around = Surroundings.of(source, ring, margin)
    values, nodule, kept = around.values, mask.within(around.box), ring.within(around.box)

    outside = sections(padding.flat_corners(sections(values, grid)), grid)
    if np.count_nonzero(outside & kept) > MAX_FILLED * ring.voxels:
        outside[:] = False  # the noiseless air of a phantom
    outside = outside | padding.impossible(values)
    if outside.any():
        kept &= ~near(outside, (1, 1, 1), CLEARANCE)
        if not kept.any():
            raise Undefined("the whole shell lies in or beside the padding around the scan")
    if lung_only:
        kept &= lung.lung((values < lung.AERATED_HU) & ~outside, nodule, grid.spacing)
        if not kept.any():
            raise Undefined(f"there is no lung within {width_mm:g} mm of the nodule")
    if with_nodule:
        kept |= nodule & ~outside
    return Mask.from_array(kept, grid, [axis.start for axis in around.box])


def _ring(mask: Mask, width_mm: float) -> Mask:
    """The shell as geometry alone. Its box may reach past the image's edge."""
    grid = mask.grid
    if not width_mm > 0:
        raise ValueError(f"expected a width above 0 mm, got {width_mm}")
    if width_mm > math.hypot(*np.multiply(grid.shape, grid.spacing)) / 2 + max(grid.spacing):
        raise Undefined(CUT)  # known before any memory is taken for it
    reach = grid.voxels_in(width_mm)
    nodule = mask.within(box_between(mask.start - reach, mask.stop + reach))
    array = near(nodule, grid.spacing, width_mm) ^ nodule
    if not array.any():
        raise Undefined(f"a shell of {width_mm:g} mm is thinner than the image's voxels")
    ring = Mask.from_array(array, grid, mask.start - reach)
    if np.count_nonzero(ring.within(ring.box_with(0))) < (1 - MAX_CUT) * ring.voxels:
        raise Undefined(CUT)
    return ring
