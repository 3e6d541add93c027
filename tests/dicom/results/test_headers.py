import pydicom
import pytest
from pydicom.dataelem import RawDataElement
from pydicom.tag import Tag

from tests.dicom.results.scans import blob, errors, finding, outline, scan, write

pytestmark = pytest.mark.filterwarnings("ignore:The value length", "ignore:The string")

MALFORMED = {
    "PatientBirthDate": b"19581345",
    "PatientSex": b"male",
    "PatientAge": b"sixty ",
    "PatientWeight": b"heavy ",
    "StudyDate": b"2024.03.01",
    "StudyTime": b"10:15:30",
    "StudyID": b"1\\2 ",
    "AccessionNumber": b"A" * 30,
    "ReferringPhysicianName": b"a^b^c^d^e^f^g ",
    "StudyDescription": b"Chest\\\x01" * 20,
    "SliceThickness": b"1,25",
    "FrameOfReferenceUID": b"",
}


def written(folder, values):
    grid, slices = scan()
    for header in slices.values():
        for keyword, value in values.items():
            tag = Tag(keyword)
            header[tag] = RawDataElement(tag, None, len(value), value, 0, True, True)
    return write(folder, slices, [finding(outline(blob(grid)))])


def test_malformed_values_are_mended_or_left_empty(tool, tmp_path):
    for path in written(tmp_path, MALFORMED):
        result = pydicom.dcmread(path)
        assert errors(tool, path) == []
        assert (result.StudyDate, result.StudyTime) == ("20240301", "101530")
        assert result.PatientBirthDate == result.PatientSex == result.AccessionNumber == ""


def test_results_file_under_the_patient_and_study(tool, tmp_path):
    identity = {
        "PatientName": "Müller^Jörg",
        "PatientID": "0017",
        "IssuerOfPatientID": "North",
        "PatientBirthDate": "19580214",
        "PatientSex": "M",
        "AccessionNumber": "A123",
        "StudyID": "7",
        "StudyInstanceUID": "1.2.3.44",
        "ReferringPhysicianName": "Roe^Jo",
    }
    paths = written(tmp_path, {key: value.encode("latin-1") for key, value in identity.items()})
    for path in paths:
        result = pydicom.dcmread(path)
        assert {keyword: str(result.get(keyword)) for keyword in identity} == identity
        assert result.ContentQualification == "RESEARCH"
        assert errors(tool, path) == []


@pytest.mark.parametrize("identifier", ["7" * 70, "12\\34"])
def test_a_malformed_patient_id_is_never_turned_into_another(tmp_path, identifier):
    for path in written(tmp_path, {"PatientID": identifier.encode()}):
        assert identifier.encode() in path.read_bytes()


def test_names_survive_in_every_character_set(data, tmp_path):
    files = [pydicom.dcmread(path) for path in (data / "odd_dicom/character_sets").glob("*.dcm")]
    named = [each for each in files if each.get("PatientName")]
    assert len(named) >= 12
    for source in named:
        grid, slices = scan()
        for key, header in slices.items():
            slices[key] = pydicom.dcmread(source.filename)
            slices[key].update(header)
        for path in write(tmp_path, slices, [finding(outline(blob(grid, slices=1)))]):
            assert str(pydicom.dcmread(path).PatientName) == str(source.PatientName)
