"""Random regions."""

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
