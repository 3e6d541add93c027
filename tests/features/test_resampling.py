"""The resampled voxels themselves, where features could hide a single wrong one."""

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.spatial.transform import Rotation

from lepidic.errors import InputError
from lepidic.features import Profile, extract
from lepidic.features.itk_resampling import Resampled
from lepidic.imaging import Grid, Mask, Volume
from lepidic.imaging.itk import from_sitk, select, to_sitk


@given(
    seed=st.integers(0, 2**32),
    size=st.sampled_from([0.5, 1.0]),
    interpolator=st.sampled_from(["sitkBSpline", "sitkLinear", "sitkNearestNeighbor"]),
)
def test_ties_fall_as_they_do_in_the_whole_volume(seed, size, interpolator):
    """Round spacings put new voxels exactly on old ones, and exactly between them."""
    operations = pytest.importorskip("radiomics.imageoperations")
    rng = np.random.default_rng(seed)
    shape = rng.permutation([100, 12, 9])
    turn = rng.permutation(np.eye(3)) if rng.integers(2) else Rotation.random(rng=rng).as_matrix()
    spacing, origin = rng.choice([0.6, 0.7, 1.5, 2.5, 3], 3), rng.uniform(-300, 300, 3).round(1)
    grid = Grid(shape, spacing, origin, turn * rng.choice([-1, 1], 3))
    volume = Volume(rng.normal(-400, 200, shape).astype("i2"), grid)
    mask = Mask.from_array(rng.random((6, 6, 6)) < 0.7, grid, rng.integers(0, shape - 5))
    theirs = operations.resampleImage(
        to_sitk(volume),
        to_sitk(Volume(mask.within(grid.box).view("u1"), grid)),
        resampledPixelSpacing=[size] * 3,
        interpolator=interpolator,
    )
    ours = Resampled.around(volume, mask, np.full(3, size), interpolator, 5)
    assert ours.place(mask) == select(from_sitk(theirs[1]))
    assert np.array_equal(ours.read(ours.grid.box), sitk.GetArrayViewFromImage(theirs[0]))


def test_the_cohorts_thinnest_crops_get_scipys_mirrored_spline(data):
    """On these, ITK's B-spline reads past the image, and pyradiomics' values change by the call."""
    cohort, checked = data / "lidc_nodule_cohort", 0
    for path in sorted((cohort / "image").iterdir()):
        if min((image := sitk.ReadImage(path)).GetSize()) >= 3:
            continue
        labels = sitk.ReadImage(cohort / "nodule_mask" / path.name)
        volume, mask = from_sitk(sitk.Cast(image, sitk.sitkFloat64)), select(from_sitk(labels))
        new = Resampled.around(volume, mask, np.full(3, 0.5), "sitkBSpline", 5)
        region = new.place(mask)
        indices = volume.grid.index(new.grid.position(np.argwhere(region.array) + region.start))
        expected = ndimage.map_coordinates(volume.array, indices.T, mode="mirror")
        assert new.read(region.box)[region.array] == pytest.approx(expected, abs=1e-5)
        checked += 1
    assert checked


def test_a_spacing_that_would_fill_the_memory_is_refused():
    image = sitk.Image(9, 9, 9, sitk.sitkUInt8) + 1
    for convention in ("pyradiomics", "ibsi"):
        setting = {"convention": convention, "resampledPixelSpacing": [1e-5] * 3}
        with pytest.raises(InputError, match="larger resampledPixelSpacing"):
            extract(image, image, Profile.from_parameters({"setting": setting}))


def test_nan_beside_the_region_is_refused_only_where_it_would_count():
    values = np.pad(np.zeros((3, 3, 3)), 2, constant_values=np.nan)
    image, mask = map(sitk.GetImageFromArray, (values, (values == 0).view("u1")))
    assert extract(image, mask, Profile.load("original"))["original_firstorder_Mean"] == 0
    for name in ("standard", "contrast-nomogram", "follow-up-knn"):
        with pytest.raises(InputError, match="NaN or infinite in voxels that the profile"):
            extract(image, mask, Profile.load(name))
