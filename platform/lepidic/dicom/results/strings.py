"""Fit users' text into DICOM's value representations."""

import hashlib
import re

LONG_STRING_BYTES = 64  # the standard counts characters, but many receivers count bytes
BLANK = "(blank)"  # for attributes that may not be empty

_NO_TEXT = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def one_line(text: str) -> str:
    return " ".join(_NO_TEXT.sub(" ", text).split())


def free_text(text: str) -> str:
    """For UT, which takes any length, and backslashes."""
    return one_line(text) or BLANK


def long_string(text: str, limit: int = LONG_STRING_BYTES) -> str:
    """For LO, where a backslash parts two values. Texts that are cut short stay distinct."""
    whole = free_text(text).replace("\\", "/")
    if len(whole.encode()) <= limit:
        return whole
    ending = f"...{digest(text)[:4]}"
    return whole.encode()[: limit - len(ending)].decode(errors="ignore") + ending


def digest(*texts: str) -> str:
    return hashlib.sha256(ascii(texts).encode()).hexdigest().upper()
