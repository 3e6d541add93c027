"""Stored images and outlines as arrays."""

from pathlib import Path

import numpy as np
from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from lepidic.dicom.pixels import Pixels
from lepidic.dicom.series import SeriesVolume
from lepidic.errors import InputError
from lepidic.imaging import Grid, Mask, Volume, VoxelSource
from lepidic.imaging.placement import place
from lepidic.store import Store
from lepidic.store.tables import Image, Segmentation

_SLICES = select(Image.slices).where(Image.id == bindparam("id"))
_last_opened: dict[tuple[Path, str], SeriesVolume] = {}
"""One series, by home and fingerprint. Its next nodule needs no slice looked up or decoded anew."""


def open_image(store: Store, session: Session, image: Image) -> VoxelSource:
    """No voxel is read until it is asked for."""
    if image.fingerprint is None:
        raise InputError("its series is held. `lepidic list series` says why")
    if image.voxel_file:
        array = np.load(store.files.path(image.voxel_file), mmap_mode="r")
        return Volume(np.asarray(array), Grid.from_json(image.grid))
    if volume := _last_opened.get(key := (store.home, image.fingerprint)):
        return volume
    stored = session.connection().execute(_SLICES, {"id": image.id}).scalar_one()
    slices = [(Pixels(*fields), store.files.location(file)) for file, *fields in stored]
    volume = SeriesVolume(Grid.from_json(image.grid), slices)
    _last_opened.clear()
    _last_opened[key] = volume
    return volume


def drawn_mask(segmentation: Segmentation) -> Mask:
    """On the grid that it was drawn on."""
    return Mask.from_bytes(segmentation.mask, Grid.from_json(segmentation.grid))


def mask_of(segmentation: Segmentation) -> Mask:
    """On the grid that its image has now."""
    return place(drawn_mask(segmentation), Grid.from_json(segmentation.image.grid))
