"""The five lobes of the lung."""

import re
from enum import StrEnum
from typing import Self

from lepidic.errors import InputError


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
