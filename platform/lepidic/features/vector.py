"""The result of one extraction, and the parts that it is put together from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

NO_NUMBER = "its formula overflows or divides by zero"


class Undefined(Exception):
    """Some features have no values for a region. The message is the reason."""


@dataclass(frozen=True, eq=False)
class Vector:
    names: tuple[str, ...]
    values: NDArray[np.float64]
    missing: dict[str, str]
    """Why each NaN in `values` could not be computed."""
    profile_digest: str
    engine: str
    engine_version: str

    def __post_init__(self) -> None:
        if self.values.shape != (len(self.names),):
            raise ValueError(f"expected {len(self.names)} values, got {self.values.shape}")
        gaps = {self.names[index] for index in np.isnan(self.values).nonzero()[0].tolist()}
        if unmatched := gaps ^ self.missing.keys():
            raise ValueError(f"expected a reason for each NaN and no other: {sorted(unmatched)}")

    def as_dict(self) -> dict[str, float]:
        return dict(zip(self.names, self.values.tolist(), strict=True))


@dataclass(frozen=True, eq=False)
class Part:
    """A stretch of a vector."""

    values: NDArray[np.float64]
    reasons: dict[int, str]
    """By place in `values`."""

    @classmethod
    def of(cls, family: Callable[[], Mapping[str, float]], names: Sequence[str]) -> Self:
        try:
            found = family()
        except Undefined as reason:
            return cls.undefined(len(names), reason)
        return cls(np.array([found[name] for name in names], np.float64), {})

    @classmethod
    def undefined(cls, size: int, reason: Undefined) -> Self:
        return cls(np.full(size, np.nan), dict.fromkeys(range(size), str(reason)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        reasons: dict[int, str] = {}
        start = 0
        for part in parts:
            reasons |= {start + place: reason for place, reason in part.reasons.items()}
            start += len(part.values)
        return cls(np.concatenate([part.values for part in parts]), reasons)

    def explained(self, names: Sequence[str]) -> tuple[NDArray[np.float64], dict[str, str]]:
        """The values with NaN for any that is not finite, and each NaN's reason by its name."""
        values, missing = self.values.copy(), {}
        for place in (~np.isfinite(values)).nonzero()[0].tolist():
            values[place] = np.nan
            missing[names[place]] = self.reasons.get(place, NO_NUMBER)
        return values, missing
