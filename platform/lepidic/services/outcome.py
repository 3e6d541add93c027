"""What became of a batch."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from lepidic.errors import InputError

Advance = Callable[[int, int], None]
"""Told how many items are done, and how many there are."""


def unwatched(done: int, total: int) -> None:
    """The `Advance` of a caller that shows no progress."""


@dataclass(frozen=True)
class Problem:
    item: str
    cause: str


@dataclass
class Outcome:
    stored: Counter[str] = field(default_factory=Counter)
    unchanged: Counter[str] = field(default_factory=Counter)
    set_aside: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    outlines: set[int] = field(default_factory=set)
    """Those that the batch has brought so far, new or not."""

    def refuse(self, item: object, cause: object) -> None:
        self.problems.append(Problem(str(item), str(cause)))

    @contextmanager
    def item(self, name: object) -> Iterator[None]:
        """Note what is wrong with one item, so that the batch can go on."""
        before = self.stored.copy()
        try:
            yield
        except InputError as error:
            self.stored = before
            self.refuse(name, error)
