"""Open DICOM files, and read their values as plain Python ones."""

import datetime as dt
import io
import logging
import math
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pydicom
from pydicom import Dataset
from pydicom.multival import MultiValue
from pydicom.uid import ExplicitVRBigEndian, ExplicitVRLittleEndian, ImplicitVRLittleEndian

from lepidic.errors import InputError

MAX_FILE_BYTES = 4 * 2**30

# pydicom quotes the values that it dislikes, and they may be identities.
warnings.filterwarnings("ignore", module="pydicom|highdicom")
logging.getLogger("pydicom").propagate = False


def is_dicom(path: Path) -> bool:
    """Old archives leave out the preamble, and start with the first group."""
    with path.open("rb") as file:
        start = file.read(132)
    return start[128:] == b"DICM" or start[:2] in {b"\x02\x00", b"\x08\x00"}


def is_named_like_dicom(path: Path) -> bool:
    suffix = re.fullmatch(r"(\.(dcm|dicom|ima|seg|\d+))?", path.suffix, re.IGNORECASE)
    return bool(suffix) and not re.match(r"\.|licen[cs]e|readme|version", path.name, re.IGNORECASE)


def read_bytes(path: Path) -> bytes:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"it is larger than {MAX_FILE_BYTES // 2**30} GB, which no CT object is")
    return path.read_bytes()


def parse(content: bytes) -> Dataset:
    dataset = pydicom.dcmread(io.BytesIO(content), force=True)
    if "TransferSyntaxUID" not in dataset.file_meta:
        implicit, little = dataset.original_encoding
        explicit = ExplicitVRLittleEndian if little else ExplicitVRBigEndian
        dataset.file_meta.TransferSyntaxUID = ImplicitVRLittleEndian if implicit else explicit
    return dataset


def read_header(path: Path) -> Dataset:
    return pydicom.dcmread(path, force=True, stop_before_pixels=True)


@contextmanager
def damage_explained() -> Iterator[None]:
    """pydicom parses lazily, so a damaged file can raise anything, at any access."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise InputError("it is truncated or damaged. Export it again") from None


def text(dataset: Dataset, keyword: str) -> str:
    value = dataset.get(keyword)
    parts = value if isinstance(value, MultiValue) else [] if value is None else [value]
    return "\\".join(map(str, parts)).replace("\0", "").strip()


def required_text(dataset: Dataset, keyword: str) -> str:
    if value := text(dataset, keyword):
        return value
    raise InputError(f"it has no {keyword}. If it is not truncated, export it again with one")


def numbers(dataset: Dataset, keyword: str, count: int) -> tuple[float, ...] | None:
    """None unless there are just `count` of them, all finite."""
    try:
        value = dataset.get(keyword)
        values = tuple(map(float, value if isinstance(value, MultiValue) else [value]))
    except (TypeError, ValueError):
        return None
    return values if len(values) == count and all(map(math.isfinite, values)) else None


def number(dataset: Dataset, keyword: str) -> float | None:
    values = numbers(dataset, keyword, 1)
    return values[0] if values else None


def date(dataset: Dataset, *keywords: str) -> dt.date | None:
    """The first of them that holds a date."""
    for keyword in keywords:
        try:
            return dt.date.fromisoformat(text(dataset, keyword).replace(".", ""))
        except ValueError:
            continue
    return None
