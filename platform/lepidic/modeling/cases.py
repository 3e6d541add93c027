"""The table that a model learns from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lepidic.errors import InputError
from lepidic.stats.auc import Floats, Integers
from lepidic.text import count, listing

MAX_FOLDS = 5
MIN_PATIENTS_PER_CLASS = 3


@dataclass(frozen=True, eq=False)
class Cases:
    values: Floats
    """A row per case, and a column per name."""
    names: Sequence[str]
    labels: Integers
    """Indices into `classes`."""
    classes: Sequence[str]
    patients: Integers

    def take(self, rows: Integers) -> Self:
        return replace(
            self, values=self.values[rows], labels=self.labels[rows], patients=self.patients[rows]
        )


def patients_per_class(labels: Integers, patients: Integers, classes: Sequence[str]) -> list[int]:
    return [len(np.unique(patients[labels == label])) for label in range(len(classes))]


def count_folds(labels: Integers, patients: Integers, classes: Sequence[str]) -> int:
    """As many folds as each class can fill, up to five."""
    sizes = patients_per_class(labels, patients, classes)
    if min(sizes) < MIN_PATIENTS_PER_CLASS:
        found = listing(
            f"{name} has {count(n, 'patient')}" for name, n in zip(classes, sizes, strict=True)
        )
        raise InputError(
            f"validation needs {MIN_PATIENTS_PER_CLASS} patients in each class, and {found}. "
            "Add cases, or choose a target that merges or leaves out the small classes"
        )
    return min(MAX_FOLDS, *sizes)
