"""The values that some vectors lack, summed up by reason."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from lepidic.text import count


class Gaps:
    def __init__(self) -> None:
        self._vectors = 0
        self._outlines: Counter[str] = Counter()
        self._features: dict[str, dict[str, None]] = defaultdict(dict)

    def add(self, missing: Mapping[str, str]) -> None:
        """One vector's reasons, by feature."""
        self._vectors += 1
        self._outlines.update(set(missing.values()))
        for name, reason in missing.items():
            self._features[reason][name] = None

    def items(self) -> list[dict[str, Any]]:
        return [
            {"reason": reason, "outlines": self._outlines[reason], "features": list(names)}
            for reason, names in self._features.items()
        ]

    def lines(self) -> Iterator[str]:
        for reason, (first, *others) in self._features.items():
            which = f"{first} and {count(len(others), 'other')} are" if others else f"{first} is"
            where = f" in {count(self._outlines[reason], 'outline')}" if self._vectors > 1 else ""
            yield f"{which} missing{where}: {reason}."
