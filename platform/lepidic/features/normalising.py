"""An image in standard deviations from its own mean."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lepidic.features.preparation import Preparation
from lepidic.features.reading import slabs
from lepidic.features.vector import Undefined
from lepidic.imaging import Box, VoxelSource


class Normalised:
    """The mean and deviation are those of the whole image, as in pyradiomics."""

    def __init__(self, source: VoxelSource, settings: Preparation) -> None:
        self.grid, self._source, self._settings = source.grid, source, settings
        sums = np.zeros(2, np.longdouble)
        for slab in slabs(source):  # ITK's sums lose no digit, and nor do those of whole numbers
            wide = np.longdouble if slab.dtype.kind == "f" else np.float64
            values = slab.astype(np.float64)
            sums += values.sum(dtype=wide), np.square(values, out=values).sum(dtype=wide)
        count, (total, squares) = math.prod(source.grid.shape), map(float, sums)
        variance = (squares - total * total / count) / (count - 1)
        if variance <= 0:
            raise Undefined("the image has one value throughout, and cannot be normalised")
        self._mean, self._scale = total / count, 1 / math.sqrt(variance)

    def read(self, box: Box) -> NDArray[Any]:
        values = (self._source.read(box).astype(np.float64) - self._mean) * self._scale
        if limit := self._settings.remove_outliers:
            values.clip(-limit, limit, out=values)
        return values * self._settings.normalize_scale
