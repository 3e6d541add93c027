"""The report on a model: how good it is, how sure that is, and how it was made."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import jinja2
import numpy as np
from sklearn.metrics import roc_curve

from lepidic import RESEARCH_USE
from lepidic.features import Profile
from lepidic.features.summary import summary
from lepidic.modeling.cases import Cases, patients_per_class
from lepidic.modeling.fitting import Fit
from lepidic.modeling.recipe import Recipe
from lepidic.modeling.scope import Scope
from lepidic.modeling.validation import Discrimination
from lepidic.reports import figures
from lepidic.reports.figures import Curve
from lepidic.stats.auc import RESAMPLES, Floats, Integers
from lepidic.stats.classification import calibration, confusion

FEW_PATIENTS = 20
_PAGES = jinja2.Environment(
    loader=jinja2.PackageLoader("lepidic.reports"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True, eq=False)
class TrainingReport:
    name: str
    target: str
    recipe: Recipe
    cases: Cases
    scope: Scope
    left_out: Mapping[str, int]
    gaps: list[str]
    folds: int
    seed: int
    probabilities: Floats
    """Out of fold, as are the baseline's."""
    baseline: Floats
    discrimination: Discrimination
    fit: Fit
    selections: Mapping[str, int]
    """In how many folds each feature reached the classifier."""
    profile: Profile
    engine: str
    versions: dict[str, str]

    @cached_property
    def confusion(self) -> Integers:
        return confusion(self.cases.labels, self.probabilities)

    @property
    def recalls(self) -> Floats:
        return self.confusion.diagonal() / self.confusion.sum(axis=1)

    def figures(self) -> dict[str, Any]:
        """The headline figures, for the store and for scripts."""
        found = self.discrimination
        estimates = {"auc": found.auc, "baseline_auc": found.baseline_auc, "gain": found.gain}
        return {
            name + suffix: value
            for name, each in estimates.items()
            for suffix, value in (("", each.value), ("_low", each.low), ("_high", each.high))
        } | {
            "accuracy": float(self.confusion.trace() / self.confusion.sum()),
            "balanced_accuracy": float(self.recalls.mean()),
            "nodules": self.scope.nodules,
            "patients": self.scope.patients,
            "left_out": dict(self.left_out),
            "missing": self.gaps,
            "folds": self.folds,
            "synthetic": self.scope.synthetic,
        }

    def html(self) -> str:
        cases = self.cases
        patients = patients_per_class(cases.labels, cases.patients, cases.classes)
        watermark = "Synthetic data" if self.scope.synthetic else ""
        return _PAGES.get_template("training.html").render(
            report=self,
            found=self.discrimination,
            figures=self.figures(),
            classes=cases.classes,
            shown_classes=[cases.classes[label] for label in self._shown],
            patients=patients,
            small_classes=[
                n for n, size in zip(cases.classes, patients, strict=True) if size < FEW_PATIENTS
            ],
            profile_summary=summary(self.profile),
            is_baseline=np.array_equal(self.probabilities, self.baseline),
            roc=figures.roc(self._roc_curves(), watermark),
            calibration=figures.calibration(self._calibration_curves(), watermark),
            weights=self._weights(),
            penalty=self.fit.pipeline[-1].C,
            few_patients=FEW_PATIENTS,
            resamples=RESAMPLES,
            research_use=RESEARCH_USE,
        )

    @property
    def _shown(self) -> range:
        """Of two classes, the first's curves and weights only mirror the second's."""
        return range(1 if len(self.cases.classes) == 2 else 0, len(self.cases.classes))

    def _roc_curves(self) -> list[Curve]:
        def curve(
            name: str, label: int, scores: Floats, auc: float, baseline: bool = False
        ) -> Curve:
            x, y, _ = roc_curve(self.cases.labels == label, scores[:, label])
            return Curve(f"{name} (AUC {auc:.2f})", x, y, baseline)

        found = self.discrimination
        if len(self._shown) > 1:
            return [
                curve(
                    self.cases.classes[label],
                    label,
                    self.probabilities,
                    found.by_class[label].value,
                )
                for label in self._shown
            ]
        return [
            curve("This model", 1, self.probabilities, found.auc.value),
            curve("Size and mean HU", 1, self.baseline, found.baseline_auc.value, baseline=True),
        ]

    def _calibration_curves(self) -> list[Curve]:
        return [
            Curve(
                f"Class {self.cases.classes[label]}",
                *calibration(self.cases.labels == label, self.probabilities[:, label]),
            )
            for label in self._shown
        ]

    def _weights(self) -> list[tuple[str, list[float]]]:
        """Each feature with its coefficients, the strongest first."""
        coefficients = self.fit.pipeline[-1].coef_.T
        order = np.argsort(-np.abs(coefficients).max(axis=1), kind="stable")
        return [(self.fit.features[index], coefficients[index].tolist()) for index in order]
