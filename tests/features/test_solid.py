"""The solid part and the type, on synthetic phantoms and against LIDC's readers."""

import csv
from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from lepidic.clinical.nodule_types import NoduleType
from lepidic.errors import InputError
from lepidic.features.measures import measure
from lepidic.features.regions import solid_part
from lepidic.features.vector import Undefined
from lepidic.imaging import Grid, Mask, Volume
from lepidic.imaging.itk import read_volume, select
from lepidic.imaging.placement import place
from tests.features.test_regions import ORDERS, SEEDS, chest_ct, coordinates, reordered

SPACINGS = [(0.6, 0.5, 0.5), (1.25, 0.7, 0.7), (2.5, 0.9, 0.9)]
COURSES = [(1, 0, 0), (0, 0, 1), (0.6, 0.48, 0.64)]


def phantom(spacing, *, diameter=20, core=0, vessel=0, course=COURSES[0], wall=False, seed=0):
    """Ground glass in lung, with a core and a vessel through its centre. Sizes are in mm."""
    grid = Grid(np.ceil(np.divide(30, spacing)), spacing, (-14.8, -14.9, -15))
    points = coordinates(grid)
    radius = np.linalg.norm(points, axis=0)
    off_course = np.linalg.norm(np.cross(points, course, axis=0), axis=0)
    values = np.where(radius <= diameter / 2, -620.0, -860.0)
    values[(radius < core / 2) | (off_course < vessel / 2) | (wall & (points[0] > 8))] = 20
    values = ndimage.gaussian_filter(values, np.divide(0.4, spacing))
    values += np.random.default_rng(seed).normal(0, 60, grid.shape)
    return Volume(values, grid), Mask.from_array(radius <= diameter / 2, grid)


@pytest.mark.parametrize("spacing", SPACINGS)
@pytest.mark.parametrize("core", [4, 6, 10, 14])
def test_a_core_has_the_size_that_it_was_drawn_with(spacing, core):
    volume, mask = phantom(spacing, core=core)
    found = measure(volume, mask)
    assert found.nodule_type is NoduleType.PART_SOLID
    assert found.solid_diameter_mm == pytest.approx(core, abs=1)
    assert np.cbrt(found.solid_volume_mm3 * 6 / np.pi) == pytest.approx(core, abs=0.5)
    assert found.consolidation_ratio == pytest.approx(core / 20, abs=0.05)
    assert solid_part(volume, mask).volume_mm3 == found.solid_volume_mm3


@pytest.mark.parametrize("spacing", SPACINGS)
@pytest.mark.parametrize("course", COURSES)
@pytest.mark.parametrize("vessel", [1.5, 3])
def test_a_vessel_is_no_solid_part_and_adds_little_to_one(spacing, course, vessel):
    volume, mask = phantom(spacing, vessel=vessel, course=course)
    assert astuple(measure(volume, mask))[-4:] == (0, 0, 0, NoduleType.PURE)
    with pytest.raises(Undefined, match="no solid part above -300 HU"):
        solid_part(volume, mask)
    found = measure(*phantom(spacing, core=8, vessel=vessel, course=course))
    assert found.solid_diameter_mm == pytest.approx(8, abs=3 if vessel == 3 else 1.5)


@pytest.mark.parametrize("spacing", SPACINGS)
def test_neither_a_speck_nor_a_sliver_of_chest_wall_is_a_solid_part(spacing):
    assert measure(*phantom(spacing, core=2, wall=True)).nodule_type is NoduleType.PURE


@pytest.mark.parametrize("spacing", SPACINGS)
@pytest.mark.parametrize(("diameter", "core"), [(6, 4), (6, 7), (20, 18), (20, 21)])
def test_a_solid_nodule_is_solid_in_a_generous_outline_or_a_tight_one(spacing, diameter, core):
    found = measure(*phantom(spacing, diameter=diameter, core=core))
    assert found.nodule_type is NoduleType.SOLID
    assert found.solid_diameter_mm == pytest.approx(min(core, diameter), abs=1)


def test_the_threshold_decides_what_is_solid():
    scan = phantom(SPACINGS[1], core=8)
    types = [measure(*scan, threshold).nodule_type.word for threshold in (-800, -300, 200)]
    assert types == ["solid", "part-solid", "pure"]


def test_a_nodule_with_nan_is_refused_and_not_called_pure():
    volume, mask = phantom(SPACINGS[2])
    with pytest.raises(InputError, match="NaN"):
        solid_part(Volume(volume.array * np.nan, volume.grid), mask)


@given(seed=SEEDS, order=ORDERS, flipped=st.integers(0, 2), level=st.floats(-550, -100))
def test_neither_array_order_nor_far_voxels_have_a_say(seed, order, flipped, level):
    rng = np.random.default_rng(seed)
    volume, mask = phantom((1.25, 0.7, 0.8), diameter=14)
    mottle = ndimage.gaussian_filter(rng.normal(size=volume.grid.shape), rng.uniform(0.7, 2))
    values = level + 250 * mottle / mottle.std()
    beside = ndimage.binary_dilation(mask.within(mask.grid.box))
    other = Volume(np.where(beside, values, 3000), mask.grid)
    assert astuple(measure(*reordered(other, mask, order, flipped))) == pytest.approx(
        astuple(measure(Volume(values, mask.grid), mask))
    )


@pytest.mark.parametrize(("number", "expected"), [("0001", "solid"), ("0002", "pure")])
def test_each_readers_outline_on_a_whole_chest_ct(data, number, expected):
    scan, masks = chest_ct(data, number)
    assert {measure(scan, mask).nodule_type.word for mask in masks} == {expected}


def test_agreement_with_the_readers_is_what_the_docs_say(data):
    cohort = data / "lidc_nodule_cohort"
    counts = np.zeros((2, 5, 3), int)
    with (cohort / "MetadatabyNoduleMaxVoting.csv").open(encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            name = f"{row['patient_id']}_R_{row['nodule_id']}.nii.gz"
            if (cohort / "image" / name).exists():
                volume = read_volume(cohort / "image" / name)
                mask = place(select(read_volume(cohort / "nodule_mask" / name)), volume.grid)
                found = measure(volume, mask)
                assert 0 <= found.consolidation_ratio <= 1
                odd, texture = int(row["patient_id"][-1]) % 2, int(row["Texture_value"])
                counts[odd, texture - 1, found.nodule_type] += 1
    assert counts.tolist() == [
        [[31, 4, 0], [1, 1, 0], [3, 9, 2], [2, 5, 17], [12, 16, 260]],
        [[8, 5, 0], [3, 1, 1], [1, 6, 2], [0, 2, 11], [14, 31, 277]],
    ]
