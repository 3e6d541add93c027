"""The undecimated wavelet transform of a region, as pyradiomics has PyWavelets do it."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lepidic.features.image_types import ImageType
from lepidic.features.kernels import kernel
from lepidic.features.region import read_at
from lepidic.imaging import Mask, VoxelSource

CHUNK = 1024  # values whose sums stay in the processor's first cache


def margin(kind: ImageType) -> NDArray[np.int64]:
    """Voxels along each axis. The filters do not widen from level to level."""
    width = _taps(kind.wavelet).shape[1] // 2 * (kind.start_level + kind.level)
    return np.array([width if axis in kind.axes else 0 for axis in range(3)])


def bands(source: VoxelSource, region: Mask, kind: ImageType) -> Iterator[NDArray[Any]]:
    """Each level's details, then the last approximation."""
    # The image repeats past its edges, once its first voxel has made an odd length even.
    around = margin(kind)
    indices = [
        np.arange(axis.start - width, axis.stop + width) % (length + length % 2) % length
        for axis, width, length in zip(region.box, around, source.grid.shape, strict=True)
    ]
    block = read_at(source, indices)
    is_single = block.dtype.kind == "f" and block.dtype.itemsize <= 4
    smooth = np.require(block, np.float32 if is_single else np.float64, "CW").ravel()
    taps = _taps(kind.wavelet).astype(smooth.dtype)
    strides = block.shape[1] * block.shape[2], block.shape[2], 1
    steps = [strides[axis] for axis in kind.axes]

    # The block is filtered as one flat line. What that mixes up lies in the margin.
    placed = np.zeros(block.shape, bool)
    placed[*map(slice, around, block.shape - around)] = region.array
    voxels = np.flatnonzero(placed)
    for level in range(kind.start_level + kind.level):
        voxels -= (taps.shape[1] // 2 - 1) * sum(steps)
        found = _split(smooth, taps, steps)
        smooth = next(found)
        if level >= kind.start_level:
            yield from (band[voxels] for band in found)
    yield smooth[voxels]


@lru_cache
def _taps(name: str) -> NDArray[np.float64]:
    """The low-pass filter, then the high-pass one."""
    import pywt

    return np.array(pywt.Wavelet(name).filter_bank[:2])


def _split(line: NDArray[Any], taps: NDArray[Any], steps: list[int]) -> Iterator[NDArray[Any]]:
    """The bands along one axis after another, from all low to all high."""
    for weights in taps:
        band = np.empty(len(line) - (len(weights) - 1) * steps[0], line.dtype)
        _convolve(line, weights, steps[0], band)
        yield from _split(band, taps, steps[1:]) if steps[1:] else [band]


@kernel(*(f"{real}[::1], {real}[::1], int64, {real}[::1]" for real in ("float32", "float64")))
def _convolve(line: NDArray[Any], weights: NDArray[Any], step: int, band: NDArray[Any]) -> None:
    """Summed in PyWavelets' order and type: in a flat patch, rounding picks the sign and bin."""
    for start in range(0, len(band), CHUNK):
        sums = band[start : start + CHUNK]
        for n in range(len(sums)):
            sums[n] = 0
        for tap in range(len(weights)):
            weight, values = weights[tap], line[start + (len(weights) - 1 - tap) * step :]
            for n in range(len(sums)):
                sums[n] += weight * values[n]
