"""How often a classifier is right, and whether its probabilities mean what they say."""

import numpy as np
from numpy.typing import NDArray

from lepidic.stats.auc import Floats, Integers

CASES_PER_CALIBRATION_GROUP = 20


def confusion(labels: Integers, probabilities: Floats) -> Integers:
    """True classes in rows, the most probable ones in columns."""
    classes = probabilities.shape[1]
    cells = labels * classes + probabilities.argmax(axis=1)
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def calibration(positive: NDArray[np.bool_], probabilities: Floats) -> tuple[Floats, Floats]:
    """The mean probability and the share of positives, in 3 to 10 groups of equal size."""
    count = int(np.clip(len(positive) // CASES_PER_CALIBRATION_GROUP, 3, 10))
    groups = np.array_split(np.argsort(probabilities, kind="stable"), count)
    predicted, observed = np.transpose(
        [(probabilities[group].mean(), positive[group].mean()) for group in groups]
    )
    return predicted, observed
