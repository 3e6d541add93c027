"""Shells and slices, on synthetic blocks and on two real chest CTs."""

import itertools
from functools import cache

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from lepidic.features.morphology import connected, largest_piece, near
from lepidic.features.regions import CLEARANCE, largest_slice, shell
from lepidic.features.vector import Undefined
from lepidic.imaging import Grid, Mask, Volume
from lepidic.imaging.itk import from_sitk, read_volume, select
from lepidic.imaging.placement import place

SEEDS = st.integers(0, 2**32)
ORDERS = st.sampled_from(list(itertools.permutations(range(3))))
GRID = Grid((41, 81, 81), (1.5, 0.75, 0.75), (-30, -30, -30))


def coordinates(grid):
    return np.moveaxis(grid.position(np.moveaxis(np.indices(grid.shape), 0, -1)), -1, 0)


X, Y, Z = coordinates(GRID)
NODULE = Mask.from_array(X**2 + Y**2 + Z**2 <= 25, GRID)


def lung_with_noise(mean=-850, sd=40):
    return np.random.default_rng(0).normal(mean, sd, GRID.shape).round()


def ring(values, width=15, lung_only=False, with_nodule=False):
    found = shell(Volume(values, GRID), NODULE, width, lung_only=lung_only, with_nodule=with_nodule)
    return found.within(GRID.box)


def reordered(volume, mask, order, flipped):
    """The same patient in a file that holds its voxels in another order."""
    old, order = volume.grid, list(order)
    axes, first = np.array(old.axes)[order], np.zeros(3)
    axes[flipped] *= -1
    first[order[flipped]] = old.shape[order[flipped]] - 1
    grid = Grid(np.take(old.shape, order), np.take(old.spacing, order), old.position(first), axes)
    values, region = (
        np.flip(array.transpose(order), flipped) for array in (volume.array, mask.within(old.box))
    )
    return Volume(values, grid), Mask.from_array(region, grid)


@cache
def chest_ct(data, number):
    folder = data / "chest_ct" / f"LIDC-IDRI-{number}"
    files = sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder / "ct"))
    scan = from_sitk(sitk.ReadImage(files, sitk.sitkInt16))
    paths = sorted((folder / "derived_reader_masks").glob("*.nii.gz"))
    return scan, [place(select(read_volume(path)), scan.grid) for path in paths]


@given(seed=SEEDS, share=st.sampled_from([0.002, 0.05, 0.5, 0.95]))
def test_near_is_scipys_distance_transform_cut_at_the_radius(seed, share):
    rng = np.random.default_rng(seed)
    voxels = rng.random(rng.integers(1, 25, 3)) < share
    voxels.flat[rng.integers(voxels.size)] = True
    spacing, radius = rng.uniform(0.3, 3, 3), rng.uniform(0.2, 12)
    expected = ndimage.distance_transform_edt(~voxels, spacing) <= radius
    assert np.array_equal(near(voxels, spacing, radius), expected)


@given(seed=SEEDS, share=st.floats(0.05, 0.9))
def test_pieces_are_scipys(seed, share):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 12, 3)
    voxels, seeds = rng.random(shape) < share, rng.random(shape) < 0.02
    labels, _ = ndimage.label(voxels)
    sizes = np.bincount(labels[voxels], minlength=1)
    assert np.array_equal(connected(voxels, seeds), voxels & np.isin(labels, labels[seeds]))
    assert np.array_equal(largest_piece(voxels), voxels & (sizes[labels] == sizes.max()))


@given(seed=SEEDS, with_nodule=st.booleans())
def test_a_shell_is_what_lies_within_its_width_or_is_missing_if_cut(seed, with_nodule):
    rng = np.random.default_rng(seed)
    grid, width = Grid((18, 24, 24), rng.uniform(0.6, 2, 3)), rng.uniform(2, 9)
    mask = Mask.from_array(rng.random((4, 5, 6)) < 0.3, grid, rng.integers(2, 14, 3))
    nodule = np.pad(mask.within(grid.box), 15)
    whole = (ndimage.distance_transform_edt(~nodule, grid.spacing) <= width) & ~nodule
    inside = whole[15:-15, 15:-15, 15:-15]
    arguments = Volume(np.zeros(grid.shape), grid), mask, width
    if inside.sum() < 0.9 * whole.sum():
        with pytest.raises(Undefined, match="edge cuts off more than a tenth"):
            shell(*arguments, lung_only=False, with_nodule=with_nodule)
    else:
        found = shell(*arguments, lung_only=False, with_nodule=with_nodule)
        assert found == Mask.from_array(inside | (mask.within(grid.box) & with_nodule), grid)


def test_a_spacing_that_nifti_rounded_keeps_the_voxels_at_exactly_the_width():
    voxels = np.arange(21).reshape(1, 1, 21) == 0
    assert near(voxels, (1, 1, float(np.float32(0.8))), 8).sum() == 11


@pytest.mark.parametrize(("width", "reason"), [(0.5, "thinner than"), (1e6, "edge cuts")])
def test_widths_that_give_no_shell(width, reason):
    with pytest.raises(Undefined, match=reason):
        ring(lung_with_noise(), width)


@pytest.mark.parametrize("fill", [-3024, -2048, -2000, -1024, -1000, np.nan])
@pytest.mark.parametrize("centre", [(-140, 0), (100, 100), (30, -137)])
def test_a_shell_keeps_clear_of_padding(fill, centre):
    outside = np.hypot(X - centre[0], Y - centre[1]) > 150
    values = lung_with_noise()
    clear = ndimage.distance_transform_edt(~outside) > CLEARANCE
    assert (ring(values) & outside).any()
    assert np.array_equal(ring(np.where(outside, fill, values)), ring(values) & clear)


def test_air_is_no_padding_whether_noisy_clipped_or_flat():
    air, whole = lung_with_noise(-1000, 60), ring(lung_with_noise())
    bulla = np.where(np.hypot(X - 12, Y) < 6, -1024, air.clip(-1024))
    phantom = np.where(NODULE.within(GRID.box), -500, -1000)
    for values in (air, air.clip(-1024), bulla, phantom):
        assert np.array_equal(ring(values), whole)


def chest():
    """A wall that touches the nodule, gas behind it, and a vessel 5 mm thick."""
    wall, gas, vessel = X > 5, (X > 15) & (abs(Y) < 8), np.hypot(X + 10, Y - 3) <= 2.5
    return np.where((wall & ~gas) | vessel, 40, lung_with_noise()), wall


def test_lung_only_keeps_vessels_and_drops_the_wall_and_the_gas_behind_it():
    values, wall = chest()
    assert np.array_equal(ring(values, lung_only=True), ring(values) & ~wall)
    assert ring(values, lung_only=True, with_nodule=True)[NODULE.box][NODULE.array].all()


def test_lung_is_found_around_an_outline_that_runs_inside_a_solid_nodule():
    values = np.where(X**2 + Y**2 + Z**2 <= 49, 40, lung_with_noise())
    assert np.array_equal(ring(values, lung_only=True), ring(values))


def test_a_lesion_in_soft_tissue_has_no_lung_around_it():
    with pytest.raises(Undefined, match="no lung within 15 mm"):
        ring(lung_with_noise(40), lung_only=True)


@given(order=ORDERS, flipped=st.integers(0, 2))
def test_a_shell_does_not_depend_on_array_order(order, flipped):
    volume = Volume(np.where(np.hypot(X, Y + 140) > 150, -1024, chest()[0]), GRID)
    options = {"lung_only": True, "with_nodule": False}
    _, expected = reordered(volume, shell(volume, NODULE, 12, **options), order, flipped)
    assert shell(*reordered(volume, NODULE, order, flipped), 12, **options) == expected


@pytest.mark.parametrize("number", ["0001", "0002"])
def test_a_real_lung_shell_has_all_the_air_and_no_rib_and_reads_little(data, number):
    scan, (mask, *_) = chest_ct(data, number)
    boxes = []

    class Watched(Volume):
        def read(self, box):
            boxes.append(box)
            return super().read(box)

    whole, kept = (
        shell(Watched(scan.array, scan.grid), mask, 15, lung_only=only, with_nodule=False)
        for only in (False, True)
    )
    values, lung = scan.read(whole.box), kept.within(whole.box)
    assert values[whole.array].max() > 700 > values[lung].max()
    assert np.mean(values[whole.array & ~lung] < -500) < 0.001
    assert 0.001 < np.mean(values[lung] > -400) < 0.05  # vessels
    assert sum(scan.array[box].size for box in boxes) < scan.array.size / 10


@pytest.mark.parametrize("fill", [-1024, -1000])
def test_a_real_circle_is_found_when_filled_like_the_air_beside_it(data, fill):
    scan, _ = chest_ct(data, "0001")
    refilled = Volume(np.where(scan.array == -2048, fill, scan.array), scan.grid)
    mask = Mask.from_array(NODULE.array, scan.grid, (60, 405, 85))
    marked, found = (
        shell(each, mask, 20, lung_only=False, with_nodule=False) for each in (scan, refilled)
    )
    assert scan.read(marked.box)[marked.array].min() >= -1024
    assert 0.97 * marked.voxels < found.voxels == found.shared_voxels(marked)


def test_the_largest_slice_of_several_is_the_middle_or_the_upper():
    def chosen(*areas):
        array = np.arange(5) < np.reshape(areas, (-1, 1, 1))
        found = largest_slice(Mask.from_array(array, GRID))
        assert found.voxels == max(areas)
        return found.start[0]

    assert [chosen(1, 2, 5, 3), chosen(4, 4, 4, 1), chosen(1, 4, 4, 1)] == [2, 1, 2]


@given(seed=SEEDS, order=ORDERS, flipped=st.integers(0, 2))
def test_the_largest_slice_does_not_depend_on_array_order(seed, order, flipped):
    mask = Mask.from_array(np.random.default_rng(seed).random((8, 2, 2)) < 0.7, GRID, (3, 4, 5))
    volume = Volume(X, GRID)
    _, expected = reordered(volume, largest_slice(mask), order, flipped)
    assert largest_slice(reordered(volume, mask, order, flipped)[1]) == expected
