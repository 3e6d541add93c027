from dataclasses import replace

import numpy as np
import pytest
import skops.io
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import FunctionTransformer, scale

from lepidic.errors import InputError
from lepidic.modeling import files
from lepidic.modeling.cases import Cases, count_folds
from lepidic.modeling.fitting import fit, split
from lepidic.modeling.recipe import Recipe
from lepidic.modeling.steps import BestByAnova
from lepidic.modeling.validation import validate_fold

RADIOMICS = Recipe.load("radiomics")


def noise(seed, patients=80, features=300, copies=1, classes="ab"):
    values = np.random.default_rng(seed).normal(size=(patients, features))
    rows = np.repeat(np.arange(patients), copies)
    names = [f"f{n}" for n in range(features)]
    return Cases(values[rows], names, rows % len(classes), classes, rows)


def validated_auc(cases, seed):
    folds = [validate_fold(RADIOMICS, cases, fold, 5, seed) for fold in range(5)]
    labels = np.concatenate([cases.labels[fold.rows] for fold in folds])
    return roc_auc_score(labels, np.concatenate([fold.probabilities[:, 1] for fold in folds]))


def test_noise_and_repeated_nodules_give_chance_though_a_leak_would_not():
    def mean_auc(change):
        return np.mean([validated_auc(change(noise(seed, copies=2)), seed) for seed in range(5)])

    def select_first(cases):
        best = SelectKBest(k=20).fit_transform(cases.values, cases.labels)
        return replace(cases, values=best, names=cases.names[:20])

    assert mean_auc(lambda cases: cases) == pytest.approx(0.5, abs=0.07)
    assert mean_auc(select_first) > 0.7
    assert mean_auc(lambda cases: replace(cases, patients=np.arange(160))) > 0.65


@given(st.integers(0, 10**6))
def test_folds_test_every_case_once_and_split_no_patient(seed):
    cases = replace(noise(seed, 60, 1), patients=np.random.default_rng(seed).integers(0, 25, 60))
    folds = split(cases, 5, seed)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(60))
    assert not any(set(cases.patients[train]) & set(cases.patients[test]) for train, test in folds)


def test_the_baseline_is_plain_logistic_regression_on_log_volume_and_mean_hu():
    recipe, cases = Recipe.load("baseline"), noise(0, 200, 2)
    log_volume, hu = (cases.values + cases.labels[:, None]).T
    cases = replace(cases, values=np.column_stack([np.exp(log_volume), hu]), names=recipe.features)
    inputs = scale(np.column_stack([log_volume, hu]))
    expected = LogisticRegression(C=1e9).fit(inputs, cases.labels).predict_proba(inputs)
    found = fit(recipe, cases, 0).pipeline.predict_proba(cases.values)
    assert found == pytest.approx(expected, abs=1e-3)


def test_the_smallest_cohort_with_gaps_and_constants_still_validates():
    cases = noise(0, 12, 6, classes="abcd")
    cases.values[:, 0], cases.values[:, 1], cases.values[3, 2] = 7, np.nan, np.nan
    assert count_folds(cases.labels, cases.patients, cases.classes) == 3
    fold = validate_fold(RADIOMICS, cases, 0, 3, 0)
    assert fold.probabilities.sum(axis=1) == pytest.approx(1)
    assert not {"f0", "f1"} & set(fold.features)
    with pytest.raises(InputError, match="f1 is missing"):
        fit(RADIOMICS.model_copy(update={"steps": RADIOMICS.steps[1:]}), cases, 0)


def test_of_correlated_features_the_most_telling_is_kept():
    cases = noise(0, 200, 3)
    signal = cases.values[:, 0] + 2 * cases.labels
    values = np.column_stack([signal + 0.4 * cases.values[:, 1], signal, cases.values[:, 2]])
    assert BestByAnova(correlation=0.9).fit(values, cases.labels).support_.tolist() == [
        False,
        True,
        True,
    ]


def test_a_model_file_predicts_the_same_and_runs_no_foreign_code():
    cases = noise(0, features=30)
    pipeline = fit(RADIOMICS, cases, 0).pipeline
    loaded = files.from_bytes(files.to_bytes(pipeline))
    assert np.array_equal(loaded.predict_proba(cases.values), pipeline.predict_proba(cases.values))
    with pytest.raises(skops.io.exceptions.UntrustedTypesFoundException):
        files.from_bytes(skops.io.dumps(FunctionTransformer(print)))
