"""The files in a zip archive, such as a workbook or a KMZ file."""

import io
import zipfile
from pathlib import Path

from panter_common.errors import InputError


def is_zipped(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def unzipped(path: Path, data: bytes, *, limit: int) -> dict[str, bytes]:
    """Each file by its name, in order, if together they hold at most `limit` bytes."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            if sum(member.file_size for member in members) <= limit:
                return {member.filename: _unpacked(archive, member) for member in members}
    except ImportError:
        raise
    except Exception as error:  # zipfile and its codecs have no one error for a bad archive.
        raise InputError(f"{path}: it is cut short or damaged ({error}). Save it again.") from None
    raise InputError(
        f"{path}: it unpacks to more than the limit of {limit / 1e6:g} MB. Save only the part "
        "that is needed."
    )


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    # Only these methods, and only a read of a given size, stop at the size that a file declares.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile("an unusual kind of compression")
    with archive.open(member) as file:
        return file.read(member.file_size)
