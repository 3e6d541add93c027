"""Deal out classes and traits evenly, so that even a small cohort is like the published one."""

import itertools
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from lepidic.clinical.histology import Histology
from lepidic.synthetic.classes import CLASSES, PUBLISHED

# A rare class runs ahead of its share until it has enough patients for five folds.
LEAST_AFTER = {8: 2, 18: 3, 26: 4, 32: 5}


def class_rotation() -> Iterator[tuple[Histology, int]]:
    """Each labelled patient's class, and how many patients of that class came before."""
    total = sum(column.nodules for column in PUBLISHED.values())
    counts = dict.fromkeys(CLASSES, 0)
    for dealt in itertools.count(1):
        least = max((n for by, n in LEAST_AFTER.items() if dealt > by - len(CLASSES)), default=1)
        behind = [name for name in CLASSES if counts[name] < least]
        owed = {name: PUBLISHED[name].nodules * dealt / total - counts[name] for name in CLASSES}
        chosen = max(behind or CLASSES, key=owed.__getitem__)
        yield chosen, counts[chosen]
        counts[chosen] += 1


def even_quantiles(rank: int, start: NDArray[np.float64]) -> NDArray[np.float64]:
    """The `rank`th of a run of points that fills the unit cube evenly, however short it is."""
    steps = np.array([(1 + np.sqrt(5)) / 2, *np.sqrt([2, 3, 11, 7])])
    return (start + rank * steps) % 1
