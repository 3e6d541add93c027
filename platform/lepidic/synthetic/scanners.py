"""The two sites, whose scanners differ enough to need harmonising."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scanner:
    model: str
    kernel: str
    current_ma: int
    pixel_mm: float
    slice_mm: float
    noise_hu: float
    blur_mm: float
    """The standard deviation of the kernel's point spread."""


SCANNERS = {
    "synthetic-north": Scanner("Synthetic CT 64", "SHARP", 250, 0.65, 1.25, 38, 0.3),
    "synthetic-south": Scanner("Synthetic CT 16", "SMOOTH", 150, 0.8, 1.5, 22, 0.55),
}
SITES = tuple(SCANNERS)
