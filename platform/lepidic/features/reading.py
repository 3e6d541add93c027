"""Grey values from an image, checked as they are read."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lepidic.errors import InputError
from lepidic.imaging import Box, Mask, VoxelSource
from lepidic.imaging.grid import box_between

SLAB_VOXELS = 2**21
MAX_NEW_VOXELS = 2**26  # a cube of 20 cm in voxels of 0.5 mm


def require_placed(source: VoxelSource, mask: Mask) -> None:
    if mask.grid != source.grid:
        raise ValueError("expected a mask on the image's grid: see imaging.placement.place")


def read_region(source: VoxelSource, mask: Mask) -> NDArray[Any]:
    """The values under `mask`, in array order and in the image's own type."""
    require_placed(source, mask)
    values = source.read(mask.box)[mask.array]
    if bad := _count_bad(values):
        raise InputError(
            f"the image is NaN or infinite in {bad:,} of the mask's {mask.voxels:,} voxels. "
            "Use the original image, or leave those voxels out of the mask"
        )
    return values


def read_block(source: VoxelSource, box: Box) -> NDArray[Any]:
    """The values in a box that resampling or a filter draws on."""
    values = source.read(box)
    if _count_bad(values):
        raise InputError(
            "the image is NaN or infinite in voxels that the profile's resampling or filters "
            "draw on. Use the original image"
        )
    return values


def read_at(source: VoxelSource, indices: list[NDArray[np.int64]]) -> NDArray[Any]:
    """The block with these indices along each axis. They may repeat, or wrap round."""
    block = read_block(
        source, box_between(*np.transpose([(i.min(), i.max() + 1) for i in indices]))
    )
    for axis, along in enumerate(indices):
        if (np.diff(along) != 1).any():
            block = block.take(along - along.min(), axis)
    return block


def slabs(source: VoxelSource) -> Iterator[NDArray[Any]]:
    """The whole image, in little memory."""
    (slices, rows, columns), box = source.grid.shape, source.grid.box
    step = max(SLAB_VOXELS // (rows * columns), 1)
    for start in range(0, slices, step):
        yield read_block(source, (slice(start, min(start + step, slices)), box[1], box[2]))


def check_size(shape: NDArray[Any]) -> None:
    """Of a block that is about to be resampled."""
    if math.prod(shape.tolist()) > MAX_NEW_VOXELS:
        raise InputError(
            f"resampled, the region would pass the limit of {MAX_NEW_VOXELS:,} voxels. "
            "Check the mask, or use a profile with a larger resampledPixelSpacing"
        )


def _count_bad(values: NDArray[Any]) -> int:
    if values.dtype.kind not in "iuf":
        raise InputError(f"the image's voxels are {values.dtype}. Save it with real numbers")
    return values.size - int(np.isfinite(values).sum()) if values.dtype.kind == "f" else 0
