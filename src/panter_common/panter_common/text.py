"""Text and numbers as people save and type them."""

import json
import math
import os
import re
from pathlib import Path

from panter_common.errors import InputError, explained

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eEdD][+-]?\d+)?", re.ASCII)
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
# How zip files start, such as .ods ones, and how .xls ones do.
_ARCHIVES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def user_path(path: str | os.PathLike[str]) -> Path:
    """With "~" expanded. A "~name" that is no user stays as it is, where pathlib would raise."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def read_bytes(path: Path, *, limit: int) -> bytes:
    with explained(f"{path}: cannot read it", "Check the path."), path.open("rb") as file:
        if path.stat().st_size <= limit and len(data := file.read(limit + 1)) <= limit:
            return data
    raise InputError(
        f"{path}: larger than the limit of {limit / 1e6:g} MB for this kind of file. "
        "Check that it is the right file."
    )


def encoding_of(data: bytes) -> str:
    """The one place that tells UTF-8, UTF-16 and Windows-1252 apart."""
    # rosdep has no key for charset-normalizer or chardet. This is slow to import.
    from bs4.dammit import UnicodeDammit

    # Latin-1 takes any bytes. When nothing does, the library logs a line of its own.
    dammit = UnicodeDammit(data, user_encodings=[json.detect_encoding(data), "cp1252", "latin-1"])
    return dammit.original_encoding or "utf-8"


def read_text(path: Path, *, limit: int) -> str:
    """A file of at most `limit` bytes, with "\\n" line ends."""
    return text_of(path, read_bytes(path, limit=limit))


def text_of(path: Path, data: bytes) -> str:
    if data.startswith(_ARCHIVES):
        raise InputError(
            f"{path}: a zipped file, or a workbook of a kind that is not read here. Save it as "
            "plain text; a table, as CSV or .xlsx."
        )
    text = data.decode(encoding_of(data), "replace")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"{path}:{line}: a zero byte, so this is not a text file, or it is cut short or "
            "damaged. Save it as plain text in UTF-8."
        )
    # A program that writes CRLF in text mode on Windows doubles the CR.
    return re.sub("\r{1,2}\n|\r", "\n", text).lstrip("\ufeff").rstrip("\x1a")


def parse_number(text: str) -> float:
    """One finite number, with a decimal point or a decimal comma. ValueError gives the cause."""
    plain = text.strip().replace("−", "-")
    if not _NUMBER.fullmatch(plain):
        raise ValueError(f'"{text[:40]}" is not a number. Write it like 12.5, with no unit.')
    if _THOUSANDS_OR_DECIMAL.fullmatch(plain):
        whole, decimal = plain.replace(",", ""), plain.replace(",", ".")
        raise ValueError(f'"{plain}" could be {whole} or {decimal}. Write one of those.')
    number = float(plain.replace(",", ".").lower().replace("d", "e"))
    if not math.isfinite(number):
        raise ValueError(f'"{text[:40]}" is too large a number.')
    return number
