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
            if not all(map(_is_supported, members)):
                raise NotImplementedError
            if sum(member.file_size for member in members) <= limit:
                return {member.filename: _unpacked(archive, member) for member in members}
    except ImportError:
        raise
    except NotImplementedError:
        raise InputError(
            f"{path}: this zip archive has a password, or an unusual kind of compression. Unzip "
            "it, and give the file that is inside."
        ) from None
    except Exception as error:  # zipfile and its codecs have no one error for a bad archive.
        raise InputError(f"{path}: it is cut short or damaged ({error}). Save it again.") from None
    raise InputError(
        f"{path}: it unpacks to more than the limit of {limit / 1e6:g} MB. Save only the part "
        "that is needed."
    )


def _is_supported(member: zipfile.ZipInfo) -> bool:
    is_encrypted = member.flag_bits & 1
    # Only these methods stop unpacking at the size that a file declares.
    return member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) and not is_encrypted


def _unpacked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as file:
        return file.read(member.file_size)  # A read with no size could unpack without end.
