"""Fit a recipe. Whatever is learnt or chosen here sees only the cases that it is given."""

import warnings
from dataclasses import dataclass
from typing import assert_never

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from lepidic.errors import InputError
from lepidic.modeling.cases import MAX_FOLDS, Cases, patients_per_class
from lepidic.modeling.recipe import Anova, Impute, Log, Prune, Recipe, Scale, Step, matching
from lepidic.modeling.steps import BestByAnova, LogOfPositive
from lepidic.stats.auc import Floats, Integers

MAX_ITERATIONS = 2000
LEAST_PROBABILITY = 1e-12


@dataclass(frozen=True)
class Fit:
    pipeline: Pipeline
    features: list[str]
    """Those that reach the classifier."""


def split(cases: Cases, folds: int, seed: int) -> list[tuple[Integers, Integers]]:
    """Training and test rows. No patient is on both sides, and classes are spread evenly."""
    splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=seed)
    return list(splitter.split(cases.values, cases.labels, cases.patients))


def fit(recipe: Recipe, cases: Cases, seed: int) -> Fit:
    steps, features, values = _fit_steps(recipe, cases)
    classifier = _logistic(_choose_penalty(recipe, cases, seed), values, cases.labels)
    return Fit(make_pipeline(*steps, classifier), features)


def predict(classifier: BaseEstimator, values: Floats, classes: int) -> Floats:
    """A column for each class, even for one that a small fold never saw."""
    probabilities = np.zeros((len(values), classes))
    if len(values):
        probabilities[:, classifier.classes_] = classifier.predict_proba(values)
    return probabilities


def _fit_steps(recipe: Recipe, cases: Cases) -> tuple[list[BaseEstimator], list[str], Floats]:
    steps, names, values = [], list(cases.names), cases.values
    for step in recipe.steps:
        if isinstance(step, Scale | Prune | Anova):
            _require_complete(values, names)
        steps.append(_estimator(step, names))
        values = steps[-1].fit_transform(values, cases.labels)
        names = steps[-1].get_feature_names_out(names).tolist()
    _require_complete(values, names)
    return steps, names, values


def _estimator(step: Step, names: list[str]) -> BaseEstimator:
    match step:
        case Impute():
            return SimpleImputer(strategy="median", keep_empty_features=True)
        case Log():
            return LogOfPositive(matching(names, step.features))
        case Scale():
            return StandardScaler()
        case Prune():
            return BestByAnova(correlation=step.correlation)
        case Anova():
            return BestByAnova(keep=step.keep)
    assert_never(step)


def _logistic(c: float, values: Floats, labels: Integers) -> LogisticRegression:
    try:
        with warnings.catch_warnings(action="error", category=ConvergenceWarning):
            return LogisticRegression(C=c, max_iter=MAX_ITERATIONS).fit(values, labels)
    except ConvergenceWarning:
        raise InputError(f"the fit with C = {c:g} does not converge. Use a smaller C") from None


def _choose_penalty(recipe: Recipe, cases: Cases, seed: int) -> float:
    """The C with the least log loss in inner folds, whose steps are fitted once for all of them."""
    candidates = sorted(recipe.classifier.C)
    if len(candidates) == 1:
        return candidates[0]
    fewest = min(patients_per_class(cases.labels, cases.patients, cases.classes))
    if fewest < 2:  # nothing can be held out
        return candidates[len(candidates) // 2]
    losses = np.zeros(len(candidates))
    for train_rows, test_rows in split(cases, min(MAX_FOLDS, fewest), seed):
        train, test = cases.take(train_rows), cases.take(test_rows)
        if len(set(train.labels)) < 2 or not test_rows.size:
            continue
        steps, _, values = _fit_steps(recipe, train)
        held_out = make_pipeline(*steps).transform(test.values)
        for index, c in enumerate(candidates):
            classifier = _logistic(c, values, train.labels)
            probabilities = predict(classifier, held_out, len(cases.classes))
            of_truth = probabilities[np.arange(len(held_out)), test.labels]
            losses[index] -= np.log(np.maximum(of_truth, LEAST_PROBABILITY)).sum()
    return candidates[int(losses.argmin())]


def _require_complete(values: Floats, names: list[str]) -> None:
    if (gaps := np.isnan(values).any(axis=0)).any():
        raise InputError(
            f"{names[gaps.argmax()]} is missing for some cases. Start the recipe with `impute`"
        )
