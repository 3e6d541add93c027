"""The pipeline steps that scikit-learn lacks. Model files name these classes: never move one."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.feature_selection import SelectorMixin, f_classif

from lepidic.errors import InputError
from lepidic.stats.auc import Floats, Integers

LOG_FLOOR = 0.1  # of the least value in training


class LogOfPositive(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Takes the logarithm of those of `columns` that were positive throughout training."""

    def __init__(self, columns: list[int]) -> None:
        self.columns = columns

    def fit(self, values: Floats, labels: Integers | None = None) -> Self:
        self.n_features_in_ = values.shape[1]
        least = np.fmin.reduce(values[:, self.columns], axis=0)
        self.logged_ = np.array(self.columns, int)[least > 0]
        self.floor_ = least[least > 0] * LOG_FLOOR
        return self

    def transform(self, values: Floats) -> Floats:
        values = values.copy()
        values[:, self.logged_] = np.log(np.maximum(values[:, self.logged_], self.floor_))
        return values


class BestByAnova(SelectorMixin, BaseEstimator):
    """Takes features in order of their F, passing over any too like one that it has taken."""

    def __init__(self, keep: int | None = None, correlation: float | None = None) -> None:
        self.keep = keep
        self.correlation = correlation

    def fit(self, values: Floats, labels: Integers) -> Self:
        self.n_features_in_ = values.shape[1]
        varying = np.flatnonzero(np.ptp(values, axis=0) > 0)
        if not varying.size:
            raise InputError("no feature differs between the cases. Check that their images differ")
        with warnings.catch_warnings(action="ignore"):  # no spread within classes: F is infinite
            scores, _ = f_classif(values[:, varying], labels)
        # Rounded, so that twins such as energy and total energy rank alike on every machine.
        ranked = varying[np.argsort(-np.abs(scores).astype(np.float32), kind="stable")]
        if self.correlation is not None:
            alike = np.abs(np.atleast_2d(np.corrcoef(values[:, ranked].T))) > self.correlation
            taken = np.ones(len(ranked), bool)
            for rank in range(len(ranked)):
                taken[rank] = not alike[rank, :rank][taken[:rank]].any()
            ranked = ranked[taken]
        self.support_ = np.isin(np.arange(self.n_features_in_), ranked[: self.keep])
        return self

    def _get_support_mask(self) -> NDArray[np.bool_]:
        return self.support_
