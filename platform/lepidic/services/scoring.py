"""Predict the class of each nodule on each of its scans."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Select, bindparam, exists, func, select
from sqlalchemy.orm import Session

from lepidic.clinical.phases import Phase
from lepidic.errors import InputError, about
from lepidic.modeling.recipe import Recipe
from lepidic.modeling.scope import Scope
from lepidic.services.extraction import (
    is_current,
    is_vector_of,
    request_vectors,
    require_any,
    to_matrix,
)
from lepidic.services.feature_sets import require_current
from lepidic.services.models import find_model
from lepidic.services.outcome import Problem
from lepidic.services.selection import Selection
from lepidic.store import Store
from lepidic.store.audit import audit
from lepidic.store.queue import Request, enqueue
from lepidic.store.tables import FeatureVector, Image, Member, Model, Prediction, Segmentation
from lepidic.text import count

TRAINED_ON = "the model was trained on this patient"


def plan_scoring(store: Store, name: str, selection: Selection) -> list[int]:
    with store.write() as session:
        outlines = selection.outlines(session, primary=True)
        model = find_model(session, name)
        require_any(session, outlines)
        jobs = request_predictions(session, outlines, model)
        if jobs:
            audit(session, "score", model=name, outlines=len(jobs))
        return sorted_jobs(jobs)


def count_predictions(store: Store, name: str, selection: Selection) -> dict[str, int]:
    """How many of the outlines the model has put in each class."""
    with store.read() as session:
        model = find_model(session, name)
        found = session.execute(
            selection.outlines(session, primary=True)
            .with_only_columns(Prediction.predicted, func.count())
            .join(Prediction, is_prediction_of(model.id))
            .group_by(Prediction.predicted)
        )
        return dict.fromkeys(model.cohort.classes, 0) | dict(found.all())


def missing_predictions(store: Store, name: str, selection: Selection) -> tuple[int, list[Problem]]:
    """How many outlines lack a prediction, and those of them whose prediction is outdated."""
    with store.read() as session:
        model = find_model(session, name)
        earlier = exists().where(
            Prediction.segmentation_id == Segmentation.id, Prediction.model_id == model.id
        )
        lacking = unscored(selection.outlines(session, primary=True), model)
        found = session.execute(lacking.with_only_columns(Segmentation.id, earlier)).all()
    cause = f"slices have arrived since it was scored. Run `lepidic score {name}`"
    return len(found), [
        Problem(f"segmentation {each}", cause) for each, outdated in found if outdated
    ]


def request_predictions(
    session: Session, outlines: Select[Segmentation], model: Model
) -> dict[int, list[int]]:
    """For each outline that lacks its prediction, the jobs that will make it, in their order."""
    with about(f"model {model.name}"):
        require_current(model.feature_set)
    lacking = unscored(outlines, model)
    extractions = request_vectors(session, lacking, model.feature_set)
    requests = {
        outline: Request(
            "score",
            f"segmentation {outline}",
            {"segmentation_id": outline, "model_id": model.id},
            version=fingerprint,
            needs=[extractions[outline]] if outline in extractions else [],
        )
        for outline, fingerprint in session.execute(
            lacking.with_only_columns(Segmentation.id, Image.fingerprint).order_by(Segmentation.id)
        )
    }
    jobs = zip(requests.items(), enqueue(session, list(requests.values())), strict=True)
    return {outline: [*request.needs, job] for (outline, request), job in jobs}


def unscored(outlines: Select[Segmentation], model: Model) -> Select[Segmentation]:
    """Those that the model could score, and has not scored as their image is now."""
    if phase := model.recipe["phase"]:
        outlines = outlines.where(func.coalesce(Image.phase, Phase.UNENHANCED.value) == phase)
    return outlines.where(~exists().where(is_prediction_of(model.id)))


def sorted_jobs(chains: dict[int, list[int]]) -> list[int]:
    """Every extraction before any scoring, so that like jobs can run in batches."""
    return [job for chain in chains.values() for job in chain[:-1]] + [
        chain[-1] for chain in chains.values()
    ]


def is_prediction_of(model_id: int) -> ColumnElement[bool]:
    """Joins an outline to its prediction for the image as it is now."""
    return (
        (Prediction.segmentation_id == Segmentation.id)
        & (Prediction.model_id == model_id)
        & is_current(Prediction.fingerprint)
    )


@dataclass(frozen=True)
class _Scorer:
    model: Model
    pipeline: Any
    columns: list[int]
    patients: frozenset[int]
    case: Select[*tuple[Any, ...]]
    """The query for all that a prediction needs."""


def score_outline(store: Store, segmentation_id: int, model_id: int) -> list[Prediction]:
    """The `score` job."""
    from lepidic.modeling.fitting import predict  # only a runner pays for importing scikit-learn

    scorer = _scorer(store, model_id)
    model, classes = scorer.model, scorer.model.cohort.classes
    with store.read() as session:
        case = session.execute(scorer.case, {"id": segmentation_id}).first()
    if case is None:
        raise InputError("it has no features. Run `lepidic extract` to see why")
    values = to_matrix([case.values], len(model.feature_set.names))[:, scorer.columns]
    imputes = any(step["step"] == "impute" for step in model.recipe["steps"])
    if np.isnan(values).any() and not imputes:
        name, reason = next(iter(case.missing.items()))
        raise InputError(f"it has no {name}: {reason}. Use a recipe with an impute step")

    (probabilities,) = predict(scorer.pipeline, values, len(classes))
    flags = [TRAINED_ON] if case.patient_id in scorer.patients else []
    flags += Scope(**model.scope).flags(case.volume_mm3, case.thickness_mm, case.phase)
    imputed = Counter(case.missing[name] for name in model.features if name in case.missing)
    flags += [f"{count(number, 'feature')} imputed, as {why}" for why, number in imputed.items()]
    return [
        Prediction(
            segmentation_id=segmentation_id,
            model_id=model_id,
            fingerprint=case.fingerprint,
            predicted=classes[probabilities.argmax()],
            probabilities=dict(zip(classes, probabilities.tolist(), strict=True)),
            flags=flags,
        )
    ]


@lru_cache(maxsize=8)
def _scorer(store: Store, model_id: int) -> _Scorer:
    from lepidic.modeling.files import from_bytes

    with store.read() as session:
        model = session.get_one(Model, model_id)
        assert model.file is not None
        patients = select(Image.patient_id).select_from(Member).join(Segmentation).join(Image)
        return _Scorer(
            model,
            from_bytes(store.files.path(model.file).read_bytes()),
            Recipe.model_validate(model.recipe).columns(model.feature_set.names),
            frozenset(session.scalars(patients.where(Member.cohort_id == model.cohort.id))),
            select(FeatureVector.values, FeatureVector.missing, Segmentation.volume_mm3)
            .add_columns(Image.patient_id, Image.thickness_mm, Image.phase, Image.fingerprint)
            .select_from(Segmentation)
            .join(Segmentation.image)
            .join(FeatureVector, is_vector_of(model.feature_set_id))
            .where(Segmentation.id == bindparam("id")),
        )
