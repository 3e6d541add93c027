"""Workloads A to F: regions of one synthetic chest CT, each with its pyradiomics parameters.

The scan is generated. It is for timing and for comparing engines, and no evidence of accuracy.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray
from scipy import ndimage

from lepidic.imaging import Box, Grid, Mask, Volume
from lepidic.imaging.grid import box_between
from lepidic.imaging.itk import to_sitk
from lepidic.synthetic.canvas import Canvas, Field, Tube
from lepidic.synthetic.shapes import unit

GRID = Grid((300, 512, 512), (1.0, 0.7, 0.7), (-179.0, -179.0, -150.0))
CENTRES = {10: (-86.0, -14.0, 31.0), 25: (78.0, -9.0, -42.0), 54: (-76.0, 4.0, -62.0)}
"""Where the nodule of each diameter lies, in mm. The last has ten times the second's volume."""
AIR_HU, LUNG_HU, TISSUE_HU, NOISE_HU = -1000, -860, 35, 40
VESSELS = 2500
SPLINE_MARGIN = 20  # voxels; from so far off, a crop's edge no longer shows in a B-spline
PAD = 5  # pyradiomics' padDistance


def render(box: Box) -> NDArray[np.int16]:
    """A block of the scan in HU. A voxel has the same value in any block."""
    canvas = Canvas(GRID.crop(box))
    x, y, z = canvas.coordinates()
    hu = LUNG_HU + 15 * canvas.texture(np.random.default_rng(1), 6)
    for diameter in CENTRES:
        near = canvas.box_around([CENTRES[diameter]], diameter)
        if hu[near].size:  # ground glass that is mottled, and denser at its centre
            part = Canvas(canvas.grid.crop(near))
            level = _level(part, diameter)
            mottle = 40 * part.texture(np.random.default_rng(2), 4)
            glass = 220 + 380 * np.exp(-3 * level**2) + mottle
            hu[near] += glass * (0.5 + (1 - level) * diameter / 4).clip(0, 1)
    hu += canvas.tubes(_vessels()) * (TISSUE_HU - hu)
    in_lung = ((abs(x) - 80) / 62) ** 2 + (y / 88) ** 2 + (z / 190) ** 2 < 1
    in_body = (x / 168) ** 2 + (y / 118) ** 2 < 1
    hu = np.where(in_lung, hu, np.where(in_body, TISSUE_HU, AIR_HU))
    for plane, index in zip(hu, range(box[0].start, box[0].stop), strict=True):
        plane += _noise(index)[box[1:]]
    return hu.round().clip(-1024).astype(np.int16)


def scan() -> Volume:
    """All of it, which takes several seconds."""
    array = np.empty(GRID.shape, np.int16)
    for start in range(0, len(array), 20):
        array[start : start + 20] = render((slice(start, start + 20), *GRID.box[1:]))
    return Volume(array, GRID)


def nodule(diameter_mm: int) -> Mask:
    box = Canvas(GRID).box_around([CENTRES[diameter_mm]], diameter_mm)
    inside = _level(Canvas(GRID.crop(box)), diameter_mm) <= 1
    return Mask.from_array(inside, GRID, [axis.start for axis in box])


def shell(mask: Mask, width_mm: float) -> Mask:
    reach = np.ceil(np.divide(width_mm, GRID.spacing)).astype(int)
    outside = ~mask.within(box_between(mask.start - reach, mask.stop + reach))
    near = ndimage.distance_transform_edt(outside, GRID.spacing) <= width_mm
    return Mask.from_array(outside & near, GRID, mask.start - reach)


def largest_slice(mask: Mask) -> Mask:
    index = mask.array.sum(axis=(1, 2)).argmax()
    return Mask.from_array(mask.array[[index]], GRID, np.add(mask.start, (index, 0, 0)))


def crop(mask: Mask, margin: int | tuple[int, int, int]) -> tuple[sitk.Image, sitk.Image]:
    """The scan and the mask, out to `margin` voxels around the mask."""
    box = box_between(mask.start - margin, mask.stop + margin)
    grid = GRID.crop(box)
    labels = mask.within(box).view(np.uint8)
    return to_sitk(Volume(render(box), grid)), to_sitk(Volume(labels, grid))


def _level(canvas: Canvas, diameter_mm: int) -> Field:
    """0 at the nodule's centre, and 1 on its lobulated surface."""
    radius = np.linalg.norm(canvas.points() - CENTRES[diameter_mm], axis=-1)
    lobes = canvas.texture(np.random.default_rng(diameter_mm), diameter_mm)
    return radius / (diameter_mm / 2 * (1 + 0.06 * lobes))


@cache
def _vessels() -> list[Tube]:
    """They run outward from the middle of the chest, and most are thin."""
    rng = np.random.default_rng(0)
    starts = rng.uniform(-1, 1, (VESSELS, 3)) * (140, 88, 150)
    ends = starts + 25 * unit(unit(starts) + 0.4 * rng.normal(size=(VESSELS, 3)))
    return list(map(Tube, starts, ends, 0.4 + 1.4 * rng.random(VESSELS) ** 4))


def _noise(index: int) -> NDArray[np.float32]:
    """Correlated within the slice, as a reconstruction kernel leaves it."""
    white = np.random.default_rng((3, index)).standard_normal(GRID.shape[1:], np.float32)
    blurred = ndimage.gaussian_filter(white, 0.6, radius=1)
    return blurred * (NOISE_HU / blurred.std())


class Workload(NamedTuple):
    description: str
    parameters: dict[str, Any]
    """The contents of a pyradiomics parameter file."""
    images: Callable[[], tuple[sitk.Image, sitk.Image]]
    """The image and the mask, cropped as far as the parameters allow: the peers' best case."""


def parameters(*, filters: bool = False, **setting: Any) -> dict[str, Any]:
    images: dict[str, Any] = {"Original": {}}
    if filters:
        images |= {"Wavelet": {}, "LoG": {"sigma": [1.0, 2.0, 3.0, 4.0, 5.0]}}
        images |= {name: {} for name in ("Square", "SquareRoot", "Logarithm", "Exponential")}
    families = ("shape", "firstorder", "glcm", "glrlm", "glszm", "gldm", "ngtdm")
    return {
        "setting": {"binWidth": 25, **setting},
        "imageType": images,
        "featureClass": dict.fromkeys(families),
    }


_resampled = partial(parameters, interpolator="sitkBSpline")

WORKLOADS = {
    "A": Workload("107 features, 10 mm nodule", parameters(), lambda: crop(nodule(10), 0)),
    "B": Workload(
        "all filters, 0.5 mm, 10 mm nodule",
        _resampled(filters=True, resampledPixelSpacing=[0.5, 0.5, 0.5]),
        lambda: crop(nodule(10), SPLINE_MARGIN),
    ),
    "C": Workload(
        "as B, 25 mm nodule",
        _resampled(filters=True, resampledPixelSpacing=[0.5, 0.5, 0.5]),
        lambda: crop(nodule(25), SPLINE_MARGIN),
    ),
    "D": Workload(
        "all filters, own spacing, preCrop",
        parameters(filters=True, preCrop=True),
        lambda: crop(nodule(10), PAD),
    ),
    "E": Workload(
        "15 mm shell, 1 mm, no filters",
        _resampled(resampledPixelSpacing=[1.0, 1.0, 1.0]),
        lambda: crop(shell(nodule(10), 15), SPLINE_MARGIN),
    ),
    "F": Workload(
        "all filters, 2-D at 0.5 mm, largest slice",
        _resampled(filters=True, force2D=True, resampledPixelSpacing=[0.5, 0.5, 0.0]),
        lambda: crop(largest_slice(nodule(10)), (PAD, SPLINE_MARGIN, SPLINE_MARGIN)),
    ),
}
