"""The five lobes of the lung."""

import re
from enum import StrEnum
from typing import Self

from lepidic.errors import InputError

WHOLE_CHEST_MM = 250
OFF_MIDLINE_MM = 30


class Lobe(StrEnum):
    RUL = "RUL"
    RML = "RML"
    RLL = "RLL"
    LUL = "LUL"
    LLL = "LLL"

    @property
    def side(self) -> str:
        return {"R": "right", "L": "left"}[self[0]]

    @property
    def level(self) -> str:
        return {"U": "upper", "M": "middle", "L": "lower"}[self[1]]

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read "RUL", "right upper lobe" or "Upper lobe, right"."""
        words = set(re.findall(r"\w+", text.casefold())) - {"lobe", "lung", "of", "the"}
        for lobe in cls:
            if words in ({lobe.casefold()}, {lobe.side, lobe.level}):
                return lobe
        if words == {"middle"}:
            return cls("RML")
        if words == {"lingula"}:
            return cls("LUL")
        raise InputError(f"{text!r} is no lobe. Write one of {', '.join(cls)}")


def side_of(x: float, view_from: float, view_to: float) -> str | None:
    """Which lung lies at `x` in LPS mm, where that is beyond doubt.

    The midline is near the scanner's axis, and near the middle of a view of the whole chest. Both
    must agree, since a patient may lie off-centre, and a view may be of one lung.
    """
    offsets = x, x - (view_from + view_to) / 2
    if view_to - view_from < WHOLE_CHEST_MM:
        return None
    if min(offsets) > OFF_MIDLINE_MM:
        return "left"
    return "right" if max(offsets) < -OFF_MIDLINE_MM else None
