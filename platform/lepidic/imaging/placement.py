"""Put a mask on an image's grid by patient coordinates, or refuse one that belongs elsewhere."""

import numpy as np
from numpy.typing import NDArray

from lepidic.errors import InputError
from lepidic.imaging.grid import Grid, box_between
from lepidic.imaging.mask import Mask, row_ends

LATTICE_TOLERANCE = 0.01  # voxels; covers NIfTI's float32 rounding of the geometry
MAX_SLIDE_MM = 10.0  # of a field of view that has the image's own voxels and size


def place(mask: Mask, grid: Grid) -> Mask:
    """The same region of the patient on `grid`."""
    if mask.grid == grid:
        return mask
    if _lost_its_geometry(mask.grid, grid) or _is_another_view(mask.grid, grid):
        raise _misplaced(mask.grid, grid)
    if placed := sample(mask, grid):
        return placed
    raise InputError(
        f"the mask's {mask.voxels} voxels cover the centre of no voxel of the image. "
        "Outline the nodule on the image itself"
    )


def sample(mask: Mask, grid: Grid) -> Mask | None:
    """The voxels of `grid` whose centres lie in `mask`, which may not reach outside of it."""
    source = mask.grid.crop(mask.box)
    to_target = np.linalg.inv(grid.affine) @ source.affine
    corner = to_target[:3, 3].round().astype(int)
    far_corner = corner + source.shape
    edges = np.vstack([np.zeros(3, int), np.diag(source.shape)])
    only_shifted = np.abs(_apply(to_target, edges) - edges - corner).max() <= LATTICE_TOLERANCE
    if only_shifted and corner.min() >= 0 and (far_corner <= grid.shape).all():
        return Mask(mask.array, box_between(corner, far_corner), grid)

    centres = _apply(to_target, row_ends(mask.array))
    # A coarser mask's outermost centre may lie past the image's edge by half of its own voxel.
    reach = np.maximum(np.abs(to_target[:3, :3]).sum(axis=1), 1) / 2 + LATTICE_TOLERANCE
    if (centres < -reach).any() or (centres > np.array(grid.shape) - 1 + reach).any():
        raise _misplaced(mask.grid, grid)

    corners = grid.index(source.corners())
    start = np.maximum(np.ceil(corners.min(axis=0)), 0).astype(int)
    stop = np.minimum(np.floor(corners.max(axis=0)) + 1, grid.shape).astype(int)
    array = np.zeros(np.maximum(stop - start, 0), bool)
    to_source = np.linalg.inv(to_target)
    bordered = mask.bordered()
    for plane in range(len(array)):  # a plane at a time keeps a whole organ's indices small
        block = box_between((start[0] + plane, *start[1:]), (start[0] + plane + 1, *stop[1:]))
        nearest = np.floor(_apply(to_source, np.mgrid[block][:, 0].T) + 0.5).astype(int)
        array[plane] = bordered[*np.clip(nearest + 1, 0, np.add(source.shape, 1)).T]
    return Mask.from_array(array, grid, start) if array.any() else None


def _apply(affine: NDArray[np.float64], indices: NDArray[np.int64]) -> NDArray[np.float64]:
    return indices @ affine[:3, :3].T + affine[:3, 3]


def _shares_lattice(source: Grid, target: Grid) -> bool:
    """Whether the two differ only by cropping, padding, flips and the order of axes."""
    corners = target.index(source.corners()) + 0.5
    same_voxels = np.allclose(sorted(source.spacing), sorted(target.spacing), rtol=1e-3)
    return same_voxels and bool(np.abs(corners - corners.round()).max() <= LATTICE_TOLERANCE)


def _lost_its_geometry(source: Grid, target: Grid) -> bool:
    """Whether it was saved with the identity affine, which the image does not have."""
    identity = source.spacing == (1, 1, 1) and not any(source.origin)
    image_starts_there = np.abs(target.index((0, 0, 0))).max() <= 0.5
    return identity and not image_starts_there and not _shares_lattice(source, target)


def _is_another_view(source: Grid, target: Grid) -> bool:
    """Whether the mask's field of view is no crop, padding or regridding of the image's.

    It then has a wrong header or is of another scan, though the region may lie inside the image.
    """
    corners = target.index(source.corners()) + 0.5
    start = corners.min(axis=0) * target.spacing  # mm ahead of the image's, along each axis
    end = (corners.max(axis=0) - target.shape) * target.spacing
    if _shares_lattice(source, target):
        same_length = np.abs(start - end) < np.divide(target.spacing, 2)
        return bool((same_length & (np.abs(start) > MAX_SLIDE_MM)).any())

    slack = 2 * np.maximum(
        target.spacing, np.abs(np.inner(target.axes, source.axes)) @ source.spacing
    )
    within = ((start > -slack) & (end < slack)).all()
    around = ((start < slack) & (end > -slack)).all()
    same_matrix = source.shape[1:] == target.shape[1:]
    same_plane = (np.abs([start, end]) < slack)[:, 1:].all()
    return not (within or around) or (same_matrix and not same_plane)


def _misplaced(source: Grid, target: Grid) -> InputError:
    return InputError(
        f"the mask does not lie on the image: the mask spans {source.describe_extent()}, and the "
        f"image {target.describe_extent()}. Check that the two belong together, and save the "
        "mask with the image's origin, spacing and direction"
    )
