"""Find the triangles in each 2 x 2 x 2 block of a mask, by measuring pyradiomics from outside.

Marching cubes leaves two choices open: how to join the crossings on a face with four of them,
and which diagonals cut each polygon into triangles. We try every choice, and keep the first whose
area and signed volume are pyradiomics' own on several uneven spacings.

Write the engine's table with `python -m tests.features.survey_mesh`.
"""

import itertools
from pathlib import Path

import numpy as np

CORNERS = list(itertools.product((0, 2), repeat=3))  # in half voxels: slice, row, column
SPACINGS = np.array([(1.0, 1.7, 2.9), (3.1, 0.6, 1.3), (0.8, 2.3, 0.5)])
TABLE = Path(__file__).parents[2] / "platform" / "lepidic" / "features" / "mesh.txt"
HEADER = """\
# The surface within each block of 2 x 2 x 2 voxels. Written by tests/features/survey_mesh.py.
# A line has the block's voxels in array order (1 is inside), then its triangles.
# A vertex is three digits: slice, row and column, in half voxels from the block's first voxel.
"""


def faces():
    """The corners of each face, anticlockwise as seen from outside the block."""
    for axis, side in itertools.product(range(3), (0, 2)):
        ring = [
            tuple(np.roll((side, *rest), axis).tolist())
            for rest in [(0, 0), (2, 0), (2, 2), (0, 2)]
        ]
        yield ring if side else ring[::-1]


def joins(ring, inside):
    """Each way to lead the surface's edge across a face, from an entry to an exit."""
    entries, exits = [], []
    for a, b in zip(ring, ring[1:] + ring[:1], strict=True):
        if (a in inside) != (b in inside):
            middle = tuple((p + q) // 2 for p, q in zip(a, b, strict=True))
            (exits if a in inside else entries).append(middle)
    return [list(zip(entries, order, strict=True)) for order in itertools.permutations(exits)]


def polygons(following):
    while following:
        polygon = [min(following)]
        while (vertex := following.pop(polygon[-1])) != polygon[0]:
            polygon.append(vertex)
        yield polygon


def triangulations(polygon):
    if len(polygon) < 3:
        yield []
    for apex in range(1, len(polygon) - 1):
        sides = triangulations(polygon[: apex + 1]), triangulations(polygon[apex:])
        for before, after in itertools.product(*sides):
            yield [*before, (polygon[0], polygon[apex], polygon[-1]), *after]


def surfaces(inside):
    choices = itertools.product(*(joins(ring, inside) for ring in faces()))
    outlines = [list(polygons(dict(itertools.chain(*choice)))) for choice in choices]
    for outline in sorted(outlines, key=len, reverse=True):  # small polygons are quick to try
        for parts in itertools.product(*map(triangulations, outline)):
            yield list(itertools.chain(*parts))


def area_and_volume(triangles):
    a, b, c = np.reshape(triangles, (-1, 3, 3)).swapaxes(0, 1)[:, None] * SPACINGS[:, None] / 2
    area = np.linalg.norm(np.cross(b - a, c - a), axis=2).sum(axis=1) / 2
    return np.column_stack([area, (a * np.cross(b, c)).sum(axis=(1, 2)) / 6])


def survey():
    from radiomics import cShape

    lines = []
    for block in itertools.product((0, 1), repeat=8):
        mask = np.reshape(block, (2, 2, 2)).astype(bool)
        measured = [cShape.calculate_coefficients(mask, spacing)[:2] for spacing in SPACINGS]
        triangles = next(
            surface
            for surface in surfaces(set(itertools.compress(CORNERS, block)))
            if np.allclose(area_and_volume(surface), measured, rtol=0, atol=1e-12)
        )
        words = ["-".join("".join(map(str, vertex)) for vertex in each) for each in triangles]
        lines.append(" ".join(["".join(map(str, block)), *words]) + "\n")
    return HEADER + "".join(lines)


if __name__ == "__main__":
    TABLE.write_text(survey())
