"""Text and numbers as people save and type them."""

import codecs
import math
import os
import re
from pathlib import Path

from panter_description.errors import InputError

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eEdD][+-]?\d+)?", re.ASCII)
_THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_MARKED = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# How .xlsx and .ods files start, and .xls ones.
_ARCHIVES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def user_path(path: str | os.PathLike[str]) -> Path:
    """With "~" expanded. A "~name" that is no user stays as it is, where pathlib would raise."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def read_text(path: Path, *, limit: int) -> str:
    """A file of at most `limit` bytes, in UTF-8, UTF-16 or Windows-1252, with "\\n" line ends."""
    try:
        with path.open("rb") as file:
            too_large = path.stat().st_size > limit
            data = b"" if too_large else file.read(limit + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot read it ({reason}). Check the path.") from None
    if too_large or len(data) > limit:
        raise InputError(
            f"{path}: larger than the limit of {limit / 1e6:g} MB for this kind of file. "
            "Check that it is the right file."
        )
    if data.startswith(_ARCHIVES):
        raise InputError(
            f"{path}: a workbook or a zipped file, not a text file. Save it as plain text; a "
            "sheet, as CSV."
        )
    try:
        text = _decode(data)
    except UnicodeDecodeError:
        raise InputError(f"{path}: the text is cut short or damaged. Save it again.") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            f"{path}:{line}: a zero byte, so this is not a text file, or it is damaged here. "
            "Save it as plain text in UTF-8."
        )
    del data
    if "\r" in text:
        # A program that writes CRLF in text mode on Windows doubles the CR.
        is_doubled = "\r\r\n" in text[:10_000]
        text = text.replace("\r\r\n" if is_doubled else "\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff").rstrip("\x1a")


def _decode(data: bytes) -> str:
    for mark, encoding in _MARKED:
        if data.startswith(mark):
            return data.decode(encoding)
    # Unmarked UTF-16 of Latin text has a zero in nearly every other byte.
    head = data[:400]
    for zeros, encoding in ((head[1::2], "utf-16-le"), (head[0::2], "utf-16-be")):
        if zeros.count(0) > 0.4 * len(head):
            return data.decode(encoding)
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        return data.removeprefix(codecs.BOM_UTF8).decode("cp1252", errors="replace")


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
