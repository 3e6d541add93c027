"""Slices into one regular volume, or the reason why they are none."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lepidic.dicom.pixels import Pixels, gives_whole_hu
from lepidic.dicom.slices import Slice, decode
from lepidic.errors import InputError
from lepidic.imaging import Box, Grid
from lepidic.imaging.grid import box_shape
from lepidic.text import count

POSITION_TOLERANCE_MM = 0.1  # some scanners round positions to a tenth of a millimetre
STEP_TOLERANCE = 0.1  # of the slice spacing, where that is less
DRIFT_TOLERANCE = 0.25  # pixels that a slice may lie to the side of the first
PLANE_TOLERANCE = 1e-4  # between two slices' direction cosines, and their pixel spacings in mm
DECODED_BYTES = 80 * 2**20  # 160 slices of the usual size


class SeriesVolume:
    """Reads a block from the files of its own slices, and opens no other.

    Its values are int32 if those of every slice are whole, and float64 otherwise.
    """

    def __init__(self, grid: Grid, slices: Sequence[tuple[Pixels, str | Path]]) -> None:
        self.grid, self.slices = grid, slices
        rescales = {(pixels.slope, pixels.intercept) for pixels, _ in slices}
        self._type = np.int32 if all(gives_whole_hu(*each) for each in rescales) else np.float64
        self._decode = lru_cache(DECODED_BYTES // (2 * math.prod(grid.shape[1:])))(decode)

    def read(self, box: Box) -> NDArray[Any]:
        _, rows, columns = box
        block = np.empty(box_shape(box), self._type)
        for plane, (pixels, path) in zip(block, self.slices[box[0]], strict=True):
            pixels.read(path, rows, columns, plane, self._decode)
        return block


def stack(slices: Sequence[Slice]) -> tuple[Grid, list[int]]:
    """The volume's grid, and which slice is at each of its indices, from positions alone."""
    members = _without_key_image(slices)
    slices = [slices[index] for index in members]
    _check_planes(slices)
    along_row, down_column = (
        v / np.linalg.norm(v) for v in np.reshape(slices[0].orientation, (2, 3))
    )
    normal = np.cross(along_row, down_column)
    positions = np.array([each.position for each in slices])
    order = np.argsort(positions @ normal, kind="stable")
    positions = positions[order]
    first = slices[order[0]]
    depths = positions @ normal / np.linalg.norm(normal)

    offsets = positions - positions[0]
    drift = np.hypot(offsets @ along_row, offsets @ down_column).max()
    if drift > DRIFT_TOLERANCE * abs(min(first.pixel_spacing)):
        tilt = np.degrees(np.arctan2(drift, np.ptp(depths)))
        raise InputError(
            f"its slices shift sideways by {drift:.1f} mm, as with a gantry tilt of {tilt:.1f} "
            "degrees. Export a reconstruction without tilt"
        )
    grid = Grid(
        (len(slices), first.rows, first.columns),
        (_regular_step(depths), *first.pixel_spacing),
        tuple(first.position),
        (tuple(normal), tuple(down_column), tuple(along_row)),
    )
    return grid, [members[index] for index in order]


def _without_key_image(slices: Sequence[Slice]) -> list[int]:
    """Scanners add to a series one derived picture, in another plane, of where it was cut."""
    planes = [(each.rows, each.columns, *np.round(each.orientation, 2)) for each in slices]
    counts = Counter(planes)
    has_one = len(counts) == 2 and len(slices) > 2
    return [
        index
        for index, each in enumerate(slices)
        if not (has_one and each.derived and counts[planes[index]] == 1)
    ]


def _check_planes(slices: Sequence[Slice]) -> None:
    if faults := [each.fault for each in slices if each.fault]:
        raise InputError(
            f"it has {count(faults.count(faults[0]), 'slice')} with {faults[0]}. "
            "Export the scanner's own images, uncompressed or in a current lossless form"
        )
    if len(slices) == 1:
        raise InputError("it has only one slice. Ingest the rest of the series")
    shared: dict[str, list[Sequence[float]]] = {
        "size": [(each.rows, each.columns) for each in slices],
        "pixel spacing": [each.pixel_spacing for each in slices],
        "orientation": [each.orientation for each in slices],
    }
    for name, values in shared.items():
        if np.ptp(values, axis=0).max() > PLANE_TOLERANCE:
            raise InputError(f"its slices differ in {name}. Export each stack as its own series")
    along_row, down_column = np.reshape(slices[0].orientation, (2, 3))
    if np.linalg.norm(np.cross(along_row, down_column)) < 0.5:
        raise InputError("its orientation spans no plane. Export it again from its source")


def _regular_step(depths: NDArray[np.float64]) -> float:
    steps = np.diff(depths)
    if steps.min() < PLANE_TOLERANCE * 10:
        raise InputError(
            f"two of its slices lie at {depths[steps.argmin()]:.2f} mm, as when it holds several "
            "acquisitions. Export each as its own series"
        )
    step = (depths[-1] - depths[0]) / len(steps)
    tolerance = min(POSITION_TOLERANCE_MM, STEP_TOLERANCE * step)
    if np.abs(depths - np.linspace(depths[0], depths[-1], len(depths))).max() <= tolerance:
        return float(step)

    usual = np.median(steps[steps < 1.5 * steps.min()])
    multiples = steps / usual
    if multiples.max() > 1.5 and np.abs(multiples - multiples.round()).max() < 2 * STEP_TOLERANCE:
        gap = int(np.argmax(multiples > 1.5))
        missing = count(int((multiples.round() - 1).sum()), "slice")
        raise InputError(
            f"it has a gap from {depths[gap]:.2f} to {depths[gap + 1]:.2f} mm, where slices are "
            f"{usual:.2f} mm apart ({missing} missing in all). Ingest what is missing"
        )
    raise InputError(
        f"its slices are unevenly spaced, from {steps.min():.2f} to {steps.max():.2f} mm apart. "
        "Export a reconstruction with one slice spacing"
    )
