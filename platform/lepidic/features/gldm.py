"""Dependence (GLDM): how many of a voxel's neighbours share its grey level."""

import numpy as np
from numpy.typing import NDArray

from lepidic.features import sizes
from lepidic.features.binning import Binned
from lepidic.features.neighbours import Neighbours

NAMES = sizes.names(short="SmallDependence", long="LargeDependence", item="", size="Dependence")[
    :-1
]
"""With no percentage, since each voxel has one dependence."""


def features(binned: Binned, neighbours: Neighbours) -> NDArray[np.float64]:
    """features[image]"""
    return sizes.features(neighbours.dependences, binned, neighbours.most)[:, :-1]
