"""NIfTI, NRRD and MetaImage files, and SimpleITK's images."""

import gzip
import io
import math
import zlib
from functools import lru_cache
from pathlib import Path

import numpy as np
import SimpleITK as sitk

from lepidic.errors import InputError
from lepidic.imaging.grid import Grid
from lepidic.imaging.mask import Mask
from lepidic.imaging.volume import Volume
from lepidic.text import count

Floats = tuple[float, ...]

MAX_LABELS_SHOWN = 6
MAX_LABELS = 200  # a whole-body atlas has fewer
FORMATS = {
    **dict.fromkeys((".nii", ".nii.gz"), "NiftiImageIO"),
    **dict.fromkeys((".nrrd", ".nhdr"), "NrrdImageIO"),
    **dict.fromkeys((".mha", ".mhd"), "MetaImageIO"),
}


def from_sitk(image: sitk.Image) -> Volume:
    return Volume(sitk.GetArrayFromImage(image), _grid(image))


def view(image: sitk.Image) -> Volume:
    """With no copy, which for a whole scan outlasts a nodule's features. Keep `image` alive."""
    return Volume(sitk.GetArrayViewFromImage(image), _grid(image))


def to_sitk(volume: Volume) -> sitk.Image:
    image = sitk.GetImageFromArray(volume.array)
    image.SetSpacing(volume.grid.spacing[::-1])
    image.SetOrigin(volume.grid.origin)
    image.SetDirection(np.transpose(volume.grid.axes[::-1]).ravel().tolist())
    return image


def select(labels: Volume, label: int | None = None) -> Mask:
    """The voxels of a label map that hold `label`; by default, its only label."""
    marked = Mask.from_array(labels.array, labels.grid)
    values = labels.read(marked.box)
    first = values.item(marked.array.argmax())
    is_alone = np.count_nonzero(values == first) == marked.voxels and math.isfinite(first)
    if is_alone and label in (None, first):
        return marked
    found = np.unique(values[marked.array])
    if label in found:
        return Mask.from_array(values == label, labels.grid, marked.start)
    shown = ", ".join(f"{value:g}" for value in found[:MAX_LABELS_SHOWN])
    more = " and more" if len(found) > MAX_LABELS_SHOWN else ""
    held = f"{'the labels' if len(found) > 1 else 'only the label'} {shown}{more}"
    remedy = (
        "Check that it is the mask, and not the image"
        if len(found) > MAX_LABELS
        else "Name the nodule's with --label, a profile's `label`, or a table's label column"
    )
    raise InputError(f"the mask holds {held}{f', and no {label}' if label else ''}. {remedy}")


def _grid(image: sitk.Image | sitk.ImageFileReader) -> Grid:
    components = (
        image.GetNumberOfComponentsPerPixel()
        if isinstance(image, sitk.Image)
        else image.GetNumberOfComponents()
    )
    if image.GetDimension() != 3 or components != 1:
        raise InputError(
            f"it has {image.GetDimension()} dimensions and {count(components, 'value')} per voxel. "
            "Save it as a 3-D volume with one value per voxel"
        )
    return _from_itk(image.GetSize(), image.GetSpacing(), image.GetOrigin(), image.GetDirection())


@lru_cache(maxsize=1)  # a mask mostly has its image's
def _from_itk(size: Floats, spacing: Floats, origin: Floats, direction: Floats) -> Grid:
    axes = direction[2::3], direction[1::3], direction[0::3]
    return Grid(tuple(map(int, size[::-1])), spacing[::-1], origin, axes)


def read_volume(path: Path) -> Volume:
    if path.is_dir():
        raise InputError("it is a folder. Name a file; DICOM goes in with `lepidic ingest`")
    if not path.is_file():
        raise InputError("there is no such file. Check its name and folder")
    formats = [name for suffix, name in FORMATS.items() if path.name.lower().endswith(suffix)]
    if not formats:
        raise InputError(
            f"its name ends in none of {', '.join(FORMATS)}. Save it as NIfTI, NRRD or MetaImage; "
            "DICOM goes in with `lepidic ingest`"
        )
    reader = sitk.ImageFileReader()
    reader.SetImageIO(formats[0])
    reader.SetFileName(str(path))
    try:
        reader.ReadImageInformation()
        _grid(reader)  # refuses a huge image before any memory is taken for it
        if formats[0] == "NiftiImageIO":
            _check_nifti_is_whole(path, reader)
        return from_sitk(reader.Execute())
    except (RuntimeError, EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError(
            "it is truncated or damaged, or is no NIfTI, NRRD or MetaImage file. Export it again"
        ) from None


def _check_nifti_is_whole(path: Path, header: sitk.ImageFileReader) -> None:
    """ITK reads a truncated NIfTI with no complaint, and fills the rest with zeros."""
    voxel_bytes = math.prod(header.GetSize()) * int(header.GetMetaData("bitpix")) // 8
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        if file.seek(0, io.SEEK_END) < float(header.GetMetaData("vox_offset")) + voxel_bytes:
            raise EOFError
