"""Random regions, and values to fill them."""

import numpy as np
from hypothesis import assume
from scipy import ndimage


def random_region(rng, form):
    shape = rng.integers(3, 11, 3)
    if form == "one slice":
        shape[rng.integers(3)] = 1
    noise = rng.random(shape)
    if form == "blob":
        noise = ndimage.gaussian_filter(noise, 1.5)
    region = noise <= np.quantile(noise, rng.uniform(0.05, 1))
    if form == "disconnected":
        region[shape[0] // 2] = region[:, shape[1] // 2] = False
    assume(region.sum() >= 3)
    return region[ndimage.find_objects(region.view(np.uint8))[0]]


def random_values(rng, shape, texture):
    noise = rng.normal(size=shape)
    if texture == "two levels":
        return np.where(noise > rng.uniform(-1, 1), 3, -3)
    return {
        "noise": noise * rng.uniform(5, 250) - 400,
        "smooth": ndimage.gaussian_filter(noise, 1) * 300 + 40,
        "flat": np.full(shape, rng.integers(-900, 100)),
        "one bin": rng.uniform(-599, -591, shape),
        "absent levels": rng.choice([-1000, -975, -300, 0, 25, 410], shape),
    }[texture]
