import json

import pytest

from lepidic.errors import InputError
from lepidic.features import DEFAULT_PROFILE, Profile
from lepidic.features.profile import BUILT_IN

PARAMETERS = """\
# Größe in mm
imageType:
  Original: {}
featureClass:
  glcm: [Contrast, MCC]
  shape:
setting:
  binWidth: 10
  label: 2
  voxelArrayShift: 1000
  distances: [2, 1]
"""


@pytest.fixture
def load(tmp_path):
    def from_text(text, name="lung.yaml", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return Profile.load(tmp_path / name)

    return from_text


def test_the_default_profile():
    profile = Profile.load(DEFAULT_PROFILE)
    assert profile.name in BUILT_IN
    assert (len(profile.feature_names), profile.label) == (107, None)
    assert profile.feature_names[0] == "original_shape_Elongation"


def test_a_parameter_file(load):
    profile = load(PARAMETERS)
    assert (profile.name, profile.label, profile.bin_width) == ("lung", 2, 10)
    assert (profile.voxel_array_shift, profile.distances) == (1000, (1, 2))
    assert profile.feature_names[13:] == (
        "original_shape_VoxelVolume",
        "original_glcm_Contrast",
        "original_glcm_MCC",
    )
    stored = Profile.model_validate(json.loads(json.dumps(profile.model_dump(mode="json"))))
    assert (stored, stored.digest) == (profile, profile.digest)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(load, encoding):
    assert load(PARAMETERS.replace("\n", "\r\n"), encoding=encoding) == load(PARAMETERS)
    text = json.dumps({"setting": {"binCount": 8}}, indent="\t")
    assert load(text, "lung.JSON", encoding).bin_count == 8


def test_digests_never_change():
    """Stored vectors are found by them."""
    assert Profile().digest.startswith("44136fa355b3678a")
    assert Profile(bin_width=10).digest.startswith("5c7fbaf12008ff28")


def test_the_digest_follows_the_values_alone(load):
    spelt_out = (
        "setting: {binWidth: 25, label: 1, distances: [1], normalize: false, preCrop: true,\n"
        "  resampledPixelSpacing: , interpolator: sitkBSpline, force2D: false, sigma: [1.0]}\n"
        "voxelSetting: {kernelRadius: 2}"
    )
    assert load(spelt_out).digest == Profile().digest
    assert Profile(bin_count=8, bin_width=3).digest == Profile(bin_count=8).digest
    changes = [{}, {"bin_width": 5}, {"bin_count": 25}, {"voxel_array_shift": 1}]
    changes += [{"distances": [2]}, {"features": ["glcm_MCC"]}]
    assert len({Profile(**change).digest for change in changes}) == len(changes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("setting: {binwidth: 5}", "'binwidth' is not known in setting. Did you mean binWidth?"),
        ("settings: {binWidth: 5}", "Did you mean setting?"),
        ("binWidth: 5", "Indent it under `setting:`"),
        ("setting: {normalize: true}", "does not support normalize: True"),
        ("setting: {resampledPixelSpacing: [1, 1, 1]}", "does not support resampledPixelSpacing"),
        ("imageType: {Original: {force2D: true}}", "does not support force2D"),
        ("imageType: {Original: {}, Wavelet: {}}", "does not support imageType Wavelet"),
        ("imageType: Wavelet", "imageType holds 'Wavelet'"),
        ("featureClass: {shape2D: }", "does not support featureClass shape2D"),
        ("featureClass: {glcm: [Contrats]}", "Did you mean Contrast?"),
        ("featureClass: {glcm: false}", "glcm is False. Give a list"),
        ("setting: {binWidth: 0}", "binWidth is 0: input should be greater than 0"),
        ("setting: {binWidth: yes}", "binWidth is True"),
        ("setting: {binWidth: .nan}", "binWidth is nan"),
        ("setting:\n  binWidth: 2,5", "binWidth is '2,5'"),
        ("setting: {binCount: 100000}", "binCount is 100000"),
        ("setting: {distances: []}", "distances is []"),
        ("setting: {distances: [500]}", "distances is 500"),
        ("setting: {binWidth: 5, binWidth: 6}", "gives 'binWidth' twice"),
        ("setting:\n\tbinWidth: 5", "not valid YAML (line 2"),
        ("", "it is empty"),
        ("patient,nodule\n1,2", "the file holds"),
        pytest.param("[" * 2_000, "nested too deeply", id="deep"),
        pytest.param("#" * 100_001, "over 100,000 bytes", id="large"),
    ],
)
def test_a_refusal_names_the_file_and_the_cause(load, text, message):
    with pytest.raises(InputError) as refusal:
        load(text)
    assert "lung.yaml: " in str(refusal.value)
    assert message in str(refusal.value)


def test_an_unknown_name_lists_the_built_in_profiles(tmp_path):
    with pytest.raises(InputError, match=r"orignal: there is no such profile.*one of: original"):
        Profile.load("orignal")
    with pytest.raises(InputError, match="cannot be read"):
        Profile.load(tmp_path)
