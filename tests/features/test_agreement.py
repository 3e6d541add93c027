"""The engine against pyradiomics: on real nodules, on its published values, and at random."""

import ast
import csv
import json

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial.transform import Rotation

from lepidic.errors import InputError
from lepidic.features import Profile, extract
from lepidic.features.names import FAMILIES, ON_REQUEST
from tests.features import survey_mesh
from tests.features.oracle import disagreements, pyradiomics


def test_every_nodule_of_the_cohort(data):
    cohort = data / "lidc_nodule_cohort"
    paths = sorted((cohort / "image").iterdir())
    assert len(paths) == 725
    for path in paths:
        image, mask = sitk.ReadImage(path), sitk.ReadImage(cohort / "nodule_mask" / path.name)
        assert not disagreements(extract(image, mask), pyradiomics(image, mask)), path.name


@pytest.mark.parametrize(("patient", "readers"), [("LIDC-IDRI-0001", 4), ("LIDC-IDRI-0002", 2)])
def test_each_readers_outline_on_a_whole_chest_ct(data, patient, readers):
    folder = data / "chest_ct" / patient
    image = sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder / "ct")))
    paths = sorted((folder / "derived_reader_masks").glob("*.nii.gz"))
    assert len(paths) == readers
    for path in paths:
        mask = sitk.ReadImage(path)
        ours = extract(image, mask)
        mask.CopyInformation(image)  # pyradiomics refuses NIfTI's rounding of the geometry
        used = np.flatnonzero(sitk.GetArrayViewFromImage(mask).any(axis=(1, 2))).tolist()
        slabs = (whole[:, :, used[0] : used[-1] + 1] for whole in (image, mask))  # to save time
        assert not disagreements(ours, pyradiomics(*slabs)), path.name


@pytest.mark.parametrize("family", FAMILIES)
def test_the_published_baselines(data, tmp_path, family):
    folder = data / "reference" / "pyradiomics"
    with (folder / "baseline" / f"baseline_{family}.csv").open() as file:
        names, *columns = zip(*csv.reader(file), strict=True)
    checked = 0
    for column in columns:
        case = dict(zip(names, column, strict=True))
        stem = case["diagnostics_Configuration_TestCase"]
        if stem == "lung2":  # its image is not in pyradiomics' package
            continue
        setting = ast.literal_eval(case["diagnostics_Configuration_Settings"])
        wanted = [*FAMILIES[family], *ON_REQUEST.get(family, ())]
        wanted = [name for name in wanted if f"original_{family}_{name}" in case]
        path = tmp_path / "baseline.json"
        path.write_text(json.dumps({"setting": setting, "featureClass": {family: wanted}}))
        try:
            profile = Profile.load(path)
        except InputError as refusal:
            assert "does not support" in str(refusal)
            continue
        images = [sitk.ReadImage(folder / f"{stem}_{kind}.nrrd") for kind in ("image", "label")]
        published = {name: float(case[name]) for name in profile.feature_names}
        if family == "shape":
            # brain1's published mesh values are up to 0.1% from what pyradiomics itself gives.
            today = pyradiomics(*images, {"featureClass": {family: wanted}})
            assert today == pytest.approx(published, rel=1e-3)
            published |= {name: today[name] for name in disagreements(today, published)}
        assert not disagreements(extract(*images, profile), published), case["featureName"]
        assert len(published) >= len(FAMILIES[family])
        checked += 1
    assert checked >= 4


def test_the_mesh_table_is_what_measuring_pyradiomics_gives():
    pytest.importorskip("radiomics")
    assert survey_mesh.survey() == survey_mesh.TABLE.read_text()


def random_region(rng, form):
    shape = rng.integers(3, 12, 3)
    if form == "one slice":
        shape[rng.integers(3)] = 1
    noise = rng.random(shape)
    if form == "blob":
        noise = ndimage.gaussian_filter(noise, 1.5)
    region = noise <= np.quantile(noise, rng.uniform(0.05, 1))
    if form == "disconnected":
        region[shape[0] // 2] = region[:, shape[1] // 2] = False
    return np.pad(region, rng.integers(0, 3, (3, 2)))


def random_values(rng, shape, texture):
    noise = rng.normal(size=shape)
    return {
        "noise": noise * rng.uniform(5, 250) - 400,
        "smooth": ndimage.gaussian_filter(noise, 1) * 300 + 40,
        "flat": np.full(shape, rng.integers(-900, 100)),
        "one bin": rng.uniform(-599, -591, shape),
        "absent levels": rng.choice([-1000, -975, -300, 0, 25, 410], shape),
    }[texture]


@settings(max_examples=150)
@given(
    seed=st.integers(0, 2**32),
    form=st.sampled_from(["speckle", "blob", "one slice", "disconnected"]),
    texture=st.sampled_from(["noise", "smooth", "flat", "one bin", "absent levels"]),
    dtype=st.sampled_from(["int16", "int32", "float32", "float64"]),
    binning=st.sampled_from(
        [{}, {"binWidth": 10}, {"binWidth": 33.3}, {"binCount": 1}, {"binCount": 30}]
    ),
    distances=st.sampled_from([[1], [1], [2], [1, 2], [3]]),
    shift=st.sampled_from([0, 1000]),
)
def test_random_regions(tmp_path_factory, seed, form, texture, dtype, binning, distances, shift):
    rng = np.random.default_rng(seed)
    region = random_region(rng, form)
    assume(region.sum() >= 3)
    image = sitk.GetImageFromArray(random_values(rng, region.shape, texture).astype(dtype))
    image.SetSpacing(rng.uniform(0.3, 5, 3).tolist())
    image.SetOrigin(rng.uniform(-300, 300, 3).tolist())
    turn = Rotation.from_quat(rng.normal(size=4)).as_matrix() * rng.choice([-1, 1], 3)
    image.SetDirection(turn.ravel().tolist())
    mask = sitk.GetImageFromArray(region.astype(np.uint8))
    mask.CopyInformation(image)

    setting = {"distances": distances, "voxelArrayShift": shift, "minimumROIDimensions": 1}
    path = tmp_path_factory.getbasetemp() / "random.json"
    path.write_text(json.dumps({"setting": setting | binning}))
    ours, theirs = extract(image, mask, Profile.load(path)), pyradiomics(image, mask, str(path))
    if np.isnan(theirs["original_glcm_Contrast"]):  # with no pair of voxels, MCC is missing too
        theirs["original_glcm_MCC"] = np.nan
    assert not disagreements(ours, theirs)


def test_a_parameter_file_gives_the_same_names_in_the_same_order(tmp_path):
    path = tmp_path / "subset.yaml"
    path.write_text(
        "imageType:\n  Original: {binWidth: 40}\n"
        "featureClass:\n  ngtdm:\n  firstorder: [StandardDeviation, Mean]\n  glcm: []\n"
        "  shape: [Compactness2, SphericalDisproportion, Compactness1]\n"
        "setting:\n  binWidth: 5\n  label: 2\n  preCrop: true\n  interpolator: sitkLinear\n"
    )
    rng = np.random.default_rng(0)
    image = sitk.GetImageFromArray(rng.normal(0, 100, (7, 8, 9)))
    mask = sitk.GetImageFromArray(rng.integers(0, 3, (7, 8, 9), dtype=np.uint8))
    ours = extract(image, mask, Profile.load(path))
    assert not disagreements(ours, pyradiomics(image, mask, str(path)))


def test_the_judge_sees_a_small_error():
    theirs = {"a_Mean": 1e-3, "a_MCC": 0.5, "a_Range": 0.0, "a_Id": 1.0}
    ours = {"a_Mean": 1.000002e-3, "a_MCC": 0.5000008, "a_Range": 1e-9, "a_Id": np.nan}
    assert disagreements(ours, theirs).keys() == theirs.keys()
