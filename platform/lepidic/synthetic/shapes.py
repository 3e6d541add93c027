"""A nodule's surface: an ellipsoid with bumps, as a function of position and not of any grid."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]
"""Positions or directions, with x, y and z on the last axis."""
Triple = tuple[float, ...]

BUMPS = 20
BUMP_SHARPNESS = 18.0  # a bump falls to half its height 16 degrees from its top


def unit(vectors: Points) -> Points:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def _spiral(count: int) -> Points:
    """Directions that cover the sphere evenly."""
    z = np.linspace(-1, 1, 2 * count + 1)[1::2]
    angle = np.arange(count) * np.pi * (3 - np.sqrt(5))
    return np.column_stack(
        [np.sqrt(1 - z**2) * np.cos(angle), np.sqrt(1 - z**2) * np.sin(angle), z]
    )


_DIRECTIONS = _spiral(1000)


@dataclass(frozen=True)
class Shape:
    """Of unit volume, around the origin."""

    semi_axes: tuple[Triple, ...]
    bumps: tuple[Triple, ...]
    """Each points to a bump's top, and is as long as the bump is high."""

    @classmethod
    def draw(cls, rng: np.random.Generator, elongation: float, bumpiness: float) -> Self:
        # Long axes lie near the axial plane, so that a scan needs few slices.
        rotation = np.linalg.qr((rng.normal(size=(3, 3)) * (1, 1, 0.35)).T).Q.T
        lengths = elongation ** np.array([[1.0], [-0.35], [-0.65]])
        bumps = unit(rng.normal(size=(BUMPS, 3))) * rng.uniform(0.3, 1, (BUMPS, 1)) * bumpiness
        rough = cls(_triples(rotation * lengths), _triples(bumps))
        volume = 4 / 3 * np.pi * np.mean(rough._radius(_DIRECTIONS) ** 3)
        return cls(_triples(rotation * lengths / np.cbrt(volume)), rough.bumps)

    def surface(self) -> Points:
        return (_DIRECTIONS * self._radius(_DIRECTIONS)[:, None]) @ np.array(self.semi_axes)

    def level(self, points: Points) -> NDArray[np.float64]:
        """0 at the centre, and 1 on the surface."""
        on_sphere = np.einsum("...i,ij", points, np.linalg.inv(self.semi_axes))
        return np.linalg.norm(on_sphere, axis=-1) / self._radius(unit(on_sphere))

    def _radius(self, directions: Points) -> NDArray[np.float64]:
        bumps = np.array(self.bumps)
        cosines = np.einsum("...i,ji", directions, unit(bumps))
        falloff = np.exp(BUMP_SHARPNESS * (cosines - 1))
        return 1 + np.einsum("...j,j", falloff, np.linalg.norm(bumps, axis=1))


def _triples(rows: Points) -> tuple[Triple, ...]:
    return tuple(map(tuple, rows.tolist()))
