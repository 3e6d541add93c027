"""The ways to group histology into the classes that a model tells apart."""

from collections.abc import Mapping
from dataclasses import dataclass

from lepidic.clinical.histology import Histology, Pattern

AAH, AIS, MIA, IAC = Histology.AAH, Histology.AIS, Histology.MIA, Histology.IAC
_NOT_LEPIDIC = (Pattern.ACINAR, Pattern.PAPILLARY, Pattern.MICROPAPILLARY, Pattern.SOLID)


@dataclass(frozen=True)
class Target:
    classes: Mapping[str, tuple[Histology | Pattern, ...]]
    """From least to most invasive. A pattern stands for an IAC in which it predominates."""

    def classify(self, histology: Histology, pattern: Pattern | None) -> str | None:
        for name, members in self.classes.items():
            if histology in members or (histology is IAC and pattern in members):
                return name
        return None


TARGETS = {
    "subtype": Target({"AAH": (AAH,), "AIS": (AIS,), "MIA": (MIA,), "IAC": (IAC,)}),
    "three-class": Target({"AAH/AIS": (AAH, AIS), "MIA": (MIA,), "IAC": (IAC,)}),
    "invasive": Target({"AAH/AIS": (AAH, AIS), "MIA/IAC": (MIA, IAC)}),
    "iac": Target({"AIS/MIA": (AIS, MIA), "IAC": (IAC,)}),
    "ais-mia": Target({"AIS": (AIS,), "MIA": (MIA,)}),
    "lepidic": Target({"lepidic": (MIA, Pattern.LEPIDIC), "non-lepidic": _NOT_LEPIDIC}),
}
