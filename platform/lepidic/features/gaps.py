"""The values that some vectors lack, summed up by reason."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from lepidic.text import count


class Gaps:
    def __init__(self, vectors: Iterable[Mapping[str, str]] = ()) -> None:
        self._vectors = 0
        self._outlines: Counter[str] = Counter()
        self._features: dict[str, Counter[str]] = defaultdict(Counter)
        for missing in vectors:
            self.add(missing)

    def add(self, missing: Mapping[str, str]) -> None:
        """One vector's reasons, by feature."""
        self._vectors += 1
        self._outlines.update(set(missing.values()))
        for name, reason in missing.items():
            self._features[reason][name] += 1

    def items(self) -> list[dict[str, Any]]:
        return [
            {"reason": reason, "outlines": self._outlines[reason], "features": list(names)}
            for reason, names in self._features.items()
        ]

    def lines(self) -> Iterator[str]:
        for reason, names in self._features.items():
            which, outlines = names.most_common(1)[0][0], self._outlines[reason]
            if len(names) > 1:
                at_most = "up to " * (min(names.values()) < outlines)
                which = f"{at_most}{count(len(names), 'feature')}, such as {which}"
            where = f" in {outlines:,} of {self._vectors:,} outlines" * (self._vectors > 1)
            yield f"Missing{where}: {which}. The reason: {reason}."
