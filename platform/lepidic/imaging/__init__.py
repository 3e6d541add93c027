"""Arrays that carry their geometry. Indices run (slice, row, column); positions are LPS mm."""

from lepidic.imaging.grid import MAX_VOXELS, Box, Grid
from lepidic.imaging.mask import Mask
from lepidic.imaging.volume import Volume, VoxelSource

__all__ = ["MAX_VOXELS", "Box", "Grid", "Mask", "Volume", "VoxelSource"]
