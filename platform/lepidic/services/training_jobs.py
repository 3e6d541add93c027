"""The jobs of a training: one for each fold, and one that fits the model and reports on it."""

import platform
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from typing import Any

import numpy as np
from sqlalchemy import Row, select
from sqlalchemy.orm import Session

from lepidic import __version__
from lepidic.errors import InputError
from lepidic.features.gaps import Gaps
from lepidic.modeling.cases import Cases, count_folds
from lepidic.modeling.fitting import fit
from lepidic.modeling.recipe import Recipe
from lepidic.modeling.scope import Scope
from lepidic.modeling.validation import Discrimination, validate_fold
from lepidic.services.extraction import is_vector_of, to_matrix
from lepidic.services.feature_sets import profile_of
from lepidic.services.models import report_path
from lepidic.store import Store
from lepidic.store.files import replacing
from lepidic.store.tables import (
    FeatureSet,
    FeatureVector,
    FoldResult,
    Image,
    Member,
    Model,
    Patient,
    Segmentation,
)

LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "skops")


@dataclass(frozen=True)
class Data:
    """The members of a model's cohort that have their features."""

    members: Sequence[Row[Any]]
    cases: Cases
    baseline_cases: Cases

    @property
    def ids(self) -> list[int]:
        return [member.id for member in self.members]


def run_fold(store: Store, model_id: int, fold: int) -> list[FoldResult]:
    """The `fold` job."""
    with store.read() as session:
        model = session.get_one(Model, model_id)
        data = _load(session, model)
    ours, baseline = (
        validate_fold(recipe, cases, fold, model.folds, model.seed)
        for recipe, cases in (
            (Recipe.model_validate(model.recipe), data.cases),
            (Recipe.load("baseline"), data.baseline_cases),
        )
    )
    return [
        FoldResult(
            model_id=model_id,
            fold=fold,
            segmentation_ids=np.take(data.ids, ours.rows).tolist(),
            probabilities=ours.probabilities.tolist(),
            baseline_probabilities=baseline.probabilities.tolist(),
            features=ours.features,
        )
    ]


def fit_model(store: Store, model_id: int) -> list[Model]:
    """The `fit` job."""
    from lepidic.modeling.files import to_bytes  # slow imports, which folds do without
    from lepidic.reports.training import TrainingReport

    with store.read() as session:
        model = session.get_one(Model, model_id)
        data, folds, cohort = _load(session, model), model.fold_results, model.cohort
        failed = len(cohort.members) - len(data.members)
        gaps = _gaps(session, model, data.cases)
    held_out = [outline for fold in folds for outline in fold.segmentation_ids]
    if sorted(held_out) != sorted(data.ids):
        raise InputError("a fold failed, or its cases changed meanwhile. Run the command again")
    row_of = {outline: row for row, outline in enumerate(held_out)}
    order = [row_of[outline] for outline in data.ids]
    probabilities = np.array([row for fold in folds for row in fold.probabilities])[order]
    baseline = np.array([row for fold in folds for row in fold.baseline_probabilities])[order]

    recipe = Recipe.model_validate(model.recipe)
    fitted = fit(recipe, data.cases, model.seed)
    report = TrainingReport(
        name=model.name,
        target=cohort.target,
        recipe=recipe,
        cases=data.cases,
        scope=_scope(data),
        left_out=cohort.left_out | ({"no features": failed} if failed else {}),
        gaps=gaps,
        folds=model.folds,
        seed=model.seed,
        probabilities=probabilities,
        baseline=baseline,
        discrimination=Discrimination.of(data.cases, probabilities, baseline, model.seed),
        fit=fitted,
        selections=Counter(name for fold in folds for name in fold.features),
        profile=profile_of(model.feature_set),
        engine=f"{model.feature_set.engine} {model.feature_set.engine_version}",
        versions={"Lepidic": __version__, "Python": platform.python_version()}
        | {f"{model.feature_set.engine} engine": model.feature_set.engine_version}
        | {name: version(name) for name in LIBRARIES},
    )
    page = report.html().encode()
    with replacing(report_path(store, model.name)) as draft:
        draft.write_bytes(page)
    return [
        Model(
            id=model_id,
            file=store.files.put(to_bytes(fitted.pipeline)),
            report_file=store.files.put(page),
            features=fitted.features,
            scope=asdict(report.scope),
            validation=report.figures(),
            versions=report.versions,
        )
    ]


def _load(session: Session, model: Model) -> Data:
    members = (
        select(Segmentation.id, Segmentation.volume_mm3, Member.label)
        .add_columns(Image.patient_id, Image.thickness_mm, Image.phase, Patient.synthetic)
        .select_from(Member)
        .join(Member.segmentation)
        .join(Segmentation.image)
        .join(Image.patient)
        .where(Member.cohort_id == model.cohort_id)
        .order_by(Member.position)
    )
    values = members.with_only_columns(Segmentation.id, FeatureVector.values)
    vectors = {
        each: dict(session.execute(values.join(FeatureVector, is_vector_of(each))).all())
        for each in {model.feature_set_id, model.baseline_set_id}
    }
    rows = [row for row in session.execute(members) if all(row.id in v for v in vectors.values())]
    classes = model.cohort.classes
    labels = np.array([classes.index(row.label) for row in rows], int)
    numbers: dict[int, int] = {}
    patients = np.array([numbers.setdefault(row.patient_id, len(numbers)) for row in rows], int)
    if count_folds(labels, patients, classes) < model.folds:
        raise InputError("too few cases of a class have features. Put their outlines right")

    def cases(recipe: Recipe, features: FeatureSet) -> Cases:
        matrix = to_matrix([vectors[features.id][row.id] for row in rows], len(features.names))
        columns = recipe.columns(features.names)
        names = [features.names[column] for column in columns]
        return Cases(matrix[:, columns], names, labels, classes, patients)

    ours = cases(Recipe.model_validate(model.recipe), model.feature_set)
    if np.isnan(ours.values).all():
        why = _gaps(session, model, ours)[0]
        raise InputError(f"no case has a value. {why} Use another profile")
    return Data(rows, ours, cases(Recipe.load("baseline"), model.baseline_set))


def _gaps(session: Session, model: Model, cases: Cases) -> list[str]:
    """Why values in `cases` are missing, a sentence for each reason."""
    if not np.isnan(cases.values).any():
        return []
    used = set(cases.names)
    reasons = session.scalars(
        select(FeatureVector.missing)
        .select_from(Member)
        .join(Member.segmentation)
        .join(Segmentation.image)
        .join(FeatureVector, is_vector_of(model.feature_set_id))
        .where(Member.cohort_id == model.cohort_id)
        .order_by(Member.position)
    )
    return list(Gaps({n: why for n, why in each.items() if n in used} for each in reasons).lines())


def _scope(data: Data) -> Scope:
    def span(values: Sequence[float]) -> list[float]:
        return [float(min(values)), float(max(values))]

    baseline = data.baseline_cases
    return Scope(
        nodules=len(data.members),
        patients=len(set(baseline.patients)),
        volume_mm3=span([member.volume_mm3 for member in data.members]),
        mean_hu=span(baseline.values[:, baseline.names.index("original_firstorder_Mean")].tolist()),
        thickness_mm=span([member.thickness_mm for member in data.members]),
        phases=sorted({member.phase.value for member in data.members if member.phase}),
        synthetic=any(member.synthetic for member in data.members),
    )
