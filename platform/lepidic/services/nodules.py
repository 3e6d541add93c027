"""Which nodule an outline belongs to, and which of a nodule's outlines stands for it."""

from dataclasses import dataclass
from itertools import count

from lepidic.errors import InputError
from lepidic.imaging import Mask
from lepidic.services.voxels import mask_of
from lepidic.store.tables import Image, Nodule, Patient, Segmentation, Status
from lepidic.text import fold, listing

CLEAR_OVERLAP = 0.5  # of the smaller outline


@dataclass(frozen=True)
class Clues:
    mask: Mask
    file: str
    name: str | None
    """Given by a user, who knows which nodule it is."""
    tracking_uid: str | None
    tracking_id: str | None
    """Only a label: on the next scan, "Nodule 1" may be another lesion."""


def find_nodule(image: Image, clues: Clues) -> tuple[Nodule, str | None]:
    """By name or Tracking UID, else by clear overlap; else a new nodule, with any doubt."""
    nodules = image.patient.nodules
    overlaps = _overlaps(image, clues)
    clear = [nodule for nodule, share in overlaps.items() if share >= CLEAR_OVERLAP]
    touched = [nodule for nodule, share in overlaps.items() if share > 0]
    claimed = next((nodule for nodule in nodules if _is_claimed(nodule, clues)), None)

    if claimed and overlaps.get(claimed) == 0:
        doubt = f"nodule {claimed.name!r} is outlined elsewhere on this scan"
        if clues.name:
            raise InputError(f"{doubt}. Give this one another name")
        return _new(image.patient, clues), f"it has the same Tracking UID, but {doubt}"
    if claimed:
        others = [nodule for nodule in clear if nodule is not claimed]
        if len(others) == 1 and claimed not in overlaps and _merge(claimed, others[0]):
            return claimed, None
        if clues.name or claimed in clear or not others:
            return claimed, None
        touched.append(claimed)
    elif clues.name:
        nodule = clear[0] if len(clear) == 1 and not clear[0].named_by_user else None
        nodule = nodule or _new(image.patient, clues)
        nodule.name, nodule.named_by_user = clues.name, True
        return nodule, None
    elif len(clear) == 1:
        return clear[0], None
    names = listing(sorted({repr(nodule.name) for nodule in touched}))
    return _new(image.patient, clues), f"it may or may not be nodule {names}" if names else None


def choose_primary(nodule: Nodule, image: Image) -> None:
    """Of people's first readings: the one that agrees best with the rest, then the larger."""
    accepted = [each for each in _accepted(image) if each.nodule is nodule]
    masks = {each: mask_of(each) for each in accepted} if len(accepted) > 2 else {}

    def rank(outline: Segmentation) -> tuple[bool, int, float, int, str]:
        agreement = round(sum(masks[outline].dice(other) for other in masks.values()), 9)
        automatic = outline.algorithm is not None
        return automatic, outline.occasion, -agreement, -outline.voxels, outline.source

    primary = min(accepted, key=rank, default=None)
    for outline in accepted:
        outline.is_primary = outline is primary


def _accepted(image: Image) -> list[Segmentation]:
    return [each for each in image.segmentations if each.status is Status.ACCEPTED]


def _overlaps(image: Image, clues: Clues) -> dict[Nodule, float]:
    """For each nodule that is outlined on the image, the largest share that it has in common."""
    shares: dict[Nodule, float] = {}
    for outline in _accepted(image):
        other = mask_of(outline)
        share = clues.mask.shared_voxels(other) / min(clues.mask.voxels, other.voxels)
        # Segments of one file that merely touch are its maker's word that they are two.
        apart = outline.file == clues.file and share < CLEAR_OVERLAP
        shares[outline.nodule] = max(shares.get(outline.nodule, 0), 0 if apart else share)
    return shares


def _is_claimed(nodule: Nodule, clues: Clues) -> bool:
    if clues.name:
        return fold(nodule.name) == fold(clues.name)
    return clues.tracking_uid is not None and any(
        each.tracking_uid == clues.tracking_uid and not each.doubt for each in nodule.segmentations
    )


def _merge(kept: Nodule, other: Nodule) -> bool:
    """Join two nodules that a new outline shows to be one, if nothing speaks against it."""
    images = {each.image_id for each in kept.segmentations}
    if other.named_by_user or other.is_labelled:
        return False
    if any(each.image_id in images for each in other.segmentations):
        return False
    kept.segmentations.extend(list(other.segmentations))
    kept.patient.nodules.remove(other)
    return True


def _new(patient: Patient, clues: Clues) -> Nodule:
    # Not 1, 2, 3: a sheet that numbers the nodules in its own way must not match by chance.
    nodules = patient.nodules
    taken = {fold(nodule.name) for nodule in nodules}
    names = (f"N{number}" for number in count(1))
    label = clues.tracking_id if fold(clues.tracking_id or "") not in taken else None
    nodule = Nodule(
        name=label or next(name for name in names if fold(name) not in taken),
        named_by_user=False,
    )
    if clues.tracking_uid not in {None, *(each.tracking_uid for each in nodules)}:
        nodule.tracking_uid = str(clues.tracking_uid)
    nodules.append(nodule)
    return nodule
