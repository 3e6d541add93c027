"""The two engines side by side, and profiles with several regions."""

import numpy as np
import pytest
import SimpleITK as sitk

from benchmarks.workloads import WORKLOADS
from lepidic.errors import InputError
from lepidic.features import Profile, extract, extract_vector, regions
from lepidic.features.engine import compute
from lepidic.imaging import Volume
from lepidic.imaging.itk import from_sitk, select
from tests.features.oracle import disagreements
from tests.features.test_standard import lung

REGIONS = ["nodule", "largest-slice", "shell-4mm", "nodule-and-shell-4mm", "solid-part"]


@pytest.fixture
def scan():
    image, mask = lung(shape=(30, 50, 50), spacing=(1.25, 0.7, 0.7))
    return from_sitk(image), select(from_sitk(mask))


@pytest.mark.parametrize(
    "parameters",
    [
        *(WORKLOADS[letter].parameters for letter in "ADF"),
        {"setting": {"regions": REGIONS, "resampledPixelSpacing": [1, 1, 1], "force2D": True}},
        {
            "setting": {"normalize": True, "resegmentRange": [0.5], "binCount": 9},
            "featureClass": {"glcm": ["Dissimilarity", "Id"], "clinical": None},
        },
    ],
)
def test_both_engines_give_the_same_vector(scan, parameters):
    pytest.importorskip("radiomics")
    profile = Profile.from_parameters(parameters)
    ours, theirs = compute(*scan, profile), compute(*scan, profile, "pyradiomics")
    assert not disagreements(ours.as_dict(), theirs.as_dict())
    assert ours.missing == theirs.missing
    assert len(ours.missing) < len(ours.names) / 2
    assert (ours.engine, theirs.engine) == ("builtin", "pyradiomics")
    assert ours.profile_digest == theirs.profile_digest == profile.digest
    assert theirs.engine_version.startswith("3.")


def test_pyradiomics_computes_what_the_built_in_engine_refuses(scan):
    pytest.importorskip("radiomics")
    pytest.importorskip("skimage")
    parameters = {"imageType": {"LBP2D": {"binWidth": 1}}, "setting": {"symmetricalGLCM": False}}
    profile = Profile.from_parameters(parameters)
    with pytest.raises(InputError, match="--engine pyradiomics"):
        compute(*scan, profile)
    found = compute(*scan, profile, "pyradiomics")
    assert not found.missing
    assert found.as_dict()["lbp-2D_firstorder_Maximum"] == 9


@pytest.mark.parametrize(
    ("name", "lacking"),
    [("standard", "convention: ibsi"), ("peritumoral-forest", "angles"), ("follow-up-knn", "Axes")],
)
def test_pyradiomics_refuses_what_it_lacks_by_name(name, lacking):
    with pytest.raises(InputError, match=f"{name}: pyradiomics does not support .*{lacking}"):
        Profile.load(name, "pyradiomics")


def test_pyradiomics_refuses_a_spline_through_two_slices():
    pytest.importorskip("radiomics")
    image, mask = lung(shape=(2, 20, 20))
    with pytest.raises(InputError, match="other values on each call"):
        extract(image, mask, Profile.load("contrast-nomogram"), "pyradiomics")


def test_each_region_has_the_values_that_its_own_mask_gives(scan):
    volume, mask = scan
    found = compute(volume, mask, Profile(regions=REGIONS)).as_dict()
    masks = {
        "": mask,
        "largest-slice_": regions.largest_slice(mask),
        "shell-4mm_": regions.shell(volume, mask, 4, lung_only=False, with_nodule=False),
        "nodule-and-shell-4mm_": regions.shell(volume, mask, 4, lung_only=False, with_nodule=True),
        "solid-part_": regions.solid_part(volume, mask),
    }
    assert found == {
        prefix + name: value
        for prefix, region in masks.items()
        for name, value in compute(volume, region, Profile()).as_dict().items()
    }


def test_a_region_that_does_not_exist_is_missing_and_the_rest_stands(scan):
    found = compute(
        *scan, Profile(regions=["nodule", "solid-part", "shell-30mm"], solid_threshold=500)
    )
    assert np.isnan(found.values).reshape(3, -1).all(axis=1).tolist() == [False, True, True]
    assert set(found.missing.values()) == {
        "the nodule has no solid part above 500 HU",
        "the image's edge cuts off more than a tenth of the shell",
    }


@pytest.mark.parametrize(
    ("setting", "reason"),
    [
        ({"resegmentRange": [2000]}, "under 2 voxels"),
        ({"resampledPixelSpacing": [25, 25, 25]}, "no voxel of the resampled image"),
        ({"minimumROISize": 10**6}, "minimumROISize"),
        ({"minimumROIDimensions": 3, "regions": ["largest-slice"]}, "minimumROIDimensions"),
    ],
)
def test_a_region_that_the_settings_leave_nothing_of(scan, setting, reason):
    classes = {"firstorder": ["Mean"], "clinical": ["mean_hu"]}
    found = compute(*scan, Profile.from_parameters({"setting": setting, "featureClass": classes}))
    assert list(found.missing) == ["original_firstorder_Mean"]
    assert reason in found.missing["original_firstorder_Mean"]


@pytest.mark.parametrize("change", [lambda hu: hu + 1024 * 2, lambda hu: (hu + 850) / 200])
def test_an_image_that_is_not_in_hu_has_sizes_but_no_density_or_type(scan, change):
    volume, mask = scan
    found = compute(Volume(change(volume.array), volume.grid), mask, Profile.load("clinical"))
    assert [name for name in found.names if name not in found.missing] == list(found.names[:4])
    assert "no lung CT in HU" in found.missing["clinical_nodule_type"]


def test_the_largest_slice_of_a_coronal_volume_is_not_taken_for_a_stack_of_lines(caplog):
    image, mask = (sitk.DICOMOrient(each, "LIP") for each in lung())
    assert np.isnan(list(extract(image, mask, Profile.load("follow-up-knn")).values())).all()
    assert "1,041 features" in caplog.text and "Store the image as axial slices" in caplog.text


def test_a_failure_inside_pyradiomics_is_a_reason():
    pytest.importorskip("radiomics")
    image = sitk.Image(2, 2, 2, sitk.sitkInt16) + 1
    profile = Profile.from_parameters({"setting": {"distances": [2]}})
    found = extract_vector(image, image, profile, "pyradiomics")
    assert "pyradiomics refuses" in found.missing["original_glcm_Contrast"]


def test_python_calls_with_the_wrong_kind_of_argument_say_what_is_wanted():
    image, mask = lung(shape=(9, 20, 20))
    with pytest.raises(InputError, match=r"SimpleITK\.ReadImage"):
        extract("ct.nii.gz", mask)
    with pytest.raises(InputError, match=r"Profile\.load"):
        extract(image, mask, "original")
    with pytest.raises(InputError, match="only the label 1, and no 2"):
        extract(image, mask, label=2)
