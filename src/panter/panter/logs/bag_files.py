"""Opens the storage files of a ROS 2 bag, and limits the size to which they may unpack.

rosbags has no such limit, so a small damaged file could fill the memory or the disk.
"""

import contextlib
import io
import struct
import sys
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path, PurePath
from typing import IO, Any

import lz4.frame
from rosbags.interfaces import Connection
from rosbags.rosbag2 import Reader

from panter_common.errors import InputError, explain_os_error
from panter_common.files.file_kinds import MCAP, SQLITE, ZSTD, kind_of, read_head, refuse_other_kind
from panter_common.files.text import read_text
from panter_common.files.yaml_text import load_documents

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_UNPACKED = 500_000_000  # bytes
MAX_RATIO = 100
"""A larger bag may unpack to this many times its size."""
MAX_MESSAGE = 10_000_000  # bytes

_READ_BYTES = 1 << 20
_ZSTD_SIGNATURE = b"\x28\xb5\x2f\xfd"
_KINDS = {".mcap": MCAP, ".db3": SQLITE, ".zstd": ZSTD, ".zst": ZSTD}
_SIGNATURE_BYTES = 16
_CHUNK_OPCODE = 6
_CHUNK_CODECS: dict[bytes, Any] = {b"zstd": zstd.open, b"lz4": lz4.frame.open}


class Bag:
    """A bag's messages: those of one storage file, or of all the files in its metadata.yaml."""

    def __init__(self, path: Path, stack: contextlib.ExitStack) -> None:
        self._path, self._stack, self._unpacked = path, stack, 0
        files = _storage_files(path) if path.is_dir() else [path]
        self._limit = max(MAX_UNPACKED, MAX_RATIO * sum(file.stat().st_size for file in files))
        self._readers = {file: self._open(file) for file in files}

    @property
    def connections(self) -> list[Connection]:
        return [each for reader in self._readers.values() for each in reader.connections]

    def messages(self, topics: Collection[str]) -> Iterator[tuple[Connection, int, bytes]]:
        """Yields the connection, the time of receipt (ns) and the bytes of each message."""
        for file, reader in self._readers.items():
            wanted = [each for each in reader.connections if each.topic in topics]
            with reporting_damage(file):
                for connection, nanoseconds, data in reader.messages(wanted) if wanted else ():
                    yield connection, nanoseconds, self._unpacked_message(data)

    def _open(self, file: Path) -> Reader:
        _check_kind(file)
        with reporting_damage(file):
            plain = self._unpacked_copy(file) if file.suffix.lower() in (".zstd", ".zst") else file
            if plain.suffix == ".mcap":
                self._count_chunks(plain)
            return self._stack.enter_context(Reader(plain))

    def _unpacked_copy(self, file: Path) -> Path:
        # The size is checked first, so that a file over the limit is never written to the disk.
        with zstd.open(file) as packed:
            self._count_unpacked(packed)
        folder = self._stack.enter_context(tempfile.TemporaryDirectory())
        plain = Path(folder, file.stem.lower())
        with (
            explain_os_error(f"{file}: cannot unpack it", "Make room, or set TMPDIR."),
            zstd.open(file) as packed,
            plain.open("wb") as copy,
        ):
            copy.writelines(iter(lambda: packed.read(_READ_BYTES), b""))
        return plain

    def _count_chunks(self, file: Path) -> None:
        """Adds the unpacked size of an MCAP file's chunks to the total.

        The file is a sequence of records, each with an opcode and a length. A chunk is a record
        that holds other records in compressed form.
        """
        size = file.stat().st_size
        with file.open("rb") as records:
            start = 8
            while start + 9 < size:
                records.seek(start)
                kind, length = struct.unpack("<BQ", records.read(9))
                start += 9 + length
                if start > size:
                    raise EOFError
                if kind == _CHUNK_OPCODE:
                    (name_length,) = struct.unpack("<28xI", records.read(32))
                    if codec := _CHUNK_CODECS.get(records.read(min(name_length, 8))):
                        (packed,) = struct.unpack("<Q", records.read(8))
                        self._count_unpacked(codec(io.BytesIO(records.read(min(packed, length)))))

    def _unpacked_message(self, data: bytes) -> bytes:
        if data[:4] != _ZSTD_SIGNATURE:
            return data
        with zstd.open(io.BytesIO(data)) as packed:
            plain = packed.read(MAX_MESSAGE + 1)
        if len(plain) > MAX_MESSAGE:
            raise InputError(
                f"{self._path}: a message unpacks to more than the limit of "
                f"{MAX_MESSAGE / 1e6:g} MB. Check that it is the right bag."
            )
        self._add_to_total(len(plain))
        return plain

    def _count_unpacked(self, packed: IO[bytes] | zstd.ZstdFile) -> None:
        while piece := packed.read(_READ_BYTES):
            self._add_to_total(len(piece))

    def _add_to_total(self, size: int) -> None:
        self._unpacked += size
        if self._unpacked > self._limit:
            raise InputError(
                f"{self._path}: it unpacks to more than the limit of {MAX_UNPACKED / 1e6:g} MB, "
                f"and {MAX_RATIO} times its size. Keep only the topics that are needed, or store "
                "it uncompressed, with `ros2 bag convert`."
            )


@contextlib.contextmanager
def reporting_damage(path: Path) -> Iterator[None]:
    """Turns any error of the bag libraries into an InputError that names the file and the fix."""
    try:
        yield
    except (InputError, ImportError):
        raise
    except Exception as error:  # The libraries raise many kinds of error for a bad file.
        cause = "it is cut short" if isinstance(error, EOFError) else str(error) or "it is damaged"
        raise InputError(
            f"{path}: not a whole ROS 2 bag ({cause}). Give the folder that holds metadata.yaml, "
            "or its .db3 or .mcap file. If the recorder was killed, run `ros2 bag reindex` or "
            "`mcap recover` first."
        ) from None


def _check_kind(file: Path) -> None:
    """Refuses a file that was never a bag of the kind that its name gives."""
    head, expected = read_head(file), _KINDS.get(file.suffix.lower())
    # A file that stops within its signature is reported as cut short.
    if expected and len(head) > _SIGNATURE_BYTES and kind_of(head) != expected:
        refuse_other_kind(file, head, expected.name)
        raise InputError(f"{file}: this is not {expected.name}. Check that it is the right file.")


def _storage_files(folder: Path) -> list[Path]:
    metadata = folder / "metadata.yaml"
    if not metadata.exists() and not any(file.suffix in _KINDS for file in folder.glob("*")):
        raise InputError(f"{folder}: this folder holds no ROS 2 bag. Give the log's own file.")
    with reporting_damage(metadata if metadata.exists() else folder):
        if not metadata.exists():
            raise FileNotFoundError("it has no metadata.yaml")
        text = read_text(metadata, limit=20_000_000)
        (tree,) = load_documents(metadata, text, "it is nested too deep to be a bag's metadata.")
        information = tree["rosbag2_bagfile_information"]
        files = [folder / PurePath(name).name for name in information["relative_file_paths"]]
        for missing in (file for file in files if not file.is_file()):
            raise FileNotFoundError(f"{missing.name} is missing")
    return files
