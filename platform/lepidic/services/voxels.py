"""Stored images and outlines as arrays."""

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from lepidic.errors import InputError
from lepidic.imaging import Grid, Mask, Volume, VoxelSource
from lepidic.imaging.placement import place
from lepidic.store import Store
from lepidic.store.tables import Image, Instance, Segmentation


def open_image(store: Store, session: Session, image: Image) -> VoxelSource:
    """No voxel is read until it is asked for."""
    if image.fingerprint is None:
        raise InputError("its series is held. `lepidic list series` says why")
    grid = Grid.from_json(image.grid)
    if image.voxel_file:
        return Volume(np.asarray(np.load(store.files.path(image.voxel_file), mmap_mode="r")), grid)

    from lepidic.dicom.series import SeriesVolume  # pydicom is slow to import
    from lepidic.dicom.slices import Slice

    slices = session.execute(
        select(Instance.layout, Instance.file)
        .where(Instance.series_id == image.series_id, Instance.index.is_not(None))
        .order_by(Instance.index)
    )
    return SeriesVolume(
        grid, [(Slice(**layout), store.files.path(file)) for layout, file in slices]
    )


def drawn_mask(segmentation: Segmentation) -> Mask:
    """On the grid that it was drawn on."""
    return Mask.from_bytes(segmentation.mask, Grid.from_json(segmentation.grid))


def mask_of(segmentation: Segmentation) -> Mask:
    """On the grid that its image has now."""
    return place(drawn_mask(segmentation), Grid.from_json(segmentation.image.grid))
