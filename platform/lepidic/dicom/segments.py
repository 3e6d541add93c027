"""Which segments of a SEG are nodules."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pydicom import Dataset

from lepidic.dicom.files import text

# SNOMED CT, and the retired SRT codes for the same concepts.
_NODULE_CODES = {"27925004", "M-03010", "52988006", "M-01100", "4147007", "M-03000"}
_NODULE_CODES |= {"108369006", "M-8FFFF", "86049000", "M-80003", "228791009", "R-429E0"}
_ANATOMY_CODES = {"91723000", "123037004", "T-D000A", "T-D0005"}
_NODULE_WORDS = re.compile(
    r"(?<![a-z])(nodule|lesion|mass(?![a-z])|tumou?r|neoplasm|gtv|p?gg[no]|ground.?glass)|结节",
    re.IGNORECASE,
)
_ORGAN_WORDS = re.compile(
    r"(?<![a-z])(lung|lobe|liver|heart|aorta|trachea|bronch|airway|o?esophag|spin|cord|vertebra"
    r"|rib|bone|body|skin|kidney|spleen|vessel|arter|vein|capillary|muscle)",
    re.IGNORECASE,
)
_UID = re.compile(r"(?=.{1,64}$)[012](\.(0|[1-9]\d*))+")


@dataclass(frozen=True)
class Segment:
    number: int
    label: str
    tracking_id: str | None
    tracking_uid: str | None
    algorithm: str | None
    """None where a person drew it or guided the program that did."""
    is_nodule: bool
    is_organ: bool

    @classmethod
    def of(cls, item: Dataset) -> Self:
        kind, category = (
            (item.get(f"SegmentedProperty{part}CodeSequence") or [Dataset()])[0]
            for part in ("Type", "Category")
        )
        label = text(item, "SegmentLabel")
        words = f"{label} {text(kind, 'CodeMeaning')}"
        is_nodule = text(kind, "CodeValue") in _NODULE_CODES or bool(_NODULE_WORDS.search(words))
        is_anatomy = text(category, "CodeValue") in _ANATOMY_CODES or _ORGAN_WORDS.search(words)
        tracking_uid = text(item, "TrackingUID")
        automatic = text(item, "SegmentAlgorithmType") == "AUTOMATIC"
        return cls(
            number=int(item.SegmentNumber),
            label=label,
            tracking_id=text(item, "TrackingID") or None,
            tracking_uid=tracking_uid if _UID.fullmatch(tracking_uid) else None,
            algorithm=(text(item, "SegmentAlgorithmName") or "unnamed") if automatic else None,
            is_nodule=is_nodule,
            is_organ=bool(is_anatomy) and not is_nodule,
        )

    def is_taken(self, among: Sequence["Segment"]) -> bool:
        """Whether it counts as a nodule with no word from a user."""
        return self.is_nodule or (len(among) == 1 and not self.is_organ)
