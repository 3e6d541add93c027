"""How well a recipe does on patients that its fit never saw."""

from dataclasses import dataclass
from typing import Self

from lepidic.modeling.cases import Cases
from lepidic.modeling.fitting import fit, predict, split
from lepidic.modeling.recipe import Recipe
from lepidic.stats.auc import Estimate, Floats, Integers, resampled_aucs


@dataclass(frozen=True, eq=False)
class Fold:
    rows: Integers
    probabilities: Floats
    features: list[str]


def validate_fold(recipe: Recipe, cases: Cases, fold: int, folds: int, seed: int) -> Fold:
    """Folds depend on labels, patients and the seed alone, so each can run anywhere."""
    train, test = split(cases, folds, seed)[fold]
    fitted = fit(recipe, cases.take(train), seed)
    probabilities = predict(fitted.pipeline, cases.values[test], len(cases.classes))
    return Fold(test, probabilities, fitted.features)


@dataclass(frozen=True)
class Discrimination:
    """AUCs of pooled out-of-fold predictions. Over several classes, they are macro averages."""

    auc: Estimate
    baseline_auc: Estimate
    gain: Estimate
    by_class: list[Estimate]
    baseline_by_class: list[Estimate]

    @classmethod
    def of(cls, cases: Cases, probabilities: Floats, baseline: Floats, seed: int) -> Self:
        ours, theirs = (
            resampled_aucs(cases.labels, each, cases.patients, seed)
            for each in (probabilities, baseline)
        )
        return cls(
            auc=Estimate.from_resamples(ours.mean(axis=1)),
            baseline_auc=Estimate.from_resamples(theirs.mean(axis=1)),
            gain=Estimate.from_resamples((ours - theirs).mean(axis=1)),
            by_class=[Estimate.from_resamples(column) for column in ours.T],
            baseline_by_class=[Estimate.from_resamples(column) for column in theirs.T],
        )
