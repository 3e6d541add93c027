"""The kind of nodule that a model was trained on, and how a new case differs from it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lepidic.clinical.phases import Phase

THICKNESS_TOLERANCE_MM = 0.01


@dataclass(frozen=True)
class Scope:
    nodules: int
    patients: int
    volume_mm3: Sequence[float]
    """The least and the most, as are the next two."""
    mean_hu: Sequence[float]
    thickness_mm: Sequence[float]
    phases: Sequence[str]
    """Empty where no image named its phase."""
    synthetic: bool

    def __str__(self) -> str:
        small, large = (2 * math.cbrt(3 * volume / (4 * math.pi)) for volume in self.volume_mm3)
        thickness = " to ".join(dict.fromkeys(f"{value:.3g}" for value in self.thickness_mm))
        kind = "synthetic nodules" if self.synthetic else "nodules"
        scans = f"{' and '.join(self.phases)} CT".strip()
        return (
            f"{self.nodules} {kind} of {self.patients} patients, {small:.0f} to {large:.0f} mm in "
            f"effective diameter and {self.mean_hu[0]:.0f} to {self.mean_hu[1]:.0f} HU in mean "
            f"attenuation, on {scans} with {thickness} mm slices"
        )

    def flags(self, volume_mm3: float, thickness_mm: float, phase: Phase | None) -> Iterator[str]:
        if self.synthetic:
            yield "the model was trained on synthetic data"
        if volume_mm3 < self.volume_mm3[0]:
            yield "smaller than any training nodule"
        if volume_mm3 > self.volume_mm3[1]:
            yield "larger than any training nodule"
        if thickness_mm < self.thickness_mm[0] - THICKNESS_TOLERANCE_MM:
            yield "thinner slices than any training scan"
        if thickness_mm > self.thickness_mm[1] + THICKNESS_TOLERANCE_MM:
            yield "thicker slices than any training scan"
        if phase and self.phases and phase not in self.phases:
            yield f"{phase}, unlike the training scans"
