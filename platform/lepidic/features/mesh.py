"""The area and volume of a region's marching-cubes surface, without building that surface.

A block of 2 x 2 x 2 voxels is one of 256 kinds, each with its own triangles: pyradiomics' are in
`mesh.txt`. So it is enough to know how many blocks there are of each kind, and where on average.
"""

from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lepidic.features import closed_mesh
from lepidic.features.kernels import kernel


def area_and_volume(
    bordered: NDArray[np.bool_], spacing: NDArray[np.float64], closed: bool
) -> tuple[float, float]:
    """Of a region that has a border of exactly one empty voxel.

    pyradiomics' surface has small holes where voxels touch only along an edge. There the volume
    depends on the origin of the cones, and so on the border.
    """
    census = np.zeros((256, 4), np.int64)
    _count_blocks(bordered, census)
    normals, triangles, cones = _tables(closed)
    voxel_volume = spacing.prod()
    areas = np.sqrt(np.square(normals) @ np.square(voxel_volume / spacing))
    return float(census[:, 3] @ triangles @ areas), float(np.vdot(census, cones) * voxel_volume)


@cache
def _tables(closed: bool) -> tuple[NDArray[np.float64], ...]:
    """The triangles' few distinct area vectors; how many of each a kind of block has; and the
    volume of its cones to the origin, as a linear function of its (slice, row, column, 1)."""
    by_kind = _surveyed()
    if closed:
        by_kind = [closed_mesh.mended(kind) or classic for kind, classic in enumerate(by_kind)]
    kinds = np.repeat(range(256), list(map(len, by_kind)))
    a, b, c = np.array([each for triangles in by_kind for each in triangles]).swapaxes(0, 1)
    vectors = np.cross(b - a, c - a) / 2
    normals, which = np.unique(np.abs(vectors).round(14), axis=0, return_inverse=True)
    triangles, cones = np.zeros((256, len(normals))), np.zeros((256, 4))
    np.add.at(triangles, kinds, np.eye(len(normals))[which.ravel()])
    np.add.at(cones, kinds, np.column_stack([vectors, (vectors * a).sum(axis=1)]) / 3)
    return normals, triangles, cones


def _surveyed() -> list[list[Any]]:
    lines = files(__package__).joinpath("mesh.txt").read_text("ascii").splitlines()
    return [
        [[[int(digit) / 2 for digit in vertex] for vertex in word.split("-")] for word in words]
        for _, *words in (line.split() for line in lines if not line.startswith("#"))
    ]


@kernel("boolean[:, :, ::1], int64[:, ::1]")
def _count_blocks(inside: NDArray[np.bool_], census: NDArray[np.int64]) -> None:
    """Sum (slice, row, column, 1) by kind. A block hands half of its voxels on to the next."""
    slices, rows, columns = inside.shape
    for z in range(slices - 1):
        for y in range(rows - 1):
            kind = 0
            for x in range(1, columns):
                upper = inside[z, y, x] * 64 + inside[z, y + 1, x] * 16
                lower = inside[z + 1, y, x] * 4 + inside[z + 1, y + 1, x]
                kind = (kind & 0b01010101) * 2 + upper + lower
                if 0 < kind < 255:
                    census[kind, 0] += z
                    census[kind, 1] += y
                    census[kind, 2] += x - 1
                    census[kind, 3] += 1
