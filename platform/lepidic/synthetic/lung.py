"""What lies around a nodule: parenchyma, vessels and the chest wall."""

from collections.abc import Iterator

import numpy as np

from lepidic.synthetic.anatomy import hilum
from lepidic.synthetic.canvas import Canvas, Field, Tube
from lepidic.synthetic.cohort import PatientPlan
from lepidic.synthetic.nodules import LUNG_HU, NodulePlan
from lepidic.synthetic.shapes import Points, unit

BLOOD_HU, ENHANCED_BLOOD_HU = 30.0, 230.0
TREES = 16
TREE_SPREAD_MM = 30.0
THINNEST_MM = 0.3
SPICULES = 20
# From the lung outward: pleura, a line of fat, muscle, and fat again. Depths are in mm.
_WALL_DEPTHS = (0, 1.5, 2.5, 4, 13, 15)
_WALL_HU = (20, 20, -60, 45, 45, -100)
RIB_HU, RIB_PITCH_MM = 550, 26.0


def strands(plan: PatientPlan, nodules: list[NodulePlan]) -> list[Tube]:
    """Vessels that branch away from the hilum, and the vessels and spicules of each nodule."""
    rng = plan.rng("vessels")
    middle = np.mean([nodule.centre for nodule in nodules], axis=0)
    away = unit(middle - hilum(plan.lobe))
    tubes: list[Tube] = []
    for _ in range(TREES):
        root = middle - 14 * away + rng.uniform(-1, 1, 3) * TREE_SPREAD_MM
        heading = unit(away + 0.4 * rng.normal(size=3))
        radius = rng.uniform(0.6, 1.4)
        tubes += [Tube(root - 30 * heading, root, radius), *_branches(rng, root, heading, radius)]
    for nodule in nodules:
        centre = np.array(nodule.centre)
        if "vascular_change" in nodule.signs:
            heading = unit(away * (1, 1, 0.1) + rng.normal(size=3) * (0.3, 0.3, 0.03))
            tubes.append(Tube(centre - 45 * heading, centre, 0.7 + 0.03 * nodule.size_mm))
        if "spiculation" in nodule.signs:
            surface = nodule.surface()
            equator = surface[np.abs(surface[:, 2] - centre[2]) < 0.25 * nodule.size_mm]
            feet = rng.permutation(equator)[:SPICULES]
            tubes += [Tube(foot, foot + 4 * unit(foot - centre), 0.3) for foot in feet]
    return tubes


def _branches(
    rng: np.random.Generator, start: Points, heading: Points, radius: float
) -> Iterator[Tube]:
    for taper in (0.78, 0.55):
        turned = unit(heading + (1 - taper) * 1.3 * rng.normal(size=3))
        end = start + turned * rng.uniform(7, 13)
        if taper * radius >= THINNEST_MM:
            yield Tube(start, end, taper * radius)
            yield from _branches(rng, end, turned, taper * radius)


def lung(plan: PatientPlan, canvas: Canvas, vessels: Field, enhanced: bool) -> Field:
    parenchyma = LUNG_HU + 14 * canvas.texture(plan.rng("parenchyma"), 5)
    return parenchyma + vessels * ((ENHANCED_BLOOD_HU if enhanced else BLOOD_HU) - parenchyma)


def with_wall(hu: Field, canvas: Canvas, depth: Field) -> Field:
    """`depth` is the distance beyond the pleura, the same in every slice."""
    if depth.max() < -1:
        return hu
    _, y, z = canvas.coordinates()
    from_rib = (z + 0.5 * y) % RIB_PITCH_MM - RIB_PITCH_MM / 2  # ribs run forward and down
    rib = (4 * (1 - np.hypot((depth - 7) / 3.5, from_rib / 6))).clip(0, 1)
    wall = np.interp(depth, _WALL_DEPTHS, _WALL_HU) + RIB_HU * rib
    return hu + (0.5 + depth / canvas.grid.spacing[1]).clip(0, 1) * (wall - hu)
