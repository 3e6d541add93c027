"""An image and a region after normalising, resampling, cropping and re-segmenting."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lepidic.features import filters, ibsi_resampling
from lepidic.features.normalising import Normalised
from lepidic.features.preparation import Preparation
from lepidic.features.profile import Profile
from lepidic.features.reading import read_block, read_region, slabs
from lepidic.features.vector import Undefined
from lepidic.imaging import Mask, Volume, VoxelSource


@dataclass(frozen=True, eq=False)
class Scene:
    source: VoxelSource
    """What the filters see. Its edges are theirs."""
    outline: Mask
    """The region for shape."""
    region: Mask
    """The region for grey values."""
    values: NDArray[Any]
    """Those of `region`."""

    @cached_property
    def peak(self) -> float:
        """The largest absolute value in the source."""
        return max(max(-float(slab.min()), float(slab.max())) for slab in slabs(self.source))


def prepare(source: VoxelSource, mask: Mask, profile: Profile) -> Scene:
    source, outline = (_as_ibsi if profile.ibsi else _as_pyradiomics)(source, mask, profile)
    if outline is None:
        raise Undefined("the region is so small that it holds no voxel of the resampled image")
    region, values = outline, read_region(source, outline)
    kept = _resegmented(values, profile)
    if (size := len(values) if kept is None else int(kept.sum())) < 2:
        raise Undefined("the region has under 2 voxels after any resampling and re-segmentation")
    if kept is not None and size < len(values):
        array = outline.array.copy()
        array[outline.array] = kept
        region, values = Mask.from_array(array, outline.grid, outline.start), values[kept]
        if profile.resegment_shape:
            outline = region
        elif not profile.ibsi:  # pyradiomics cuts the outline to the box of what is left
            outline = Mask(outline.within(region.box), region.box, region.grid)
    if size <= (profile.minimum_size or 0):
        raise Undefined(f"the region is no larger than minimumROISize, {profile.minimum_size}")
    if sum(length > 1 for length in region.array.shape) < (least := profile.minimum_dimensions):
        raise Undefined(f"the region has fewer dimensions than minimumROIDimensions, {least}")
    return Scene(source, outline, region, values)


def _as_ibsi(source: VoxelSource, mask: Mask, profile: Profile) -> tuple[VoxelSource, Mask | None]:
    spacing = tuple(ibsi_resampling.new_spacing(source.grid, profile))
    reaches = [filters.reach(kind, spacing) for kind, _ in profile.image_features]
    return ibsi_resampling.resample(
        source, mask, profile, np.max([np.zeros(3, int), *reaches], axis=0)
    )


def _as_pyradiomics(
    source: VoxelSource, mask: Mask, profile: Profile
) -> tuple[VoxelSource, Mask | None]:
    if profile.normalize:
        source = Normalised(source, profile)
    if (spacing := resampled_spacing(mask, profile)) is not None:
        from lepidic.features.itk_resampling import Resampled  # SimpleITK is slow to import

        new = Resampled.around(
            source, mask, spacing, str(profile.interpolator), profile.pad_distance
        )
        whole = Volume(new.read(new.grid.box), new.grid) if profile.has_filters else new
        return whole, new.place(mask)
    if profile.has_filters and (profile.spacing or profile.pre_crop):
        box = mask.box_with(profile.pad_distance)
        crop = Volume(read_block(source, box), source.grid.crop(box))
        return crop, Mask.from_array(mask.within(box), crop.grid)
    return source, mask


def resampled_spacing(mask: Mask, settings: Preparation) -> NDArray[np.float64] | None:
    """As pyradiomics has it: an axis on which the region is one voxel thick stays as it is."""
    if not settings.spacing:
        return None
    wanted, own = np.array(settings.spacing), mask.grid.spacing
    spacing = np.where((wanted > 0) & (np.array(mask.array.shape) > 1), wanted, own)
    return None if np.allclose(own, spacing) else spacing


def _resegmented(values: NDArray[Any], settings: Preparation) -> NDArray[np.bool_] | None:
    """Which of the values stay, if the settings remove any."""
    if not (settings.resegment_range or settings.resegment_sigma):
        return None
    kept = np.ones(len(values), bool)
    if bounds := settings.resegment_range:
        if settings.resegment_mode == "relative":
            bounds = tuple(values.max() * bound for bound in bounds)
        elif settings.resegment_mode == "sigma":
            bounds = tuple(values.mean() + values.std() * bound for bound in bounds)
        kept &= (values >= bounds[0]) & (len(bounds) == 1 or values <= bounds[1])
    if settings.resegment_sigma and (left := values[kept]).size:
        kept &= np.abs(values - left.mean()) <= settings.resegment_sigma * left.std()
    return kept
