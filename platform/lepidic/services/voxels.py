"""Stored images and outlines as arrays."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import Text, bindparam, cast, select
from sqlalchemy.orm import Session

from lepidic.dicom.series import SeriesVolume
from lepidic.dicom.slices import Slice
from lepidic.errors import InputError
from lepidic.imaging import Grid, Mask, Volume, VoxelSource
from lepidic.imaging.placement import place
from lepidic.store import Store
from lepidic.store.files import FileStore
from lepidic.store.tables import Image, Instance, Segmentation

_IN_VOLUME = (Instance.series_id == bindparam("series")) & Instance.index.is_not(None)
_SLICES = (
    select(cast(Instance.layout, Text), Instance.file).where(_IN_VOLUME).order_by(Instance.index)
)
_RESCALES = (
    select(Instance.layout["slope"].as_float(), Instance.layout["intercept"].as_float())
    .where(_IN_VOLUME)
    .distinct()
)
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
    slices, rescales = (
        session.connection().execute(query, {"series": image.series_id}).all()
        for query in (_SLICES, _RESCALES)
    )
    volume = SeriesVolume(Grid.from_json(image.grid), _StoredSlices(store.files, slices), rescales)
    _last_opened.clear()
    _last_opened[key] = volume
    return volume


@dataclass
class _StoredSlices(Sequence[tuple[Slice, Path]]):
    """Each is built when it is first read: building all takes as long as a nodule's features."""

    files: FileStore
    rows: Sequence[Sequence[str]]
    built: dict[int, tuple[Slice, Path]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: Any) -> Any:
        if index not in self.built:
            layout, file = self.rows[index]
            self.built[index] = Slice(**json.loads(layout)), self.files.path(file)
        return self.built[index]


def drawn_mask(segmentation: Segmentation) -> Mask:
    """On the grid that it was drawn on."""
    return Mask.from_bytes(segmentation.mask, Grid.from_json(segmentation.grid))


def mask_of(segmentation: Segmentation) -> Mask:
    """On the grid that its image has now."""
    return place(drawn_mask(segmentation), Grid.from_json(segmentation.image.grid))
