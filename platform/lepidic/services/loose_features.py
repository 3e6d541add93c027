"""The features of one image and one mask, with no store."""

from pathlib import Path

from lepidic.dicom.files import is_dicom
from lepidic.dicom.loose import read_seg, read_series
from lepidic.errors import InputError, about
from lepidic.features import Profile, Vector
from lepidic.features.engine import compute
from lepidic.imaging import VoxelSource
from lepidic.imaging.itk import read_volume, select
from lepidic.imaging.placement import place


def features_of_files(
    image: Path, mask: Path, profile: Profile, label: int | None, engine: str
) -> Vector:
    """The image is a folder of DICOM slices, or a file; the mask is a SEG, or a label map."""
    label = profile.label if label is None else label
    source: VoxelSource
    with about(image):
        if image.is_file() and is_dicom(image):
            raise InputError("it is one DICOM file. Name the folder that holds the whole series")
        source, slices = read_series(image) if image.is_dir() else (read_volume(image), [])
    with about(mask):
        if mask.is_file() and is_dicom(mask):
            region = read_seg(mask, source.grid, slices, label)
        else:
            region = place(select(read_volume(mask), label), source.grid)
        return compute(source, region, profile, engine)
