"""Text and numbers as people save and type them."""

import codecs
import json
import math
import os
import re
from pathlib import Path

from panter_common.errors import InputError, explain_os_error
from panter_common.files.file_kinds import TEXT_KINDS, refuse_other_kind

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eEdD][+-]?\d+)?", re.ASCII)
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
# A binary file has a zero or a control character within its first few bytes.
_MIN_TEXT = 4
_CONTROL_CHARACTER = re.compile(r"[\x01-\x08\x0e-\x19]")


def user_path(path: str | os.PathLike[str]) -> Path:
    """With "~" expanded. A "~name" that is no user stays as it is, where pathlib would raise."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def read_bytes(path: Path, *, limit: int) -> bytes:
    with explain_os_error(f"{path}: cannot read it", "Check the path."), path.open("rb") as file:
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
    return file_text(path, read_bytes(path, limit=limit))


def file_text(path: Path, data: bytes) -> str:
    refuse_other_kind(path, data, "a text file", TEXT_KINDS)
    text = data.decode(encoding_of(data), "replace")
    if "\0" in text:
        before = text.partition("\0")[0]
        is_binary = len(before) < _MIN_TEXT or _CONTROL_CHARACTER.search(before)
        if is_binary and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise InputError(
                f"{path}: this is a binary file, and not text. Export it as plain text in UTF-8."
            )
        line = before.count("\n") + 1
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
