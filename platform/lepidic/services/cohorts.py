"""Choose one outline and one label for each nodule."""

import datetime as dt
from collections import Counter, defaultdict
from dataclasses import asdict, replace

from sqlalchemy import func, select
from sqlalchemy.orm import Session, contains_eager, selectinload

from lepidic.clinical.phases import Phase
from lepidic.errors import InputError
from lepidic.services.labels import first_procedure, labeller
from lepidic.services.selection import Selection, find_cohort
from lepidic.store.tables import Cohort, Image, Member, Nodule, Segmentation, Series
from lepidic.text import listing


class _LeftOutError(Exception):
    """Why a nodule gives no case."""


def select_cohort(
    session: Session, target: str, phase: Phase | None, selection: Selection
) -> Cohort:
    """A new cohort, or the named one. With its own target, that keeps its frozen labels."""
    labels = labeller(session, target)
    frozen: dict[int, str] = {}
    if (
        selection.cohort
        and (named := find_cohort(session, selection.cohort)).target == labels.target
    ):
        if not (selection.site or phase):
            return named
        frozen = {member.segmentation_id: member.label for member in named.members}
        labels = replace(labels, classes=named.classes)

    outlines: dict[Nodule, list[Segmentation]] = defaultdict(list)
    for outline in session.scalars(
        selection.outlines(session, primary=True).options(
            contains_eager(Segmentation.image).selectinload(Image.series).joinedload(Series.study),
            contains_eager(Segmentation.nodule).options(
                contains_eager(Nodule.patient),
                selectinload(Nodule.pathology),
                selectinload(Nodule.attributes),
            ),
        )
    ):
        outlines[outline.nodule].append(outline)

    stored = session.scalars(select(func.count(Nodule.id))).one()
    passed_over = (
        "no accepted outline on a ready scan" if selection == Selection() else "not selected"
    )
    left_out = Counter({passed_over: stored - len(outlines)})
    members: list[Member] = []
    # In an order that does not depend on the imports', since the folds follow from it.
    for nodule in sorted(outlines, key=_alphabetical):
        try:
            label = frozen[outlines[nodule][0].id] if frozen else labels.label(nodule)
            if label is None:
                raise _LeftOutError(labels.why_not(nodule))
            in_phase = _in_phase(outlines[nodule], phase)
            sample = in_phase[0] if frozen else _sample(nodule, in_phase)
            members.append(Member(position=len(members), segmentation=sample, label=label))
        except _LeftOutError as reason:
            left_out[str(reason)] += 1

    found = {member.label for member in members}
    if len(found) < 2:
        reasons = listing(f"{number} with {reason}" for reason, number in (+left_out).items())
        have = f"every nodule is {found.pop()!r}" if found else "no nodule has a class"
        raise InputError(
            f"{have} under the target {labels.target!r}"
            + (f" (left out: {reasons})" if reasons else "")
            + ". Import more labels, or name another target"
        )
    return Cohort(
        criteria={name: value for name, value in asdict(selection).items() if value}
        | {"phase": phase},
        target=labels.target,
        classes=[name for name in labels.classes if name in found or labels.is_histology],
        left_out=dict(+left_out),
        members=members,
    )


def _alphabetical(nodule: Nodule) -> tuple[str, ...]:
    return nodule.patient.site, nodule.patient.identifier, nodule.patient.issuer, nodule.name


def _in_phase(outlines: list[Segmentation], phase: Phase | None) -> list[Segmentation]:
    """An image that names no phase counts as unenhanced."""
    suited = [each for each in outlines if phase in {None, each.image.phase or Phase.UNENHANCED}]
    if not suited:
        raise _LeftOutError(f"no {phase} scan")
    return suited


def _sample(nodule: Nodule, outlines: list[Segmentation]) -> Segmentation:
    """The outline on the thinnest series of the last study before the nodule was touched."""
    dated = [each for each in outlines if each.image.date]
    if not dated:
        unenhanced = [each for each in outlines if each.image.phase is not Phase.ENHANCED]
        if len(undated := unenhanced or outlines) > 1:
            raise _LeftOutError("several images and no date to choose by")
        return undated[0]
    cutoff = first_procedure(nodule) or dt.date.max
    before = [each for each in dated if _when(each)[0] < cutoff]
    if not before:
        raise _LeftOutError("no scan before the biopsy, resection or treatment")
    last = max(map(_when, before))
    return min(
        (each for each in before if _when(each) == last),
        key=lambda each: (
            each.image.phase is Phase.ENHANCED,
            each.image.thickness_mm,
            each.image.fingerprint,
        ),
    )


def _when(outline: Segmentation) -> tuple[dt.date, str]:
    series = outline.image.series
    return outline.image.date or dt.date.min, series.study.time if series else ""
