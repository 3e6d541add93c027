import itertools
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lepidic.errors import InputError
from lepidic.features.measures import measure
from lepidic.imaging import Grid, Mask, Volume
from lepidic.imaging.grid import AXIAL


def measured(values, region, spacing=(1, 1, 1), axes=AXIAL):
    grid = Grid(values.shape, spacing, axes=axes)
    return measure(Volume(values, grid), Mask.from_array(region, grid))


def test_a_tilted_ellipsoid_has_the_diameters_that_it_was_drawn_with():
    z, y, x = np.mgrid[-16:16.1:1, -12:12.1:0.1, -12:12.1:0.125]
    along, across = (3 * x + 4 * y) / 5, (4 * x - 3 * y) / 5
    region = (along / 10) ** 2 + (across / 4) ** 2 + (z / 15) ** 2 <= 1
    found = measured(np.full(z.shape, -600, np.int16), region, (1, 0.1, 0.125))
    assert found.long_axis_mm == pytest.approx(20, abs=0.15)  # not the 30 mm from head to foot
    assert found.short_axis_mm == pytest.approx(8, abs=0.15)
    assert found.mean_diameter_mm == pytest.approx(14, abs=0.15)
    assert found.volume_mm3 == pytest.approx(4 / 3 * np.pi * 10 * 4 * 15, rel=0.005)
    assert found.mass_mg == pytest.approx(0.4 * found.volume_mm3)


def test_one_voxel_is_as_wide_as_its_pixel():
    found = measured(np.zeros((1, 1, 1)), np.ones((1, 1, 1)), (5, 0.5, 0.7))
    assert astuple(found)[:7] == pytest.approx((0.7, 0.5, 0.6, 1.75, 0, 0, 1.75))
    assert {type(value) for value in astuple(found)[:-1]} == {float}


def test_the_largest_section_need_not_hold_the_long_axis():
    values, region = np.zeros((3, 9, 9)), np.zeros((3, 9, 9))
    values[0], region[0, 4] = -100, 1
    values[2], region[2, :4, :4] = -700, 1
    found = measured(values, region)
    assert (found.long_axis_mm, found.short_axis_mm) == (9, 1)
    assert found.largest_section_mean_hu == -700
    assert found.mean_hu == pytest.approx((9 * -100 + 16 * -700) / 25)


@given(
    seed=st.integers(0, 2**32),
    order=st.sampled_from(list(itertools.permutations(range(3)))),
    flipped=st.integers(0, 2),
)
def test_measures_do_not_depend_on_how_the_file_orders_its_voxels(seed, order, flipped):
    rng = np.random.default_rng(seed)
    values, region = rng.normal(-500, 200, (4, 5, 6)), rng.random((4, 5, 6)) < 0.4
    spacing, axes = np.array([2, 0.7, 0.7]), np.array(AXIAL)[list(order)]
    axes[flipped] *= -1
    turned = [np.flip(array.transpose(order), flipped) for array in (values, region)]
    assert astuple(measured(*turned, spacing[list(order)], axes)) == pytest.approx(
        astuple(measured(values, region, spacing))
    )


def test_values_that_are_not_numbers_are_refused():
    with pytest.raises(InputError, match="NaN or infinite in 1 of the mask's 2 voxels"):
        measured(np.array([[[1, np.nan]]]), np.ones((1, 1, 2)))


def test_a_stray_voxel_counts_in_the_volume_but_stretches_no_diameter():
    region = np.zeros((1, 9, 90))
    region[0, 2:7, :9] = region[0, 4, 11] = 1
    near = measured(np.zeros(region.shape), region)
    region[0, 4, 80] = 1
    far = measured(np.zeros(region.shape), region)
    assert far.long_axis_mm == near.long_axis_mm == pytest.approx(np.hypot(12, 2))
    assert far.volume_mm3 == near.volume_mm3 + 1
