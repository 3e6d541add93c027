"""What a pathologist reports about a lung adenocarcinoma or its precursor."""

from enum import StrEnum
from typing import TypeVar

from lepidic.errors import InputError
from lepidic.text import fold, slug


class Histology(StrEnum):
    AAH = "AAH"
    AIS = "AIS"
    MIA = "MIA"
    IAC = "IAC"
    OTHER = "other"
    """Benign, or another tumour: in no histological target."""


class Pattern(StrEnum):
    """The predominant growth pattern of an invasive adenocarcinoma."""

    LEPIDIC = "lepidic"
    ACINAR = "acinar"
    PAPILLARY = "papillary"
    MICROPAPILLARY = "micropapillary"
    SOLID = "solid"
    MUCINOUS = "mucinous"
    TIED = "tied"


class Specimen(StrEnum):
    RESECTION = "resection"
    BIOPSY = "biopsy"


SPECIMEN_RANKS = {Specimen.RESECTION: 0, None: 1, Specimen.BIOPSY: 2}
"""Whose histology counts: a resection shows the whole lesion, and a biopsy may miss invasion."""

Term = TypeVar("Term", bound=StrEnum)

_SYNONYMS: dict[StrEnum, tuple[str, ...]] = {
    Histology.AAH: ("atypical adenomatous hyperplasia",),
    Histology.AIS: ("adenocarcinoma in situ",),
    Histology.MIA: ("minimally invasive adenocarcinoma",),
    Histology.IAC: ("IA", "invasive adenocarcinoma"),
    Histology.OTHER: ("benign",),
    Specimen.RESECTION: ("lobectomy", "segmentectomy", "wedge resection", "surgery"),
    Specimen.BIOPSY: ("needle biopsy", "core biopsy"),
    **{pattern: (f"{pattern} predominant",) for pattern in Pattern},
}


def parse_term(kind: type[Term], text: str) -> Term:
    for term in kind:
        if "?" not in fold(text) and slug(text) in {
            slug(name) for name in (str(term), *_SYNONYMS[term])
        }:
            return term
    raise InputError(f"{text!r} is no {kind.__name__.lower()}. Write one of {', '.join(kind)}")
