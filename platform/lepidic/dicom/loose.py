"""Read a CT series or a SEG straight from files, with no store."""

import hashlib
from pathlib import Path

from lepidic.dicom.files import is_dicom, is_named_like_dicom, parse, read_bytes
from lepidic.dicom.objects import CtImage, identify
from lepidic.dicom.seg import Seg, SegHeader
from lepidic.dicom.series import SeriesVolume, stack
from lepidic.errors import InputError, about
from lepidic.imaging import Grid, Mask
from lepidic.text import listing


def read_series(folder: Path) -> tuple[SeriesVolume, list[CtImage]]:
    images: dict[bytes, tuple[CtImage, Path]] = {}
    for path in sorted(folder.rglob("*")):
        if path.is_file() and (is_named_like_dicom(path) or is_dicom(path)):
            with about(path.relative_to(folder)):
                content = read_bytes(path)
                found = identify(content)
            if isinstance(found, CtImage):
                images[hashlib.sha256(content).digest()] = found, path
    series = {image.series.uid for image, _ in images.values()}
    if len(series) != 1:
        raise InputError(f"it holds {len(series)} CT series. Name a folder with just one")
    headers, paths = zip(*images.values(), strict=True)
    grid, order = stack([header.slice for header in headers])
    return SeriesVolume(grid, [(headers[i].slice.pixels, paths[i]) for i in order]), list(headers)


def read_seg(path: Path, grid: Grid, images: list[CtImage], number: int | None) -> Mask:
    """The segment with this number; by default, the only one that is a nodule."""
    content = read_bytes(path)
    header = identify(content)
    if not isinstance(header, SegHeader):
        raise InputError("it is DICOM, but no SEG. Name a SEG, NIfTI or NRRD mask")
    if images and header.series_uid not in {None, images[0].series.uid}:
        raise InputError("it outlines another series. Name the CT that it was drawn on")
    seg = Seg(parse(content))
    if number is None:
        chosen = [segment for segment in seg.segments if segment.is_taken(seg.segments)]
    else:
        chosen = [segment for segment in seg.segments if segment.number == number]
    if len(chosen) != 1:
        segments = listing(f"{segment.number} ({segment.label})" for segment in seg.segments)
        raise InputError(f"it holds the segments {segments}. Name one by its number with --label")
    return seg.mask(chosen[0], grid, {image.uid for image in images})
