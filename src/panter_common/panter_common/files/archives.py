"""Unpacks a zip archive, such as a workbook or a KMZ file, within a limit on its size."""

import io
import zipfile
from pathlib import Path

from panter_common.errors import InputError


def is_zipped(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def unzipped(path: Path, data: bytes, *, limit: int) -> dict[str, bytes]:
    """Returns each file's content by its name. Together they may hold at most `limit` bytes."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
            if not all(map(_is_supported, members)):
                raise NotImplementedError
            if sum(member.file_size for member in members) <= limit:
                return {member.filename: _read_member(archive, member) for member in members}
    except ImportError:
        raise
    except NotImplementedError:
        raise InputError(
            f"{path}: this zip archive has a password, or an unusual kind of compression. Unzip "
            "it, and give the file that is inside."
        ) from None
    # zipfile and its codecs raise many kinds of error for a bad archive.
    except Exception as error:
        raise InputError(f"{path}: it is cut short or damaged ({error}). Save it again.") from None
    raise InputError(
        f"{path}: it unpacks to more than the limit of {limit / 1e6:g} MB. Save only the part "
        "that is needed."
    )


def _is_supported(member: zipfile.ZipInfo) -> bool:
    is_encrypted = member.flag_bits & 1
    # Only these methods stop unpacking at the size that a file declares.
    return member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) and not is_encrypted


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        return file.read(member.file_size)  # A read with no size could unpack without end.
