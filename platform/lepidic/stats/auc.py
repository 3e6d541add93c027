"""The area under the ROC curve, with an interval that treats a patient as one draw."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 2000
RESAMPLES_AT_ONCE = 50  # bounds the memory that a large cohort takes

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def from_resamples(cls, values: Floats) -> Self:
        """The first value is that of the cases themselves; the rest are of resamples."""
        low, high = np.nanpercentile(values[1:], [2.5, 97.5])
        return cls(float(values[0]), float(low), float(high))


def weighted_auc(positive: NDArray[np.bool_], scores: Floats, weights: Floats) -> Floats:
    """The AUC for each row of case weights; NaN where one side has no weight. Ties count half."""
    order = np.argsort(scores, kind="stable")
    _, ties = np.unique(scores[order], return_index=True)
    positives = np.add.reduceat((weights * positive)[:, order], ties, axis=1)
    negatives = np.add.reduceat((weights * ~positive)[:, order], ties, axis=1)
    wins = (positives * (negatives.cumsum(axis=1) - negatives / 2)).sum(axis=1)
    with np.errstate(invalid="ignore"):
        return wins / (positives.sum(axis=1) * negatives.sum(axis=1))


def resampled_aucs(
    labels: Integers, probabilities: Floats, patients: Integers, seed: int
) -> Floats:
    """Each class against the rest (columns), for the cases and then each resample of patients.

    The same patients and seed give the same resamples, so two models' rows can be subtracted.
    """
    _, patient_of = np.unique(patients, return_inverse=True)
    size = int(patient_of.max()) + 1
    random = np.random.default_rng(seed)

    def aucs(draws: Floats) -> Floats:
        weights = draws[:, patient_of]
        columns = enumerate(probabilities.T)
        return np.column_stack(
            [weighted_auc(labels == k, scores, weights) for k, scores in columns]
        )

    blocks = [
        aucs(random.multinomial(size, np.full(size, 1 / size), RESAMPLES_AT_ONCE).astype(float))
        for _ in range(RESAMPLES // RESAMPLES_AT_ONCE)
    ]
    return np.vstack([aucs(np.ones((1, size))), *blocks])
