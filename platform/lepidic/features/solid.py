"""A nodule's solid part, and the type that follows from it. docs/measures.md tests the rule."""

from dataclasses import dataclass

import numpy as np

from lepidic.clinical.nodule_types import NoduleType
from lepidic.features.axial import largest_sections, section_spacing, sections
from lepidic.features.morphology import Voxels, connected, largest_piece, near
from lepidic.features.surroundings import Surroundings, relative
from lepidic.imaging import Mask
from lepidic.imaging.grid import box_between, box_shape

SPECK_RADIUS_MM = 1.0  # noise and the finest vessels hold no disc of this radius
VESSEL_RADIUS_MM = 2.0  # nor do the vessels that cross a nodule hold one of this
CORNER_MM = 1.0  # what fitting discs into a solid part would round off
MIN_VOLUME_MM3 = 14.0  # a ball of 3 mm
RIM_MM = 1.5  # blur and a generous outline give a solid nodule a rim that is below the threshold
SOLID_SHARE = 0.8  # of the largest section, which a solid nodule and its rim cover
MARGIN = 1  # voxels: enough to see what runs on outside the nodule

Spacing = tuple[float, ...]


@dataclass(frozen=True)
class Composition:
    nodule_type: NoduleType
    solid: Mask | None
    """None in a pure nodule."""


def composition(around: Surroundings, mask: Mask, threshold_hu: float) -> Composition:
    """`around` has a margin of `MARGIN` or more."""
    grid, box = mask.grid, box_between(mask.start - MARGIN, mask.stop + MARGIN)
    above = np.zeros(box_shape(box), bool)  # nothing is solid past the image's edge
    held = mask.box_with(MARGIN)
    above[relative(held, box)] = around.read(held) > threshold_hu
    nodule_type, solid = _classify(
        sections(above, grid), sections(mask.within(box), grid), section_spacing(grid)
    )
    if nodule_type is NoduleType.PURE:
        return Composition(nodule_type, None)
    part = Mask.from_array(sections(solid, grid), grid, mask.start - MARGIN)
    return Composition(nodule_type, part)


def _classify(above: Voxels, nodule: Voxels, spacing: Spacing) -> tuple[NoduleType, Voxels]:
    dense = above & nodule
    solid = _thick(dense, spacing, max(SPECK_RADIUS_MM, *spacing[1:]), CORNER_MM)
    if not solid.any():
        return NoduleType.PURE, solid
    if _fills(solid, nodule, spacing):
        return NoduleType.SOLID, connected(dense, solid)

    # A core sheds every strand that leads outside. A smaller part survives a fine one.
    core = _thick(dense, spacing, VESSEL_RADIUS_MM)
    strands = dense & ~core if core.any() else solid
    vessels = connected(strands, near(above & ~nodule, (1, 1, 1), MARGIN))
    solid = largest_piece(solid & ~vessels)
    large_enough = np.count_nonzero(solid) * np.prod(spacing) >= MIN_VOLUME_MM3
    return (NoduleType.PART_SOLID if large_enough else NoduleType.PURE), solid


def _thick(dense: Voxels, spacing: Spacing, radius_mm: float, more_mm: float = 0) -> Voxels:
    """What holds an axial disc. A ball would tell more of the slices' thickness than of its own."""
    centres = ~_near_in_section(~dense, spacing, radius_mm)
    return dense & near(centres, spacing, radius_mm + more_mm)


def _fills(solid: Voxels, nodule: Voxels, spacing: Spacing) -> bool:
    """Judged on the largest sections, which thick slices blur the least."""
    largest = largest_sections(nodule)
    covered = _near_in_section(solid[largest], spacing, RIM_MM) & nodule[largest]
    return bool(np.count_nonzero(covered) >= SOLID_SHARE * np.count_nonzero(nodule[largest]))


def _near_in_section(voxels: Voxels, spacing: Spacing, radius_mm: float) -> Voxels:
    out_of_reach = 2 * radius_mm
    return near(voxels, (out_of_reach, *spacing[1:]), radius_mm)
