"""Which segments of a SEG are nodules."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Self

from pydicom import Dataset

from lepidic.dicom.files import text


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])({pattern})", re.IGNORECASE)


# SNOMED CT, and the retired SRT codes for the same concepts.
_NODULE_CODES = {"27925004", "M-03010", "52988006", "M-01100", "4147007", "M-03000"}
_NODULE_CODES |= {"108369006", "M-8FFFF", "86049000", "M-80003", "228791009", "R-429E0"}
_ANATOMY_CODES = {"91723000", "123037004", "T-D000A", "T-D0005"}
_NODULE = _words(
    r"nodule|lesion|mass(?![a-z])|tumou?r|neoplasm|cancer|(adeno)?carcinoma|gtv|[mp]?gg[no]"
    r"|ground.?glass|(sub|part|non).?solid|lung.?rads|结节"
)
_PART = _words(r"(solid|gg[no]|glass)[ _-]?(part|component|core|portion)|实性成分")
_CHEST = _words(
    r"lung|lobe|heart|aorta|trachea|bronch|airway|o?esophag|spin[ae]|cord|vertebra|ribs?(?![a-z])"
    r"|body|skin|vessel|arter|vein|capillary|muscle|background"
)
_ELSEWHERE = _words(r"liver|hepat|kidney|renal|adrenal|spleen|bone|breast|lymph|effusion|[cip]tv")
_UID = re.compile(r"(?=.{1,64}$)[012](\.(0|[1-9]\d*))+")


class Kind(Enum):
    NODULE = auto()
    PART = auto()
    """Of a nodule, such as its solid component."""
    OTHER = auto()
    """An organ, or a finding that is no lung nodule."""
    UNKNOWN = auto()


@dataclass(frozen=True)
class Segment:
    number: int
    label: str
    kind: Kind
    tracking_id: str | None
    tracking_uid: str | None
    algorithm: str | None
    """None where a person drew it or guided the program that did."""

    @classmethod
    def of(cls, item: Dataset) -> Self:
        tracking_uid = text(item, "TrackingUID")
        automatic = text(item, "SegmentAlgorithmType") == "AUTOMATIC"
        return cls(
            number=int(item.SegmentNumber),
            label=text(item, "SegmentLabel"),
            kind=_kind(item),
            tracking_id=text(item, "TrackingID") or None,
            tracking_uid=tracking_uid if _UID.fullmatch(tracking_uid) else None,
            algorithm=(text(item, "SegmentAlgorithmName") or "unnamed") if automatic else None,
        )

    def is_taken(self, among: Sequence["Segment"]) -> bool:
        """Whether it counts as a nodule with no word from a user."""
        return self.kind is Kind.NODULE or (self.kind is Kind.UNKNOWN and len(among) == 1)

    def is_set_aside(self, among: Sequence["Segment"]) -> bool:
        has_whole = any(segment.kind is Kind.NODULE for segment in among)
        return self.kind is Kind.OTHER or (self.kind is Kind.PART and has_whole)


def _kind(item: Dataset) -> Kind:
    coded, category = (
        (item.get(f"SegmentedProperty{part}CodeSequence") or [Dataset()])[0]
        for part in ("Type", "Category")
    )
    label = text(item, "SegmentLabel")
    words = f"{label} {text(coded, 'CodeMeaning')}"
    if _PART.search(label):
        return Kind.PART
    if _ELSEWHERE.search(label):
        return Kind.OTHER
    if text(coded, "CodeValue") in _NODULE_CODES or _NODULE.search(words):
        return Kind.NODULE
    is_anatomy = text(category, "CodeValue") in _ANATOMY_CODES
    return (
        Kind.OTHER
        if is_anatomy or _CHEST.search(words) or _ELSEWHERE.search(words)
        else Kind.UNKNOWN
    )
