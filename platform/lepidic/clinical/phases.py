"""Whether a scan was made with intravenous contrast."""

import re
from enum import StrEnum
from typing import Self

from lepidic.errors import InputError
from lepidic.text import slug

_WITHOUT = {"unenhanced", "nonenhanced", "noncontrast", "precontrast", "plain", "native", "none"}
_WITH = {"enhanced", "contrast", "postcontrast", "contrastenhanced", "arterial", "venous"}
_SAYS_WITHOUT = re.compile(
    r"\b((pre|non|no|without|w/o|un)[ -]?(contrast|enhanced)|plain|native)\b|平扫", re.IGNORECASE
)


class Phase(StrEnum):
    UNENHANCED = "unenhanced"
    ENHANCED = "enhanced"

    @classmethod
    def parse(cls, text: str) -> Self:
        if slug(text) not in _WITHOUT | _WITH:
            raise InputError(f"{text!r} is no contrast phase. Write unenhanced or enhanced")
        return cls("enhanced" if slug(text) in _WITH else "unenhanced")

    @classmethod
    def of_series(cls, agent: str, description: str) -> Self:
        """Scanners also name the agent on the series before the injection: its title then wins."""
        given = slug(agent) not in {"", "no", "0", *_WITHOUT}
        return cls("enhanced" if given and not _SAYS_WITHOUT.search(description) else "unenhanced")
