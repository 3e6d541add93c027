"""Where lobes, hilum and chest wall lie, in LPS mm from the carina, and nodules among them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from lepidic.clinical.lobes import Lobe
from lepidic.synthetic.nodules import NodulePlan
from lepidic.synthetic.shapes import Points

LOBE_SHARES = {Lobe.RUL: 0.36, Lobe.RML: 0.08, Lobe.RLL: 0.17, Lobe.LUL: 0.26, Lobe.LLL: 0.13}
_CENTRES = {"upper": (70, -10, 30), "middle": (75, -50, -50), "lower": (75, 45, -80)}
_HILUM = (25, 0, -25)
PLEURA_MM = 125.0  # from the midline, where a nodule touches it
PLEURA_RADIUS_MM = 85.0
APART_MM = 8.0


def outward(lobe: Lobe) -> int:
    """The sign of x on the lobe's side."""
    return 1 if lobe.side == "left" else -1


def hilum(lobe: Lobe) -> Points:
    return np.multiply(_HILUM, (outward(lobe), 1.0, 1.0))


def place_nodules(
    rng: np.random.Generator, lobe: Lobe, nodules: Sequence[NodulePlan]
) -> tuple[NodulePlan, ...]:
    """A later nodule lies just medial to the one before, so that one small scan holds them all."""
    side = outward(lobe)
    first, *others = nodules
    centre = np.multiply(_CENTRES[lobe.level], (side, 1, 1)) + rng.uniform(-12, 12, 3)
    if "pleural_attachment" in first.signs:
        centre[0] = side * (PLEURA_MM - 0.8 * (side * first.surface()[:, 0]).max())
    placed = [replace(first, centre=tuple(centre.tolist()))]
    direction = np.array([-0.6 * side, rng.choice([-0.8, 0.8]), 0])
    for nodule in others:
        reach = ((placed[-1].surface() - centre) @ direction).max()
        centre = centre + direction * (reach + APART_MM - (nodule.surface() @ direction).min())
        signs = nodule.signs - {"pleural_attachment"}
        placed.append(replace(nodule, centre=tuple(centre.tolist()), signs=signs))
    return tuple(placed)


def wall_depth(nodule: NodulePlan, x: Points, y: Points) -> NDArray[np.float64]:
    """How far beyond the pleura a point lies, in a scan of this nodule. Negative in the lung."""
    if "pleural_attachment" not in nodule.signs:
        return np.full(np.broadcast_shapes(x.shape, y.shape), -PLEURA_RADIUS_MM)
    axis = np.sign(nodule.centre[0]) * (PLEURA_MM - PLEURA_RADIUS_MM)
    return np.hypot(x - axis, y - nodule.centre[1]) - PLEURA_RADIUS_MM
