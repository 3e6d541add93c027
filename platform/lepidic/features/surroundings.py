"""A block of the image around a region, read once."""

from dataclasses import dataclass
from typing import Any, Self

from numpy.typing import ArrayLike, NDArray

from lepidic.features.reading import require_placed
from lepidic.imaging import Box, Grid, Mask, VoxelSource


@dataclass(frozen=True, eq=False)
class Surroundings:
    """A source on the whole image's grid that holds only `box`."""

    values: NDArray[Any]
    box: Box
    grid: Grid

    @classmethod
    def of(cls, source: VoxelSource, mask: Mask, margin: ArrayLike) -> Self:
        require_placed(source, mask)
        box = mask.box_with(margin)
        return cls(source.read(box), box, mask.grid)

    def read(self, box: Box) -> NDArray[Any]:
        return self.values[relative(box, self.box)]


def relative(inner: Box, outer: Box) -> tuple[slice, ...]:
    """Where `inner` lies in an array that covers `outer`."""
    pairs = zip(inner, outer, strict=True)
    return tuple(slice(part.start - whole.start, part.stop - whole.start) for part, whole in pairs)
