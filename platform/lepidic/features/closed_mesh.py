"""A marching-cubes surface with no holes, by a rule that is the same whichever way a block lies.

On each face of a block, the surface cuts off each run of inside corners on its own, so two blocks
agree about the face that they share. The cuts join into loops, which fan out from their centres.
"""

import itertools
from collections.abc import Iterator

Point = tuple[float, ...]

CORNERS = list(itertools.product((0, 1), repeat=3))


def triangles(kind: int) -> Iterator[tuple[Point, Point, Point]]:
    """Of the block whose voxels, in array order, are the bits of `kind` from the highest down."""
    inside = {corner for bit, corner in enumerate(reversed(CORNERS)) if kind >> bit & 1}
    following = dict(cut for ring in _faces() for cut in _cuts(ring, inside))
    while following:
        loop = [next(iter(following))]
        while (point := following.pop(loop[-1])) != loop[0]:
            loop.append(point)
        centre = _mean(*loop)
        yield from ((centre, a, b) for a, b in itertools.pairwise([*loop, loop[0]]))


def _faces() -> Iterator[list[Point]]:
    """The corners of each face, anticlockwise as seen from outside the block."""
    for axis, side in itertools.product(range(3), (0, 1)):
        ring = [(side, *rest) for rest in ((0, 0), (1, 0), (1, 1), (0, 1))]
        yield [corner[-axis:] + corner[:-axis] for corner in (ring if side else ring[::-1])]


def _cuts(ring: list[Point], inside: set[tuple[int, ...]]) -> Iterator[tuple[Point, Point]]:
    """From the edge where a run of inside corners starts to the edge where it ends."""
    for first in range(4):
        if ring[first] in inside and ring[first - 1] not in inside:
            after = next(n % 4 for n in itertools.count(first) if ring[n % 4] not in inside)
            yield _mean(ring[first - 1], ring[first]), _mean(ring[after - 1], ring[after])


def _mean(*points: Point) -> Point:
    return tuple(sum(along) / len(points) for along in zip(*points, strict=True))
