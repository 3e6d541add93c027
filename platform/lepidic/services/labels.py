"""A nodule's class under a target: a grouping of histology, or any imported column."""

import datetime as dt
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from lepidic.clinical.targets import TARGETS
from lepidic.errors import InputError
from lepidic.store.tables import Attribute, Nodule
from lepidic.text import fold, listing, slug

MAX_CLASSES = 10
PROCEDURE_DATES = ("biopsy_date", "treatment_date")
"""Attributes that, like pathology's own date, mark when a nodule stopped being untouched."""


@dataclass(frozen=True)
class Labeller:
    target: str
    classes: Sequence[str]
    label: Callable[[Nodule], str | None]
    why_not: Callable[[Nodule], str]

    @property
    def is_histology(self) -> bool:
        return self.target in TARGETS


def labeller(session: Session, target: str) -> Labeller:
    if fold(target) in TARGETS:
        return _by_histology(fold(target))
    return _by_column(session, target)


def first_procedure(nodule: Nodule) -> dt.date | None:
    """From this day on, a scan may show a needle track, a resection or a treatment's effect."""
    marks = {slug(name) for name in PROCEDURE_DATES}
    dates = [dt.date.fromisoformat(each.value) for each in nodule.attributes if each.slug in marks]
    dates += [report.procedure_date for report in nodule.reports if report.procedure_date]
    return min(dates, default=None)


def _by_histology(name: str) -> Labeller:
    def label(nodule: Nodule) -> str | None:
        report = nodule.diagnosis
        if report is None or report.histology is None:
            return None
        return TARGETS[name].classify(report.histology, report.pattern)

    def why_not(nodule: Nodule) -> str:
        return "histology outside the target's classes" if nodule.diagnosis else "no histology"

    return Labeller(name, list(TARGETS[name].classes), label, why_not)


def _by_column(session: Session, target: str) -> Labeller:
    column = select(Attribute.name, Attribute.value).filter_by(slug=slug(target))
    found = sorted(session.execute(column.distinct()).all())
    if not found:
        columns = sorted(session.scalars(select(Attribute.name).distinct()))
        raise InputError(
            f"there is no target {target!r}. Name one of {listing(TARGETS)}, or an imported column"
            + (f": {listing(columns)}" if columns else "")
        )
    spelling: dict[str, str] = {}
    for value in sorted((value for _, value in found), key=lambda value: (len(value), value)):
        spelling.setdefault(fold(value), value)
    if len(spelling) > MAX_CLASSES:
        raise InputError(
            f"the column {target!r} has {len(spelling)} different values, and a target may have "
            f"{MAX_CLASSES} classes. Import a column that groups them"
        )

    def label(nodule: Nodule) -> str | None:
        values = (each.value for each in nodule.attributes if each.slug == slug(target))
        return next((spelling[fold(value)] for value in values), None)

    name = found[0].name
    order = sorted(spelling, key=lambda text: text.zfill(20) if text.isdecimal() else text)
    return Labeller(name, [spelling[text] for text in order], label, lambda _: f"no {name}")
