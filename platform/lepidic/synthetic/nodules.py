"""Draw a nodule of a given histology, and work out what it was like at an earlier scan."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from lepidic.clinical.histology import Histology, Pattern
from lepidic.synthetic import classes
from lepidic.synthetic.classes import CLASSES, PUBLISHED, Spread
from lepidic.synthetic.shapes import Points, Shape, Triple

LUNG_HU = -880.0
VOLUME_RANGE_MM3 = (60, 9000)
MEAN_RANGE_HU = (-770, -190)
MAX_SD_HU = 265
PART_SOLID_HU = -300  # a nodule with a tenth of its voxels above this has a solid part
FROZEN_SECTION_ERRORS = 0.18

# Volume, mean, variance, minimum and maximum go together. The paper gives no correlations.
_MIXING = np.linalg.cholesky(
    [
        [1.0, 0.2, 0.3, -0.1, 0.5],
        [0.2, 1.0, 0.7, 0.7, 0.6],
        [0.3, 0.7, 1.0, 0.2, 0.8],
        [-0.1, 0.7, 0.2, 1.0, 0.1],
        [0.5, 0.6, 0.8, 0.1, 1.0],
    ]
)
TRAITS = len(_MIXING)
_PATTERNS = {  # each up to a score of density, from the faintest nodules on
    Pattern.LEPIDIC: -0.3,
    Pattern.ACINAR: 0.6,
    Pattern.PAPILLARY: 1.1,
    Pattern.MICROPAPILLARY: 1.5,
    Pattern.SOLID: math.inf,
}


@dataclass(frozen=True)
class Histogram:
    """Of a nodule's voxels, in HU."""

    minimum: float
    mean: float
    sd: float
    maximum: float

    def scaled(self, gain: float) -> "Histogram":
        """With `gain` times as much tissue, over and above the lung's."""
        low, mean, high = LUNG_HU + gain * (
            np.array([self.minimum, self.mean, self.maximum]) - LUNG_HU
        )
        return Histogram(low, mean, gain * self.sd, high)


@dataclass(frozen=True)
class NodulePlan:
    """A nodule as it is at the last scan."""

    histology: Histology
    pattern: Pattern | None
    frozen_section: Histology
    signs: frozenset[str]
    shape: Shape
    volume_mm3: float
    histogram: Histogram
    doubling_days: float
    density_gain_per_year: float
    seed: int
    centre: Triple = (0.0, 0.0, 0.0)

    @classmethod
    def draw(
        cls, rng: np.random.Generator, histology: Histology, quantiles: NDArray[np.float64]
    ) -> Self:
        """`quantiles` are `TRAITS` independent numbers from 0 to 1."""
        grade = CLASSES.index(histology)
        size, *density = _MIXING @ ndtri(quantiles.clip(0.004, 0.996))
        volume = float(
            np.clip(_log_normal(PUBLISHED[histology].volume_mm3, size), *VOLUME_RANGE_MM3)
        )
        histogram = _histogram(histology, *density)
        signs = {sign for sign, odds in classes.SIGN_CHANCES.items() if rng.random() < odds[grade]}
        if histogram.mean + 1.35 * histogram.sd > PART_SOLID_HU:
            signs.add("part_solid")
        # As in the paper, diameter grows faster than the cube root of volume.
        stretch = 0.33 * (volume / 500) ** 0.12 * (1.45 if "irregular" in signs else 1)
        score = 0.7 * density[0] + 0.7 * rng.normal()
        pattern = next(pattern for pattern, limit in _PATTERNS.items() if score < limit)
        return cls(
            histology=histology,
            pattern=pattern if histology is Histology.IAC else None,
            frozen_section=_frozen_section(rng, grade),
            signs=frozenset(signs),
            shape=Shape.draw(
                rng,
                elongation=1 + stretch * rng.uniform(0.7, 1.3),
                bumpiness=0.14 + 0.12 * ("irregular" in signs) + 0.26 * ("lobulation" in signs),
            ),
            volume_mm3=volume,
            histogram=histogram,
            doubling_days=classes.DOUBLING_DAYS[grade] * rng.lognormal(0, 0.45),
            density_gain_per_year=rng.normal(classes.DENSITY_GAIN_PER_YEAR[grade], 0.035),
            seed=int(rng.integers(2**32)),
        )

    def earlier(self, days: int) -> Self:
        return replace(
            self,
            volume_mm3=self.volume_mm3 / 2 ** (days / self.doubling_days),
            histogram=self.histogram.scaled(math.exp(-self.density_gain_per_year * days / 365)),
        )

    @property
    def size_mm(self) -> float:
        """The side of a cube of the same volume: the scale of `shape`."""
        return math.cbrt(self.volume_mm3)

    def surface(self) -> Points:
        return self.shape.surface() * self.size_mm + self.centre


def _log_normal(spread: Spread, score: float) -> float:
    variance = math.log1p((spread.sd / spread.mean) ** 2)
    return spread.mean * math.exp(math.sqrt(variance) * score - variance / 2)


def _histogram(histology: Histology, *scores: float) -> Histogram:
    """The published spreads, within what one histogram of tissue in a lung can be."""
    table = PUBLISHED[histology]
    mean_score, variance_score, minimum_score, maximum_score = scores
    above_air = Spread(table.mean_hu.mean + 1000, table.mean_hu.sd)
    mean = float(np.clip(_log_normal(above_air, mean_score) - 1000, *MEAN_RANGE_HU))
    sd = min(
        math.sqrt(_log_normal(table.variance, variance_score)), 0.75 * (mean - LUNG_HU), MAX_SD_HU
    )
    minimum = table.minimum_hu.mean + table.minimum_hu.sd * minimum_score
    maximum = table.maximum_hu.mean + table.maximum_hu.sd * maximum_score
    return Histogram(
        minimum=max(min(minimum, mean - 1.3 * sd - 30), LUNG_HU - 40),
        mean=mean,
        sd=sd,
        maximum=max(maximum, mean + 1.4 * sd + 70),
    )


def _frozen_section(rng: np.random.Generator, grade: int) -> Histology:
    """Where it errs, it is off by one grade, and mostly too low."""
    if rng.random() >= FROZEN_SECTION_ERRORS:
        return CLASSES[grade]
    lower = grade == len(CLASSES) - 1 or (grade > 0 and rng.random() < 0.75)
    return CLASSES[grade - 1 if lower else grade + 1]
