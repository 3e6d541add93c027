"""Paint one nodule into the lung."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, expit

from lepidic.synthetic.canvas import Canvas, Field, Tube
from lepidic.synthetic.nodules import Histogram, NodulePlan
from lepidic.synthetic.shapes import unit

# Closer together toward the ends, where the quantile function is steep.
_QUANTILES = (1 - np.cos(np.linspace(0, np.pi, 65))) / 2


def paint(
    hu: Field, density: Field, inside: NDArray[np.bool_], weight: Field, histogram: Histogram
) -> None:
    """Give the voxels inside the histogram's values, in the order of their `density`.

    A beta distribution has just the four parameters that the paper's table gives.
    """
    span = histogram.maximum - histogram.minimum
    mean = (histogram.mean - histogram.minimum) / span
    concentration = max(mean * (1 - mean) / (histogram.sd / span) ** 2 - 1, 1)
    shares = betaincinv(mean * concentration, (1 - mean) * concentration, _QUANTILES)
    values = np.interp(density, np.quantile(density[inside], _QUANTILES), shares)
    hu += weight * (histogram.minimum + span * values - hu)


def without_noise(histogram: Histogram, noise_hu: float) -> Histogram:
    """What gives `histogram` once the scanner has added its noise."""
    sd = np.sqrt(max(histogram.sd**2 - noise_hu**2, histogram.sd**2 / 4))
    minimum = min(histogram.minimum + 2 * noise_hu, histogram.mean - 1.15 * sd)
    return Histogram(minimum, histogram.mean, sd, histogram.maximum)


def presence(nodule: NodulePlan, level: Field) -> Field:
    """1 deep inside, a half on the surface, and 0 well outside."""
    margin_mm = 0.8 if "unclear" in nodule.signs else 0.3
    return expit((1 - level) * 0.6 * nodule.size_mm / margin_mm)


def structure(nodule: NodulePlan, canvas: Canvas, level: Field, vessels: Field) -> Field:
    """Relative density: mottled ground glass, with whichever signs the nodule has."""
    rng = np.random.default_rng(nodule.seed)
    size, centre = nodule.size_mm, np.array(nodule.centre)
    core, bubble, passing, heading = rng.normal(size=(4, 3)) * (1, 1, 0.1)
    density = 1.3 - 0.35 * level.clip(0, 1) ** 2
    density += 0.07 * canvas.texture(rng, 4) + 0.07 * canvas.texture(rng, 10)
    if "part_solid" in nodule.signs:
        from_core = np.linalg.norm(canvas.points() - centre - 0.15 * size * core, axis=-1)
        density += expit((0.3 * size - from_core) / 0.7)
    airways = []
    if "bubble_lucency" in nodule.signs:
        at = centre + 0.25 * size * unit(bubble)
        airways.append(Tube(at, at + np.array([0, 0, 0.5]), 0.6 + 0.05 * size))
    if "air_bronchogram" in nodule.signs:
        at, reach = centre + 0.08 * size * passing, size * unit(heading)
        airways.append(Tube(at - reach, at + reach, 0.45 + 0.025 * size))
    return (density * presence(nodule, level) + 0.8 * vessels) * (1 - 0.8 * canvas.tubes(airways))
