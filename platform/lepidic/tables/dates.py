"""Dates in any common spelling, with no guess between day and month."""

import datetime as dt
import re
from collections.abc import Iterable

from dateutil import parser

from lepidic.errors import InputError
from lepidic.text import fold

_TIME = r"(?:[ t]\d{1,2}:\d\d.*)?"
_YEAR_FIRST = re.compile(rf"(\d{{4}})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)日?{_TIME}")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(rf"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{{4}}){_TIME}")
YEARS = range(1900, 2200)


class DateColumn:
    """Reads the dates of one column, where 25/03/2024 settles what 01/02/2024 means."""

    def __init__(self, texts: Iterable[str]) -> None:
        pairs = [
            (int(match[1]), int(match[2]))
            for text in texts
            if (match := _YEAR_LAST.fullmatch(fold(text)))
        ]
        self._day_first = any(first > 12 >= second for first, second in pairs)
        self._month_first = any(second > 12 >= first for first, second in pairs)

    def parse(self, text: str) -> dt.date:
        try:
            date = self._parse(fold(text))
        except InputError:
            raise
        except (ValueError, OverflowError):
            date = None
        if date is None or date.year not in YEARS:
            raise InputError(f"{text!r} is no full date. Write dates as YYYY-MM-DD")
        return date

    def _parse(self, text: str) -> dt.date | None:
        if match := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
            return dt.date(*map(int, match.groups()))
        if match := _YEAR_LAST.fullmatch(text):
            first, second, year = map(int, match.groups())
            if max(first, second) > 12 or first == second:
                return dt.date(year, min(first, second), max(first, second))
            if self._day_first == self._month_first:
                raise InputError(
                    f"{text!r} could have its day or its month first. Write dates as YYYY-MM-DD"
                )
            return dt.date(year, *((second, first) if self._day_first else (first, second)))
        if re.search(r"[a-z]{3}", text) and re.search(r"\b\d{4}\b", text):
            # The parser fills in what is missing, which two different defaults give away.
            one, other = (parser.parse(text, default=dt.datetime(2000, n, n)) for n in (1, 3))
            return one.date() if one.date() == other.date() else None
        return None
