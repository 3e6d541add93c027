"""HeterogeneityCAD's own metrics, against their definitions written out in loops."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lepidic.features import Profile
from lepidic.features.engine import compute
from lepidic.imaging import Grid, Mask, Volume

PROFILE = Profile.load("heterogeneity-svm")


def metrics(values, region, spacing=(1, 1, 1)):
    grid = Grid(values.shape, spacing)
    return compute(Volume(values, grid), Mask.from_array(region, grid), PROFILE)


def dimensions(vector):
    return [value for name, value in vector.as_dict().items() if "_renyi_" in name]


@pytest.mark.parametrize(("shape", "dimension"), [((8, 8, 8), 3), ((1, 16, 16), 2), ((1, 4, 1), 1)])
def test_a_uniform_cube_square_and_line(shape, dimension):
    assert dimensions(metrics(np.zeros(shape), np.ones(shape))) == pytest.approx([dimension] * 3)


def test_a_cascade_has_its_known_dimensions():
    shares = np.arange(1, 9).reshape(2, 2, 2) / 36
    masses = np.kron(np.kron(shares, shares), shares)
    expected = [3, -(shares * np.log2(shares)).sum(), -np.log2((shares**2).sum())]
    assert dimensions(metrics(1e5 * masses - 1000, masses)) == pytest.approx(expected)


@given(seed=st.integers(0, 2**32))
def test_the_extruded_solid(seed):
    rng = np.random.default_rng(seed)
    values, spacing = rng.integers(-1100, 0, (4, 5, 3)), rng.uniform(0.5, 3, 3)
    region = rng.random(values.shape) < 0.7
    heights = np.pad(np.maximum(values + 1000, 0) * region, 1)
    faces, area = spacing.prod() / spacing, 0
    for voxel in np.argwhere(heights):
        area += 2 * (2 * faces.sum())
        for axis, step in itertools.product(range(3), (-1, 1)):
            beside = heights[*(voxel + step * np.eye(3, dtype=int)[axis])]
            area += faces[axis] * max(0, heights[*voxel] - beside)
    found = metrics(values, region, spacing).as_dict()
    assert found["original_extruded_Volume"] == pytest.approx(spacing.prod() * heights.sum())
    assert found["original_extruded_SurfaceArea"] == pytest.approx(area)
    assert found["original_firstorder_VoxelCount"] == region.sum()
    assert found["original_shape_VoxelVolumeMl"] == pytest.approx(
        region.sum() * spacing.prod() / 1e3
    )
    assert found["original_glcm_SumVariance"] == found["original_glcm_ClusterTendency"]


def test_air_has_no_mass_to_measure():
    found = metrics(np.full((3, 3, 3), -1000), np.ones((3, 3, 3)))
    assert len(found.missing) == 6
    assert set(found.missing.values()) == {"no voxel of the region is denser than air"}
