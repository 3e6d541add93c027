"""The engine against pyradiomics: on real nodules, on its published values, and at random."""

import ast
import csv
import json

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial.transform import Rotation

from benchmarks.workloads import WORKLOADS
from lepidic.features import Profile, extract
from lepidic.features.names import FAMILIES, ON_REQUEST, OUR_FAMILIES
from lepidic.features.preparation import INTERPOLATORS
from lepidic.services.loose_features import features_of_files
from tests.features import survey_mesh
from tests.features.chance import random_region, random_values
from tests.features.oracle import beyond_chance, differences, disagreements, pyradiomics

ORIGINAL = Profile.load("original")
OUTLINES = [("LIDC-IDRI-0001", 4), ("LIDC-IDRI-0002", 2)]


def test_every_nodule_of_the_cohort(data):
    cohort = data / "lidc_nodule_cohort"
    paths = sorted((cohort / "image").iterdir())
    assert len(paths) == 725
    for path in paths:
        image, mask = sitk.ReadImage(path), sitk.ReadImage(cohort / "nodule_mask" / path.name)
        assert not disagreements(extract(image, mask, ORIGINAL), pyradiomics(image, mask)), (
            path.name
        )


@pytest.mark.parametrize(("patient", "readers"), OUTLINES)
def test_each_readers_outline_on_a_whole_chest_ct(data, patient, readers):
    folder = data / "chest_ct" / patient
    image = sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder / "ct")))
    paths = sorted((folder / "derived_reader_masks").glob("*.nii.gz"))
    assert len(paths) == readers
    for path in paths:
        mask = sitk.ReadImage(path)
        ours = extract(image, mask, ORIGINAL)
        mask.CopyInformation(image)  # pyradiomics refuses NIfTI's rounding of the geometry
        used = np.flatnonzero(sitk.GetArrayViewFromImage(mask).any(axis=(1, 2))).tolist()
        slabs = (whole[:, :, used[0] : used[-1] + 1] for whole in (image, mask))  # to save time
        assert not disagreements(ours, pyradiomics(*slabs)), path.name


@pytest.mark.parametrize("letter", WORKLOADS)
def test_each_workload(letter):
    workload = WORKLOADS[letter]
    assert not differences(*workload.images(), workload.parameters)


@pytest.mark.parametrize(("letter", "first"), [("B", 0), ("D", 1), ("E", 2), ("F", 3)])
def test_the_workloads_settings_on_real_nodules(data, letter, first):
    """`python -m benchmarks.agreement` does this for the whole cohort."""
    cohort = data / "lidc_nodule_cohort"
    for path in sorted((cohort / "image").iterdir())[first::48]:
        image, mask = sitk.ReadImage(path), sitk.ReadImage(cohort / "nodule_mask" / path.name)
        if min(image.GetSize()) >= 3:  # see test_resampling.py
            assert not differences(image, mask, WORKLOADS[letter].parameters), path.name


@pytest.mark.parametrize(
    "parameters",
    [
        WORKLOADS["B"].parameters,
        {
            "setting": {"normalize": True, "normalizeScale": 100, "removeOutliers": 3},
            "imageType": {"LoG": {"sigma": [1.5]}, "Exponential": {}, "Gradient": {}},
        },
    ],
    ids=["resampled", "uncropped"],
)
def test_a_block_of_a_stored_series_gives_the_values_of_the_whole_volume(data, parameters):
    folder = data / "chest_ct" / "LIDC-IDRI-0002"
    image = sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder / "ct")))
    path = min((folder / "derived_reader_masks").glob("*.nii.gz"))
    ours = features_of_files(
        folder / "ct", path, Profile.from_parameters(parameters), None, "builtin"
    )
    mask = sitk.ReadImage(path)
    mask.CopyInformation(image)
    assert not disagreements(ours.as_dict(), pyradiomics(image, mask, parameters))


@pytest.mark.parametrize("family", [name for name in FAMILIES if name not in OUR_FAMILIES])
def test_the_published_baselines(data, tmp_path, family):
    folder = data / "reference" / "pyradiomics"
    with (folder / "baseline" / f"baseline_{family}.csv").open() as file:
        names, *columns = zip(*csv.reader(file), strict=True)
    checked = 0
    for column in columns:
        case = dict(zip(names, column, strict=True))
        stem = case["diagnostics_Configuration_TestCase"].removesuffix("_2D")
        if stem == "lung2":  # its image is not in pyradiomics' package
            continue
        setting = ast.literal_eval(case["diagnostics_Configuration_Settings"])
        wanted = [*FAMILIES[family], *ON_REQUEST.get(family, ())]
        wanted = [name for name in wanted if f"original_{family}_{name}" in case]
        path = tmp_path / "baseline.json"
        path.write_text(json.dumps({"setting": setting, "featureClass": {family: wanted}}))
        profile = Profile.load(path)
        images = [sitk.ReadImage(folder / f"{stem}_{kind}.nrrd") for kind in ("image", "label")]
        if family == "shape2D":  # its masks are not in the package: each was one slice of the label
            index = ast.literal_eval(case["diagnostics_Mask-corrected_BoundingBox"])[2]
            images = [whole[:, :, index : index + 1] for whole in images]
        published = {name: float(case[name]) for name in profile.feature_names}
        if family == "shape":
            # brain1's published mesh values are up to 0.1% from what pyradiomics itself gives.
            today = pyradiomics(*images, str(path))
            assert today == pytest.approx(published, rel=1e-3)
            published |= {name: today[name] for name in disagreements(today, published)}
        assert not disagreements(extract(*images, profile), published), case["featureName"]
        assert len(published) >= len(FAMILIES[family])
        checked += 1
    assert checked == len(columns) * 4 / 5


def test_the_mesh_table_is_what_measuring_pyradiomics_gives():
    pytest.importorskip("radiomics")
    assert survey_mesh.survey() == survey_mesh.TABLE.read_text()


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
def test_random_regions(seed, form, texture, dtype, binning, distances, shift):
    rng = np.random.default_rng(seed)
    region = np.pad(random_region(rng, form), rng.integers(0, 3, (3, 2)))
    image = sitk.GetImageFromArray(random_values(rng, region.shape, texture).astype(dtype))
    image.SetSpacing(rng.uniform(0.3, 5, 3).tolist())
    image.SetOrigin(rng.uniform(-300, 300, 3).tolist())
    turn = Rotation.from_quat(rng.normal(size=4)).as_matrix() * rng.choice([-1, 1], 3)
    image.SetDirection(turn.ravel().tolist())
    mask = sitk.GetImageFromArray(region.astype(np.uint8))
    mask.CopyInformation(image)

    setting = {"distances": distances, "voxelArrayShift": shift, "minimumROIDimensions": 1}
    assert not beyond_chance(differences(image, mask, {"setting": setting | binning}))


ROUND_SPACINGS = [0.5, 0.6, 0.625, 0.7, 1.0, 1.25, 2.5, 3.0, 5.0]  # they put samples on ties
STEPS = [
    {"normalize": True, "normalizeScale": 100},
    {"normalize": True, "normalizeScale": 200, "removeOutliers": 1.5},
    {"preCrop": True},
    {"padDistance": 2},
    {"resegmentRange": [-700], "resegmentMode": "absolute"},
    {"resegmentRange": [1.5, -1], "resegmentMode": "sigma"},
    {"resegmentRange": [0.1, 9], "resegmentMode": "relative", "resegmentShape": True},
    {"force2D": True},
    {"force2D": True, "force2Ddimension": 2},
    {"binCount": 20},
    {"weightingNorm": "euclidean", "gldm_a": 1},
]
IMAGE_TYPES = [
    {"Original": {}, "Wavelet": {}, "LoG": {"sigma": [1, 2.5]}},
    {"Wavelet": {"wavelet": "db2", "level": 2, "binWidth": 10}},
    {"Wavelet": {"wavelet": "haar", "start_level": 1}, "Gradient": {}},
    {"Wavelet": {"wavelet": "bior3.5"}, "Gradient": {"gradientUseSpacing": False}},
    {"Square": {}, "SquareRoot": {}, "Logarithm": {"voxelArrayShift": 9}, "Exponential": {}},
    {"Original": {}},
]


@settings(max_examples=150, phases=[Phase.generate])  # a seed does not shrink
@given(
    seed=st.integers(0, 2**32),
    form=st.sampled_from(["speckle", "blob", "one slice", "disconnected"]),
    texture=st.sampled_from(["noise", "smooth", "flat", "flat region", "absent levels"]),
    dtype=st.sampled_from(["int16", "int32", "float32", "float64"]),
    new_spacing=st.sampled_from([None, [1, 1, 1], [0.5, 0.5, 0.5], [0, 0, 1], [1.3, 0.9, 0]]),
    interpolator=st.sampled_from(["sitkBSpline", "sitkLinear"]) | st.sampled_from(INTERPOLATORS),
    steps=st.lists(st.sampled_from(STEPS), max_size=3),
    image_types=st.sampled_from(IMAGE_TYPES),
)
def test_random_settings(seed, form, texture, dtype, new_spacing, interpolator, steps, image_types):
    rng = np.random.default_rng(seed)
    region = np.pad(random_region(rng, form), rng.integers(1, 9, (3, 2)))
    values = random_values(rng, region.shape, texture.replace("flat region", "noise"))
    if texture == "flat region":
        values[ndimage.binary_dilation(region, iterations=rng.integers(1, 5))] = -650
    image = sitk.GetImageFromArray(values.astype(dtype))
    image.SetSpacing(rng.choice(ROUND_SPACINGS, 3) if rng.integers(3) else rng.uniform(0.4, 3, 3))
    image.SetOrigin(rng.uniform(-300, 300, 3).round(1))
    turn = rng.permutation(np.eye(3)) if rng.integers(2) else Rotation.random(rng=rng).as_matrix()
    image.SetDirection((turn * rng.choice([-1, 1], 3)).ravel())
    mask = sitk.GetImageFromArray(region.astype(np.uint8))
    mask.CopyInformation(image)

    finest = min(filter(None, new_spacing or [1]))
    assume(region.sum() * np.prod(image.GetSpacing()) / finest**3 < 8000)  # to save time
    setting = {"resampledPixelSpacing": new_spacing, "interpolator": interpolator}
    for step in [*steps, {"minimumROIDimensions": 1}]:
        setting |= step
    # These turn a flat image into rounding error alone.
    assume("flat" not in texture or "Gaussian" not in interpolator)
    assume(texture != "flat" or not setting.get("normalize"))
    assume(texture != "flat" or dtype != "float64" or not new_spacing)
    families = dict.fromkeys(["shape", "firstorder", "glcm", "glrlm", "glszm", "gldm", "ngtdm"])
    parameters = {"setting": setting, "imageType": image_types, "featureClass": families}
    assert not beyond_chance(differences(image, mask, parameters))


@given(seed=st.integers(0, 2**32), form=st.sampled_from(["speckle", "blob", "disconnected"]))
def test_random_2d_shapes(seed, form):
    rng = np.random.default_rng(seed)
    region = random_region(rng, form)
    region = region[[region.sum(axis=(1, 2)).argmax()]]
    assume(region.sum() >= 3 and region.any(axis=(0, 1)).sum() > 1)
    mask = sitk.GetImageFromArray(region.astype(np.uint8))
    mask.SetSpacing(rng.uniform(0.3, 5, 3))
    names = [*FAMILIES["shape2D"], *ON_REQUEST["shape2D"]]
    setting = {"force2D": True, "minimumROIDimensions": 1}
    assert not differences(mask, mask, {"setting": setting, "featureClass": {"shape2D": names}})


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
