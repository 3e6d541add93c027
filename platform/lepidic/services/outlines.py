"""Store an outline, under the nodule that it belongs to."""

from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session

from lepidic.errors import InputError
from lepidic.imaging import Grid, Mask
from lepidic.imaging.placement import place
from lepidic.services.nodules import Clues, choose_primary, find_nodule
from lepidic.services.outcome import Outcome
from lepidic.store.tables import Image, Reader, Segmentation, Status
from lepidic.text import fold

MAX_GAP_MM = 20.0  # between the parts of one nodule's outline


@dataclass(frozen=True)
class Outline:
    mask: Mask
    """On the grid that it was drawn on."""
    source: str
    file: str
    nodule: str | None = None
    """The name that a user gave."""
    tracking_id: str | None = None
    tracking_uid: str | None = None
    reader: str | None = None
    reader_confirmed: bool = False
    occasion: int = 1
    algorithm: str | None = None


def add_outline(session: Session, image: Image, outline: Outline, outcome: Outcome) -> Segmentation:
    """An outline whose nodule is in doubt is stored as a draft, with that doubt."""
    mask = place(outline.mask, Grid.from_json(image.grid))
    if (gap := mask.widest_gap_mm()) > MAX_GAP_MM:
        raise InputError(
            f"its parts lie {gap:.0f} mm apart, so it outlines more than one nodule. "
            "Give each nodule its own file, label or segment"
        )
    stored = next((each for each in image.segmentations if each.source == outline.source), None)
    if stored and not (stored.doubt and outline.nodule):
        _check_same(stored, outline)
        if outline.reader_confirmed and not stored.reader_confirmed:
            stored.reader, stored.reader_confirmed = _reader(session, outline.reader), True
            outcome.stored["reader's name"] += 1
        outcome.unchanged["outline"] += 1
        return stored

    if stored:  # the name settles the doubt, so the nodule that stood in for it goes
        stand_in = stored.nodule
        stand_in.segmentations.remove(stored)
        image.segmentations.remove(stored)
        session.delete(stored)
        if not (stand_in.segmentations or stand_in.is_labelled):
            image.patient.nodules.remove(stand_in)
        session.flush()
    reader = _reader(session, outline.reader)
    clues = Clues(mask, outline.file, outline.nodule, outline.tracking_uid, outline.tracking_id)
    nodule, doubt = find_nodule(image, clues)
    outcome.stored.update(["outline"] if nodule.id else ["nodule", "outline"])
    segmentation = Segmentation(
        nodule=nodule,
        image=image,
        source=outline.source,
        file=outline.file,
        tracking_uid=outline.tracking_uid,
        reader=reader,
        reader_confirmed=outline.reader_confirmed,
        occasion=outline.occasion,
        algorithm=outline.algorithm,
        status=Status.DRAFT if doubt else Status.ACCEPTED,
        doubt=doubt,
        mask=outline.mask.to_bytes(),
        grid=outline.mask.grid.to_json(),
        voxels=mask.voxels,
        volume_mm3=mask.volume_mm3,
    )
    session.add(segmentation)
    choose_primary(nodule, image)
    session.flush()
    return segmentation


def _check_same(stored: Segmentation, outline: Outline) -> None:
    drawn = Mask.from_bytes(stored.mask, Grid.from_json(stored.grid))
    if stored.file != outline.file and place(drawn, outline.mask.grid) != outline.mask:
        raise InputError(
            f"outline {stored.id} has the same UID and other voxels. Export it under a new UID"
        )
    if outline.nodule and fold(outline.nodule) != fold(stored.nodule.name):
        raise InputError(
            f"it is stored already, as an outline of nodule {stored.nodule.name!r}. "
            "Use that name, or check that this is the right file"
        )
    if outline.reader_confirmed and outline.reader and stored.reader:
        reader = stored.reader.name
        if (fold(reader), stored.occasion) != (fold(outline.reader), outline.occasion):
            raise InputError(
                f"the same voxels are stored already, as drawn by {reader} on occasion "
                f"{stored.occasion}. A copy is no second reading: check that this is the right file"
            )


def _reader(session: Session, name: str | None) -> Reader | None:
    if not name:
        return None
    known = (each for each in session.scalars(select(Reader)) if fold(each.name) == fold(name))
    return next(known, None) or Reader(name=name)
