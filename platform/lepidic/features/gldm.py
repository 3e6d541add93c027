"""Dependence (GLDM): how many of a voxel's neighbours share its grey level."""

import numpy as np

from lepidic.features.binning import Binned
from lepidic.features.neighbours import Neighbours
from lepidic.features.sizes import size_features

NAMES = {
    "DependenceEntropy": "entropy",
    "DependenceNonUniformity": "size_nonuniformity",
    "DependenceNonUniformityNormalized": "size_nonuniformity_normalized",
    "DependenceVariance": "size_variance",
    "GrayLevelNonUniformity": "level_nonuniformity",
    "GrayLevelVariance": "level_variance",
    "HighGrayLevelEmphasis": "high",
    "LargeDependenceEmphasis": "large",
    "LargeDependenceHighGrayLevelEmphasis": "large_high",
    "LargeDependenceLowGrayLevelEmphasis": "large_low",
    "LowGrayLevelEmphasis": "low",
    "SmallDependenceEmphasis": "small",
    "SmallDependenceHighGrayLevelEmphasis": "small_high",
    "SmallDependenceLowGrayLevelEmphasis": "small_low",
}


def features(binned: Binned, neighbours: Neighbours) -> dict[str, float]:
    matrix = neighbours.dependences
    sizes = np.arange(matrix.shape[1]) + 1  # a voxel counts itself
    return size_features(matrix[None], binned, sizes, NAMES)
