import pytest

from lepidic.clinical.histology import Histology, Pattern, parse_term
from lepidic.clinical.lobes import Lobe
from lepidic.clinical.phases import Phase
from lepidic.clinical.targets import TARGETS
from lepidic.errors import InputError


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("ia", "IAC"),
        ("Minimally-invasive adenocarcinoma", "MIA"),
        ("A.I.S.", "AIS"),
        ("aah", "AAH"),
    ],
)
def test_histology_as_people_write_it(text, term):
    assert parse_term(Histology, text) == term


@pytest.mark.parametrize("text", ["adenocarcinoma", "AIS/MIA", "MIA?", "not IAC", "?AIS"])
def test_unclear_histology_is_not_guessed(text):
    with pytest.raises(InputError, match="is no histology"):
        parse_term(Histology, text)


def test_lobes():
    assert Lobe.parse("Upper lobe, right") is Lobe.parse("rul") is Lobe.RUL
    assert Lobe.parse("lingula") is Lobe.LUL
    for text in ("left middle lobe", "upper", "3"):
        with pytest.raises(InputError):
            Lobe.parse(text)


def test_the_phase_of_a_series():
    assert Phase.of_series("Omnipaque", "Chest 1.25") is Phase.ENHANCED
    assert Phase.of_series("Omnipaque", "Chest pre-contrast") is Phase.UNENHANCED
    assert Phase.of_series("NONE", "") is Phase.of_series("", "") is Phase.UNENHANCED


@pytest.mark.parametrize(
    ("target", "classes"),
    [
        ("subtype", ["AAH", "AIS", "MIA", "IAC", None]),
        ("three-class", ["AAH/AIS", "AAH/AIS", "MIA", "IAC", None]),
        ("invasive", ["AAH/AIS", "AAH/AIS", "MIA/IAC", "MIA/IAC", None]),
        ("iac", [None, "AIS/MIA", "AIS/MIA", "IAC", None]),
        ("ais-mia", [None, "AIS", "MIA", None, None]),
        ("lepidic", [None, None, "lepidic", None, None]),
    ],
)
def test_targets(target, classes):
    assert [TARGETS[target].classify(histology, None) for histology in Histology] == classes


def test_the_lepidic_target_follows_the_pattern_of_an_iac_only():
    classify = TARGETS["lepidic"].classify
    by_pattern = [classify(Histology.IAC, pattern) for pattern in Pattern]
    assert by_pattern == ["lepidic", *["non-lepidic"] * 4, None, None]
    assert classify(Histology.AIS, Pattern.LEPIDIC) is None
