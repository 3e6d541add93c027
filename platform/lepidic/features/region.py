"""The grey values that a mask covers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lepidic.errors import InputError
from lepidic.imaging import Mask, VoxelSource


def read_region(source: VoxelSource, mask: Mask) -> NDArray[Any]:
    """The values under `mask`, in array order and in the image's own type."""
    if mask.grid != source.grid:
        raise ValueError("expected a mask on the image's grid: see imaging.placement.place")
    values = source.read(mask.box)[mask.array]
    if values.dtype.kind not in "iuf":
        raise InputError(f"the image's voxels are {values.dtype}. Save it with real numbers")
    if values.dtype.kind == "f" and (bad := np.count_nonzero(~np.isfinite(values))):
        raise InputError(
            f"the image is NaN or infinite in {bad:,} of the mask's {mask.voxels:,} voxels. "
            "Use the original image, or leave those voxels out of the mask"
        )
    return values
