import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import confusion_matrix, roc_auc_score

from lepidic.stats.auc import Estimate, resampled_aucs, weighted_auc
from lepidic.stats.classification import calibration, confusion


def estimate(labels, scores, patients):
    probabilities = np.column_stack([-scores, scores])
    return Estimate.from_resamples(resampled_aucs(labels, probabilities, patients, 0).mean(axis=1))


@given(st.integers(0, 10**6))
def test_weighted_auc_with_ties_equals_scikit_learns(seed):
    random = np.random.default_rng(seed)
    positive, scores, weights = (
        np.arange(30) % 3 == 0,
        random.random(30).round(1),
        random.random(30),
    )
    expected = roc_auc_score(positive, scores, sample_weight=weights)
    assert weighted_auc(positive, scores, weights[None]) == pytest.approx([expected])


def test_several_classes_give_the_macro_average_and_their_confusion():
    labels = np.arange(90) % 3
    probabilities = np.random.default_rng(0).dirichlet([1, 1, 1], 90)
    found = resampled_aucs(labels, probabilities, np.arange(90), 0)[0].mean()
    assert found == pytest.approx(roc_auc_score(labels, probabilities, multi_class="ovr"))
    expected = confusion_matrix(labels, probabilities.argmax(axis=1))
    assert np.array_equal(confusion(labels, probabilities), expected)


def test_the_interval_is_as_wide_as_hanley_and_mcneil_say_and_copies_do_not_narrow_it():
    labels = np.arange(400) % 2
    scores = np.random.default_rng(0).normal(labels)
    once = estimate(labels, scores, np.arange(400))
    a = once.value
    variance = (a * (1 - a) + 199 * (a / (2 - a) + 2 * a * a / (1 + a) - 2 * a * a)) / 200**2
    assert once.high - once.low == pytest.approx(2 * 1.96 * variance**0.5, rel=0.1)
    copied = estimate(*(np.repeat(each, 5) for each in (labels, scores, np.arange(400))))
    assert (copied.low, copied.high) == pytest.approx((once.low, once.high))


def test_true_probabilities_lie_on_the_diagonal():
    probabilities, draws = np.random.default_rng(0).random((2, 20_000))
    predicted, observed = calibration(draws < probabilities, probabilities)
    assert observed == pytest.approx(predicted, abs=0.03)
    assert predicted == pytest.approx(np.arange(0.05, 1, 0.1), abs=0.02)
