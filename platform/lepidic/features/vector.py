"""The result of one extraction."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


class Undefined(Exception):
    """A family of features has no values for a region. The message is the reason."""


@dataclass(frozen=True, eq=False)
class Vector:
    names: tuple[str, ...]
    values: NDArray[np.float64]
    missing: dict[str, str]
    """Why each NaN in `values` could not be computed."""

    def __post_init__(self) -> None:
        if self.values.shape != (len(self.names),):
            raise ValueError(f"expected {len(self.names)} values, got {self.values.shape}")
        gaps = {self.names[index] for index in np.flatnonzero(np.isnan(self.values))}
        if unmatched := gaps ^ self.missing.keys():
            raise ValueError(f"expected a reason for each NaN and no other: {sorted(unmatched)}")

    def as_dict(self) -> dict[str, float]:
        return dict(zip(self.names, self.values.tolist(), strict=True))
