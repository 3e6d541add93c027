"""Values that can be worked out by hand, and the engine's limits. These need no data or oracle."""

import math

import numpy as np
import pytest
import SimpleITK as sitk

from lepidic.errors import InputError
from lepidic.features import Profile, Vector, extract
from lepidic.features.engine import compute
from lepidic.imaging import Grid, Mask, Volume

# The example of Haralick, Shanmugam and Dinstein (1973), as levels 1 to 4 of one slice.
HARALICK = 25 * np.array([[[0, 0, 1, 1], [0, 0, 1, 1], [0, 2, 2, 2], [2, 2, 3, 3]]])


def vector(values, region=None, spacing=(1, 1, 1), **settings):
    grid = Grid(values.shape, spacing)
    mask = Mask.from_array(np.ones(values.shape) if region is None else region, grid)
    return compute(Volume(values, grid), mask, Profile(**settings))


def check(found, **expected):
    values = found.as_dict()
    assert {name: values[f"original_{name}"] for name in expected} == pytest.approx(expected)


def test_the_shape_of_a_cube_is_that_of_a_cube_with_its_edges_cut_off():
    check(
        vector(np.zeros((4, 4, 4)), spacing=(2, 2, 2)),
        shape_VoxelVolume=512,
        # A core of side 3, a slab on each face, a prism on each edge, a pyramid on each corner.
        shape_MeshVolume=8 * (27 + 6 * 9 / 2 + 12 * 3 / 8 + 8 / 48),
        shape_SurfaceArea=4 * (6 * 9 + 12 * 3 / math.sqrt(2) + math.sqrt(3)),
        shape_Maximum3DDiameter=2 * math.hypot(4, 3, 3),
        shape_Maximum2DDiameterSlice=2 * math.hypot(4, 3),
        shape_MajorAxisLength=8 * math.sqrt(15 / 12),
        shape_Flatness=1,
    )


def test_each_plane_has_its_own_diameter():
    check(
        vector(np.zeros((2, 3, 4)), spacing=(5, 2, 1)),
        shape_Maximum2DDiameterSlice=math.hypot(6, 3),
        shape_Maximum2DDiameterColumn=math.hypot(10, 3),
        shape_Maximum2DDiameterRow=math.hypot(10, 4),
    )


def test_the_texture_of_haralicks_example():
    found = vector(HARALICK)
    check(
        found,
        firstorder_Mean=31.25,
        firstorder_Median=25,
        firstorder_Uniformity=(25 + 16 + 25 + 4) / 256,
        glcm_Contrast=(14 / 24 + 24 / 24 + 8 / 18 + 32 / 18) / 4,
        glcm_MaximumProbability=(6 / 24 + 6 / 24 + 4 / 18 + 3 / 18) / 4,
        glrlm_RunPercentage=(8 + 10 + 11 + 14) / 4 / 16,
        glszm_ZonePercentage=4 / 16,
        glszm_LargeAreaEmphasis=(25 + 16 + 25 + 4) / 4,
    )
    assert not found.missing


def test_a_line_of_voxels_has_every_feature_and_absent_levels_keep_their_numbers():
    found = vector(np.array([[[-50, -26, 25, 49]]]))  # levels 1, 1, 4, 4
    check(
        found,
        shape_Maximum3DDiameter=4,
        shape_Elongation=0,
        glcm_Contrast=3,
        glcm_MCC=1 / 3,
        glrlm_LongRunHighGrayLevelEmphasis=(4 + 4 * 16) / 2,
        gldm_LargeDependenceEmphasis=4,
        ngtdm_Coarseness=1 / 1.5,
    )
    assert not found.missing


def test_a_flat_region_has_the_conventional_values():
    check(
        vector(np.full((3, 3, 3), -700.5)),
        firstorder_Variance=0,
        firstorder_Skewness=0,
        glcm_Correlation=1,
        glcm_MCC=1,
        glcm_Imc1=0,
        glcm_Imc2=0,
        ngtdm_Coarseness=1e6,
    )


def test_what_scattered_voxels_lack_is_missing_with_its_reason():
    region = np.zeros((1, 8, 8))
    region[0, [0, 1, 5], [0, 3, 2]] = 1
    found = vector(np.arange(64.0).reshape(1, 8, 8), region)
    assert set(found.missing) == {n for n in found.names if "_glcm_" in n or "_glrlm_" in n}
    assert "neighbours" in found.missing["original_glcm_Contrast"]
    assert np.isnan(found.values).sum() == 40


def test_an_overflow_is_missing_and_not_infinite():
    found = vector(np.full((2, 2, 2), 1e200))
    assert "overflows" in found.missing["original_firstorder_Energy"]
    assert not np.isinf(found.values).any()


def test_a_vector_cannot_hold_a_silent_nan():
    with pytest.raises(ValueError, match="reason for each NaN"):
        Vector(("a",), np.array([np.nan]), {}, "digest", "builtin", "1")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([0], "only 1 voxel,"),
        ([0, 0], "only 2 voxels,"),
        ([0, np.inf, np.nan], "NaN or infinite in 2 of"),
        ([0, 1, 25 * 4096], "limit of 4,096 grey levels"),
        ([-1e300, 0, 1e300], "limit of 4,096 grey levels"),
        ([0, 1, 1j], "real numbers"),
    ],
)
def test_refusals(values, message):
    with pytest.raises(InputError, match=message):
        vector(np.array([[values]]))


def test_the_last_grey_level_within_the_limit_counts():
    check(vector(np.array([[[0, 0, 25 * 4096 - 1]]])), gldm_HighGrayLevelEmphasis=(2 + 4096**2) / 3)


def test_it_reads_only_the_masks_box():
    class Scan:
        grid = Grid((700, 512, 512), (1, 1, 1))

        def read(self, box):
            boxes.append(box)
            return HARALICK

    boxes = []
    mask = Mask.from_array(np.ones(HARALICK.shape), Scan.grid, (300, 20, 40))
    assert compute(Scan(), mask, Profile()).as_dict() == vector(HARALICK).as_dict()
    assert boxes == [mask.box]


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", ">i2", "i8", "u8", "f4", ">f8"])
def test_any_type_and_layout_gives_the_same_values(dtype):
    values = np.random.default_rng(0).integers(0, 128, (4, 5, 6))
    other = np.asfortranarray(values.astype(dtype))
    other.flags.writeable = False
    assert vector(other).as_dict() == vector(values).as_dict()


def test_a_subset_has_the_values_of_the_whole():
    whole = vector(HARALICK).as_dict()
    for name, value in whole.items():
        assert vector(HARALICK, features=[name.removeprefix("original_")]).as_dict() == {
            name: value
        }


def test_extract_places_the_mask_by_patient_coordinates_and_takes_the_profiles_label():
    rng = np.random.default_rng(0)
    values, labels = rng.normal(0, 100, (6, 7, 8)), rng.integers(0, 3, (6, 7, 8), dtype=np.uint8)
    image, mask = sitk.GetImageFromArray(values), sitk.GetImageFromArray(labels)
    found = extract(image, sitk.DICOMOrient(mask, "RAI"), Profile(label=2))
    assert found == vector(values, labels == 2).as_dict()
    with pytest.raises(InputError, match="labels 1, 2"):
        extract(image, mask)
