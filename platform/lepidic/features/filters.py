"""The images of each image type, as their values in a region."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lepidic.features import gaussian, wavelet
from lepidic.features.image_types import ImageType
from lepidic.features.reading import read_at, read_block
from lepidic.features.vector import Undefined
from lepidic.imaging import Grid

if TYPE_CHECKING:
    from lepidic.features.scene import Scene

IBSI_SIGMAS = 6.0  # the margin of a LoG; what lies further has under a thousandth of the weight
ALL_SIGMAS = 18.0  # past these, no voxel changes a float32


def reach(kind: ImageType, spacing: tuple[float, ...]) -> NDArray[np.int64]:
    """The voxels around a region that a filter needs along each axis, in the `ibsi` convention."""
    match kind.filter:
        case "LoG":
            return Grid((1, 1, 1), spacing).voxels_in(max(kind.sigma, default=0) * IBSI_SIGMAS)
        case "Wavelet":
            return wavelet.margin(kind)
    return np.full(3, int(kind.filter == "Gradient"))


def images(kind: ImageType, scene: "Scene", ibsi: bool) -> Iterator[NDArray[Any] | Undefined]:
    """One for each of `kind.names`: its values in the scene's region, or why there are none."""
    match kind.filter:
        case "Original":
            yield scene.values
        case "Wavelet":
            yield from wavelet.bands(scene.source, scene.region, kind)
        case "LoG":
            yield from (_laplacian(scene, sigma, ibsi) for sigma in kind.sigma)
        case "Gradient":
            yield _gradient(scene, kind.gradient_use_spacing)
        case name if scene.peak == 0:
            yield Undefined(f"the image is 0 throughout, so the filter {name} has no scale")
        case name:
            yield _pointwise(name, scene.values.astype(np.float64), np.float64(scene.peak))


def _laplacian(scene: "Scene", sigma: float, ibsi: bool) -> NDArray[Any] | Undefined:
    grid = scene.source.grid
    if not ibsi and (grid.shape < np.maximum(grid.voxels_in(sigma) + 1, 4)).any():
        return Undefined("the image, as cropped, has too few voxels for a LoG of that sigma")
    sigmas = IBSI_SIGMAS if ibsi else ALL_SIGMAS
    box = scene.region.box_with(grid.voxels_in(sigma * sigmas))
    block = read_block(scene.source, box)
    if ibsi:  # an offset changes no Laplacian, and a flat image then gives 0, not rounding error
        block = np.subtract(block, block.flat[0], dtype=np.float32)
    return gaussian.laplacian(block, box, scene.region, sigma)


def _gradient(scene: "Scene", use_spacing: bool) -> NDArray[np.float32]:
    """Central differences, in which the image's outermost voxels repeat."""
    region, grid = scene.region, scene.source.grid
    indices = [
        np.arange(axis.start - 1, axis.stop + 1).clip(0, length - 1)
        for axis, length in zip(region.box, grid.shape, strict=True)
    ]
    block = read_at(scene.source, indices).astype(np.float64)
    voxels = np.flatnonzero(region.bordered())
    flat, squares = block.ravel(), np.zeros(len(voxels))
    for axis in (2, 1, 0):
        step = math.prod(block.shape[axis + 1 :])
        weight = 0.5 * (1 / grid.spacing[axis]) if use_spacing else 0.5
        squares += np.square(weight * flat[voxels + step] - weight * flat[voxels - step])
    return np.sqrt(squares).astype(np.float32)


def _pointwise(name: str, values: NDArray[np.float64], peak: np.float64) -> NDArray[np.float64]:
    """Each keeps the image's largest absolute value, and the roots and logarithms keep signs."""
    match name:
        case "Square":
            return np.square(1 / np.sqrt(peak) * values)
        case "SquareRoot":
            return np.copysign(np.sqrt(np.abs(values) * peak), values)
        case "Logarithm":
            return np.copysign(np.log(np.abs(values) + 1), values) * (peak / np.log(peak + 1))
    return np.exp(np.log(peak) / peak * values)
