"""Plan a training: its extractions, then its folds, then a job that gathers them."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from lepidic.errors import InputError
from lepidic.features import ENGINE
from lepidic.modeling.cases import count_folds
from lepidic.modeling.recipe import Recipe
from lepidic.services.cohorts import select_cohort
from lepidic.services.extraction import request_vectors
from lepidic.services.feature_sets import feature_set, profile_of
from lepidic.services.models import SUBJECT, is_failure_of_model, report_path
from lepidic.services.selection import Selection
from lepidic.store import Store, queue
from lepidic.store.audit import audit
from lepidic.store.files import replacing
from lepidic.store.queue import Request
from lepidic.store.tables import Cohort, Job, Model

_NAME = re.compile(r"\w[\w.-]{0,59}")


@dataclass(frozen=True)
class Training:
    name: str
    recipe: Recipe
    target: str
    selection: Selection
    profile: str | None = None
    seed: int = 0
    engine: str = ENGINE

    def __post_init__(self) -> None:
        if not _NAME.fullmatch(self.name):
            raise InputError(
                f"{self.name!r} cannot name a model. Use up to 60 letters, digits, dots and dashes"
            )


def plan_training(store: Store, training: Training) -> list[int]:
    """The same training again does only what is left of it. Another under its name is refused."""
    with store.write() as session:
        with session.no_autoflush:
            model = _new_model(session, training)
        same_name = select(Model).where(func.lower(Model.name) == func.lower(training.name))
        earlier = session.scalar(same_name)
        failed = session.scalar(same_name.where(exists().where(is_failure_of_model())))
        if earlier and not failed and _design(earlier) == _design(model):
            return [] if earlier.file else _request(session, earlier)
        if earlier and earlier.file:
            raise InputError(
                f"a model {earlier.name!r} exists, with other cases or settings. Choose a new name"
            )
        if earlier:
            _discard(session, earlier, keep=model.cohort)
        if model.cohort.id is None:
            model.cohort.name = _free_cohort_name(session, training.name)
        session.add(model)
        session.flush()
        audit(session, "train", model=model.name, nodules=len(model.cohort.members))
        return _request(session, model)


def training_result(store: Store, name: str) -> dict[str, Any]:
    """Also puts the report where a person can open it."""
    with store.read() as session:
        model = session.scalars(select(Model).filter_by(name=name)).one()
    if model.report_file is None:
        return {"model": name, "report": None, "validation": None}
    with replacing(report := report_path(store, name)) as draft:
        draft.write_bytes(store.files.path(model.report_file).read_bytes())
    return {"model": name, "report": str(report), "validation": model.validation}


def _new_model(session: Session, training: Training) -> Model:
    recipe = training.recipe
    features = feature_set(session, training.profile or recipe.profile, training.engine)
    recipe.columns(features.names)
    baseline = Recipe.load("baseline")
    is_of_own_voxels = not profile_of(features).in_effect()
    has_baseline = is_of_own_voxels and set(baseline.features) <= set(features.names)
    baseline_set = features if has_baseline else feature_set(session, baseline.profile)
    cohort = select_cohort(session, training.target, recipe.phase, training.selection)
    labels = np.array([cohort.classes.index(member.label) for member in cohort.members])
    patients = np.array([member.segmentation.nodule.patient_id for member in cohort.members])
    return Model(
        name=training.name,
        recipe=recipe.model_dump(mode="json") | {"profile": features.profile_name},
        cohort=cohort,
        feature_set=features,
        baseline_set=baseline_set,
        folds=count_folds(labels, patients, cohort.classes),
        seed=training.seed,
    )


def _design(model: Model) -> tuple[object, ...]:
    cases = [(member.segmentation.id, member.label) for member in model.cohort.members]
    return model.name, model.recipe, model.feature_set.id, model.seed, model.cohort.target, cases


def _discard(session: Session, unfinished: Model, keep: Cohort) -> None:
    queue.remove(session, Job.subject == SUBJECT + unfinished.name)
    cohort = unfinished.cohort
    users = session.scalars(select(Model).filter_by(cohort=cohort)).all()
    session.delete(unfinished)
    if users == [unfinished] and cohort.name == unfinished.name and cohort is not keep:
        session.delete(cohort)
    session.flush()


def _free_cohort_name(session: Session, wanted: str) -> str:
    taken = set(session.scalars(select(Cohort.name)))
    names = (wanted, *(f"{wanted}-{number}" for number in range(2, len(taken) + 2)))
    return next(name for name in names if name not in taken)


def _request(session: Session, model: Model) -> list[int]:
    outlines = Selection(cohort=model.cohort.name).outlines(session, primary=False)
    extractions = [
        job
        for features in dict.fromkeys([model.feature_set, model.baseline_set])
        for job in request_vectors(session, outlines, features).values()
    ]
    subject, arguments = SUBJECT + model.name, {"model_id": model.id}
    requests = [
        Request("fold", subject, arguments | {"fold": fold}, extractions)
        for fold in range(model.folds)
    ]
    folds = queue.enqueue(session, requests)
    return extractions + folds + queue.enqueue(session, [Request("fit", subject, arguments, folds)])
