"""Grey values on a grid."""

from dataclasses import dataclass
from typing import Any, Protocol

from numpy.typing import NDArray

from lepidic.imaging.grid import Box, Grid


class VoxelSource(Protocol):
    """A volume that can be read a block at a time, so that a nodule costs only its own slices."""

    @property
    def grid(self) -> Grid: ...

    def read(self, box: Box) -> NDArray[Any]:
        """The values in `box`, in HU for CT."""


@dataclass(frozen=True, eq=False)
class Volume:
    """A whole volume in memory."""

    array: NDArray[Any]
    grid: Grid

    def __post_init__(self) -> None:
        if self.array.shape != self.grid.shape:
            raise ValueError(f"expected an array of {self.grid.shape}, got {self.array.shape}")

    def read(self, box: Box) -> NDArray[Any]:
        return self.array[box]
