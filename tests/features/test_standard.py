"""The default profile: its values against other programs', and what they must not depend on."""

import numpy as np
import pytest
import pywt
import SimpleITK as sitk
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage, stats

from lepidic.features import Profile, extract
from lepidic.features.engine import compute, warm_up
from lepidic.features.mesh import area_and_volume
from lepidic.features.scene import prepare
from lepidic.imaging import Grid, Mask, Volume
from lepidic.imaging.itk import from_sitk, select, to_sitk

STANDARD = Profile.load("standard")


def lung(seed=0, shape=(50, 110, 110), spacing=(2.5, 0.7, 0.7)):
    """A synthetic scan with an uneven nodule near its middle."""
    rng = np.random.default_rng(seed)
    offsets = (np.indices(shape).T - np.divide(shape, 2) + rng.random(3)) * spacing
    level = np.linalg.norm(offsets * (1, 0.9, 1.2), axis=-1).T / 6
    level += ndimage.gaussian_filter(rng.normal(size=shape), 2)
    values = -850 + 700 * np.exp(-(level**2)) + rng.normal(0, 70, shape)
    grid = Grid(shape, spacing, (-31.3, 12.9, -200.1))
    return to_sitk(Volume(values.astype("i2"), grid)), to_sitk(Volume((level < 1).view("u1"), grid))


def assert_same(found, expected):
    assert not np.isnan(list(expected.values())).any()
    assert found == pytest.approx(expected, rel=1e-9)


def test_a_distant_bright_voxel_changes_nothing():
    image, mask = lung()
    before = extract(image, mask)
    image[2, 3, 1] = image[55, 55, 49] = image[0, 55, 25] = 30_000
    assert_same(extract(image, mask), before)


@pytest.mark.parametrize("cut", [np.s_[:, :, 1:], np.s_[:, :, :-3], np.s_[1:, :-2, 2:-1]])
def test_nor_does_how_much_of_the_scan_there_is(cut):
    image, mask = lung()
    assert_same(extract(image[cut], mask[cut]), extract(image, mask))


@settings(max_examples=12)
@given(
    seed=st.integers(0, 2**32),
    spacing=st.sampled_from([(2.5, 0.7, 0.7), (1, 0.5, 0.5), (2, 1, 1), (1.25, 0.625, 0.703125)]),
    order=st.sampled_from(["LPI", "RAS", "RPS", "SPL", "AIR"]),
)
def test_nor_does_the_order_of_slices_or_axes(seed, spacing, order):
    image, mask = lung(seed, (20, 40, 44), spacing)
    turned = (sitk.DICOMOrient(each, order) for each in (image, mask))
    assert_same(extract(*turned), extract(image, mask))


def test_nor_does_the_type_of_the_voxels():
    image, mask = lung()
    floats = sitk.Cast(image, sitk.sitkFloat32)
    floats[55, 99, 25] += 0.5  # 30 mm away
    assert extract(floats, mask) == pytest.approx(extract(image, mask), rel=1e-6)


def test_nor_does_niftis_rounding_of_the_spacing(tmp_path):
    image, mask = lung(spacing=(1.8, 0.683594, 0.683594))
    for name, each in (("image.nii", image), ("mask.nii", mask)):
        sitk.WriteImage(each, tmp_path / name)
    found = extract(sitk.ReadImage(tmp_path / "image.nii"), sitk.ReadImage(tmp_path / "mask.nii"))
    expected = extract(image, mask)
    assert found == pytest.approx(expected, rel=1e-6)
    assert found["wavelet-HHH_firstorder_Mean"] == expected["wavelet-HHH_firstorder_Mean"]


def test_nor_does_what_the_scanner_pads_with():
    image, mask = lung()
    found = []
    for fill in (-2000, -3024):
        image[68:, :, :] = fill  # 3 mm from the nodule
        found.append(extract(image, mask))
    assert_same(*found)


def test_one_more_voxel_at_the_outlines_edge_leaves_the_grid_where_it_was():
    image, mask = lung()
    before = extract(image, mask)
    z, y, x = max(np.argwhere(sitk.GetArrayViewFromImage(mask)).tolist(), key=lambda at: at[2])
    mask[x + 1, y, z] = 1
    after = extract(image, mask)
    assert after["clinical_volume_mm3"] > before["clinical_volume_mm3"]
    assert after["original_firstorder_Maximum"] == before["original_firstorder_Maximum"]
    assert after["wavelet-LLL_firstorder_Maximum"] == before["wavelet-LLL_firstorder_Maximum"]


def test_dicom_files_in_any_order_give_the_values_of_simpleitks_volume(data, tmp_path):
    from lepidic.services.loose_features import features_of_files

    folder = data / "chest_ct" / "LIDC-IDRI-0002"
    files = sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder / "ct"))
    for name, file in zip(np.random.default_rng(0).permutation(len(files)), files, strict=True):
        (tmp_path / f"{name}.dcm").symlink_to(file)
    path = min((folder / "derived_reader_masks").glob("*.nii.gz"))
    found = features_of_files(tmp_path, path, STANDARD, None, "builtin")
    assert_same(found.as_dict(), extract(sitk.ReadImage(files), sitk.ReadImage(path)))


@pytest.mark.parametrize("shape", [(50, 110, 110), (5, 20, 20)], ids=["scan", "tight crop"])
def test_each_step_is_what_scipy_pywavelets_and_itk_give(shape):
    image, labels = lung(shape=shape)
    volume, mask = from_sitk(image), select(from_sitk(labels))
    warm_up()
    scene = prepare(volume, mask, STANDARD)
    grid = scene.source.grid
    assert grid.spacing == (1, 1, 1)
    corner = mask.grid.position(np.floor(mask.mean_index()) + 0.5)
    assert grid.index(corner) % 1 == pytest.approx([0.5] * 3)

    indices = volume.grid.index(grid.position(np.indices(grid.shape).T)).T
    spline = ndimage.map_coordinates(volume.array, indices, np.float64, mode="mirror")
    assert np.abs(scene.source.array - spline).max() <= 0.5001
    assert (scene.source.array % 1 == 0).all()
    fractions = ndimage.map_coordinates(
        mask.within(volume.grid.box), indices, np.float64, order=1, mode="grid-constant"
    )
    assert (scene.outline.within(grid.box) == (fractions.round(9) >= 0.5)).all()

    found, inside = compute(volume, mask, STANDARD).as_dict(), scene.region.within(grid.box)
    log = sitk.LaplacianRecursiveGaussian(to_sitk(scene.source), 3, normalizeAcrossScale=True)
    even = np.pad(scene.source.array, [(0, length % 2) for length in grid.shape])
    band = pywt.swtn(even, "coif1", 1, axes=(2, 1, 0))[0]["daa"][grid.box]
    images = {
        "original": scene.source.array,
        "log-sigma-3-0-mm-3D": sitk.GetArrayFromImage(log).astype(float),
        "wavelet-HLL": band,
    }
    for name, array in images.items():
        assert found[f"{name}_firstorder_Variance"] == pytest.approx(array[inside].var(), 1e-3)
        kurtosis = stats.kurtosis(array[inside])
        assert found[f"{name}_firstorder_Kurtosis"] == pytest.approx(kurtosis, abs=1e-3)
    bins = (scene.values + 1024) // 25 + 1
    assert found["original_gldm_HighGrayLevelEmphasis"] == pytest.approx(np.mean(bins**2))


def test_values_below_air_leave_the_intensities_but_not_the_shape():
    values = np.random.default_rng(0).integers(-900, -500, (9, 9, 9))
    values[4, 4, 4] = -2048
    grid = Grid(values.shape, (1, 1, 1))
    found = compute(Volume(values, grid), Mask.from_array(values, grid), STANDARD).as_dict()
    assert found["original_firstorder_Minimum"] == values[values > -2048].min()
    assert found["original_shape_VoxelVolume"] == 9**3


def test_a_flat_image_has_flat_filtered_images():
    grid = Grid((8, 12, 12), (1.25, 0.7, 0.7))
    mask = Mask.from_array(np.ones((4, 7, 6)), grid, (2, 2, 3))
    found = compute(Volume(np.full(grid.shape, -640), grid), mask, STANDARD).as_dict()
    assert {value for name, value in found.items() if name.endswith("_Uniformity")} == {1}


def test_every_real_nodule_has_every_value(data):
    cohort = data / "lidc_nodule_cohort"
    gaps = {}
    for path in sorted((cohort / "image").iterdir())[::3]:
        image, mask = sitk.ReadImage(path), sitk.ReadImage(cohort / "nodule_mask" / path.name)
        if lacking := np.isnan(list(extract(image, mask).values())).sum():
            gaps[path.name] = lacking
    assert not gaps


@given(seed=st.integers(0, 2**32), density=st.floats(0.1, 0.9))
def test_the_mesh_is_closed(seed, density):
    """Only then is its volume the same from any origin."""
    warm_up()
    speckle = np.pad(np.random.default_rng(seed).random((6, 6, 6)) < density, 1)
    here, there = (
        area_and_volume(np.pad(speckle, shift), np.ones(3), closed=True)
        for shift in (0, [(9, 0), (3, 0), (5, 0)])
    )
    assert here == pytest.approx(there)
    assert here[1] > 0
