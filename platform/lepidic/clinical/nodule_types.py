"""How much of a nodule hides the lung behind it."""

from enum import IntEnum

SOLID_HU = -300.0  # a usual threshold for a solid part; there is no consensus


class NoduleType(IntEnum):
    """Numbered from least to most solid, so that it can stand in a vector of features."""

    PURE = 0
    PART_SOLID = 1
    SOLID = 2

    @property
    def word(self) -> str:
        return self.name.lower().replace("_", "-")
