from dataclasses import replace

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from lepidic.errors import InputError
from lepidic.imaging import Grid, Mask, Volume
from lepidic.imaging.itk import from_sitk, to_sitk
from lepidic.imaging.placement import place
from tests.scans import GRID, blob

CHEST = Grid((60, 200, 200), (2.5, 1.0, 1.0), (-100, -100, -75))


def random_mask(seed):
    random = np.random.default_rng(seed)
    axes = Rotation.random(rng=random).as_matrix()
    grid = Grid(GRID.shape, random.uniform(0.4, 3, 3), random.uniform(-300, 300, 3), axes)
    return blob() & (random.random(GRID.shape) < 0.7), grid


def as_image(array, grid):
    return to_sitk(Volume(array.astype(np.uint8), grid))


def as_mask(image):
    volume = from_sitk(image)
    return Mask.from_array(volume.array, volume.grid)


@given(st.integers(0, 10**6), st.permutations([0, 1, 2]), st.tuples(*[st.booleans()] * 3))
def test_flips_swaps_and_crops_with_a_matching_affine_change_nothing(seed, order, flips):
    array, grid = random_mask(seed)
    image = sitk.Flip(sitk.PermuteAxes(as_image(array, grid)[15:33, 2:15, 1:9], order), flips)
    assert place(as_mask(image), grid) == Mask.from_array(array, grid)


@given(st.integers(0, 10**6))
def test_another_grid_gives_what_itk_resamples(seed):
    array, grid = random_mask(seed)
    random = np.random.default_rng(seed)
    spacing = grid.spacing * random.uniform(0.4, 1.3, 3)
    shape = np.multiply(grid.shape, grid.spacing) // spacing
    target = Grid(shape, spacing, grid.position(random.uniform(-0.4, 0.4, 3)), grid.axes)
    reference = as_image(np.zeros(target.shape), target)
    expected = sitk.Resample(
        as_image(array, grid), reference, interpolator=sitk.sitkNearestNeighbor
    )
    placed = place(Mask.from_array(array, grid), target)
    assert np.array_equal(placed.within(target.box), sitk.GetArrayFromImage(expected))


@given(st.integers(0, 10**6))
def test_positions_agree_with_itk(seed):
    array, grid = random_mask(seed)
    expected = as_image(array, grid).TransformIndexToPhysicalPoint((7, 5, 2))
    assert grid.position((2, 5, 7)) == pytest.approx(expected)
    assert grid.index(expected) == pytest.approx((2, 5, 7))


@given(st.integers(0, 10**6))
def test_a_mask_survives_storage(seed):
    mask = Mask.from_array(*random_mask(seed))
    assert Mask.from_bytes(mask.to_bytes(), Grid.from_json(mask.grid.to_json())) == mask


def test_float32_rounding_of_the_geometry_is_no_mismatch():
    grid = replace(GRID, origin=(-166.3, -171.7, -1340.1))
    rounded = Grid(grid.shape, np.float32(grid.spacing), np.float32(grid.origin))
    assert place(Mask.from_array(blob(), rounded), grid) == Mask.from_array(blob(), grid)


@pytest.mark.parametrize("shift", [(50, 0, 0), (0, -50, 0), (0, 0, 50), (0, 0, 500)])
def test_a_displaced_mask_is_refused_even_if_the_nodule_stays_in_the_image(shift):
    displaced = replace(CHEST, origin=np.add(CHEST.origin, shift))
    mask = Mask.from_array(blob((20, 90, 90), shape=CHEST.shape), displaced)
    with pytest.raises(InputError) as refusal:
        place(mask, CHEST)
    assert "x -100.5 to 99.5, y -100.5 to 99.5, z -76.2 to 73.8 mm" in str(refusal.value)
    assert displaced.describe_extent() in str(refusal.value)


@pytest.mark.parametrize(
    "grid",
    [
        replace(CHEST, spacing=(2.5, 0.8, 0.8), origin=(-80, -80, -75)),
        replace(CHEST, spacing=(1, 1, 1.3)),
        replace(CHEST, origin=(-91.5, -100, -75)),
        Grid((100, 150, 150), (2.5, 0.9, 0.9), (-70, -70, -120)),
    ],
)
def test_a_mask_with_another_scans_field_of_view_is_refused(grid):
    with pytest.raises(InputError, match="does not lie on the image"):
        place(Mask.from_array(blob((30, 90, 90), shape=grid.shape), grid), CHEST)


def test_a_mask_from_thinner_slices_of_the_same_scan_fits():
    thin = Grid((300, 200, 200), (0.5, 1, 1), (-100, -100, -76))
    drawn = blob((20, 90, 90), shape=CHEST.shape)
    assert place(Mask.from_array(drawn.repeat(5, 0), thin), CHEST) == Mask.from_array(drawn, CHEST)


def test_a_crop_with_the_identity_affine_is_refused():
    with pytest.raises(InputError, match="does not lie on the image"):
        place(Mask.from_array(blob(), Grid(GRID.shape, (1, 1, 1))), CHEST)


def test_a_whole_scans_mask_fits_a_crop_only_if_the_crop_holds_the_nodule():
    mask = Mask.from_array(blob((20, 90, 90), shape=CHEST.shape), CHEST)
    assert place(mask, CHEST.crop(np.s_[18:26, 80:100, 85:105])).voxels == mask.voxels
    with pytest.raises(InputError, match="does not lie on the image"):
        place(mask, CHEST.crop(np.s_[18:22, 80:100, 85:105]))


def test_a_mask_that_falls_between_voxels_is_refused_with_its_count():
    fine = Grid((3, 3, 3), (0.1, 0.1, 0.1), GRID.position((4.4, 4.4, 4.4)))
    with pytest.raises(InputError, match="27 voxels"):
        place(Mask.from_array(np.ones((3, 3, 3)), fine), GRID)
