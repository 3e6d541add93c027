"""Triangles for the blocks where classic marching cubes can leave a hole.

Those have a face with two inside corners on a diagonal. Here each is cut off on its own, so two
blocks agree about the face that they share. The cuts join into loops, which fan from their centres.
"""

import itertools
from collections.abc import Iterator

Point = tuple[float, ...]

CORNERS = list(itertools.product((0, 1), repeat=3))


def mended(kind: int) -> list[tuple[Point, Point, Point]]:
    """Empty, unless the block has such a face. Its voxels are the bits of `kind`, highest first."""
    inside = {corner for bit, corner in enumerate(reversed(CORNERS)) if kind >> bit & 1}
    cuts = [list(_cuts(ring, inside)) for ring in _faces()]
    if max(map(len, cuts)) < 2:
        return []
    following, triangles = dict(itertools.chain(*cuts)), []
    while following:
        loop = [next(iter(following))]
        while (point := following.pop(loop[-1])) != loop[0]:
            loop.append(point)
        centre = _mean(*loop)
        triangles += [(centre, a, b) for a, b in itertools.pairwise([*loop, loop[0]])]
    return triangles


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
