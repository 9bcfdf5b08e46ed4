"""The folder that one command's results are kept in.

command.json   the manifest: the command that owns the folder, and a digest of each of its files
cases.jsonl    a sweep's finished cases, or a mission's trials
report.html, results.csv, results.json, and any files of the command's own
"""

import contextlib
import fcntl
import hashlib
import itertools
import json
import operator
import os
import shutil
import tempfile
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from panter.reporting.formats import FORMAT_VERSION
from panter.version import version
from panter_common.errors import InputError, explain_os_error, newer_format, warn
from panter_common.files.atomic_write import write_atomically

_MANIFEST = "command.json"
_CASES = "cases.jsonl"
_REPORTS = ("report.html", "results.csv", "results.json")
_MIN_FREE_BYTES = 2**20


@dataclass(frozen=True)
class Manifest:
    """The content of command.json. `fingerprint` is a digest of all the command's inputs."""

    command: str
    fingerprint: str
    release: str = field(default_factory=version)
    files: Mapping[str, list[str]] = field(default_factory=dict)
    """The SHA-256 digests of each file that the command wrote. Any other content is the user's."""

    def as_json(self) -> bytes:
        stored = {"format_version": FORMAT_VERSION, **asdict(self)}
        return (json.dumps(stored, indent=1) + "\n").encode()


@dataclass(frozen=True)
class ResultFolder:
    """Reads and writes the files of one results folder."""

    path: Path
    extra_files: Collection[str] = ()
    """The names of the files that the command writes besides its report and its cases."""

    def write(self, files: Mapping[str, str]) -> None:
        """Writes text files, by name, as `write_bytes` does."""
        # A file name that is not UTF-8 reaches us as lone surrogates.
        self.write_bytes(
            {name: text.encode(errors="backslashreplace") for name, text in files.items()}
        )

    def write_bytes(self, files: Mapping[str, bytes]) -> None:
        """Writes all of the files or none. It refuses to replace a file of the user's."""
        with _explain_write_errors(self.path):
            if manifest := self.manifest():
                # The manifest is written first and lists both the old and the new content, so the
                # command still knows its own files if it is interrupted between two of them.
                old = self.check_replaceable(files, manifest)
                digests = {name: [*old[name], _digest(data)] for name, data in files.items()}
                manifest = replace(manifest, files={**manifest.files, **digests})
                files = {_MANIFEST: manifest.as_json(), **files}
            write_atomically(
                {
                    self.path / name: operator.methodcaller("write", data)
                    for name, data in files.items()
                }
            )

    def check_replaceable(self, names: Iterable[str], manifest: Manifest) -> dict[str, list[str]]:
        """Returns each file's present digest, if it exists. Refuses a file that is the user's."""
        digests: dict[str, list[str]] = {}
        for name in names:
            path = self.path / name
            digests[name] = [_digest(path.read_bytes())] if path.is_file() else []
            if os.path.lexists(path) and not set(digests[name]) & set(manifest.files.get(name, ())):
                cause = (
                    "it has been edited" if name in manifest.files else "Panter did not write it"
                )
                raise InputError(
                    f"{path} would be overwritten, and {cause}. Choose another --out, or move "
                    "that file."
                )
        return digests

    def manifest(self) -> Manifest | None:
        """Returns the folder's manifest, or None if it has none."""
        path = self.path / _MANIFEST
        if not path.exists():
            return None
        try:
            stored = json.loads(path.read_bytes())
            if stored["format_version"] <= FORMAT_VERSION:
                stored = _upgrade_manifest(stored)
                return Manifest(
                    stored["command"],
                    stored["fingerprint"],
                    stored["release"],
                    dict(stored["files"]),
                )
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{path} is damaged, or not Panter's. Choose another --out.") from None
        raise InputError(f"{path}: {newer_format(stored['format_version'], FORMAT_VERSION)}")

    def add_case(self, case: Mapping[str, Any]) -> None:
        """Appends a finished case to cases.jsonl, and waits until it is on the disk."""
        with _explain_write_errors(self.path), (self.path / _CASES).open("ab") as file:
            # The leading newline ends any line that a killed run left unfinished.
            file.write(b"\n" + json.dumps(case).encode())
            file.flush()
            os.fsync(file.fileno())

    def cases(self) -> Iterator[dict[str, Any]]:
        """Yields the cases that were saved completely."""
        path = self.path / _CASES
        if path.exists():
            with path.open("rb") as lines:
                for line in lines:
                    # An unfinished line is a case that must run again.
                    with contextlib.suppress(ValueError):
                        yield json.loads(line)

    def files(self) -> list[Path]:
        """Returns the path of every file that the command may write."""
        return [self.path / name for name in (_MANIFEST, *_REPORTS, *self.extra_files, _CASES)]

    def has_results(self) -> bool:
        written = manifest.files if (manifest := self.manifest()) else {}
        return any((self.path / name).exists() for name in (*_REPORTS, _CASES, *written))


@contextlib.contextmanager
def open_result_folder(
    path: Path | None, name: str, manifest: Manifest, extra_files: Collection[str] = ()
) -> Iterator[ResultFolder]:
    """Locks and yields the folder `path`, or a new folder under results/.

    It refuses a folder that cannot be written, or that holds other results. If the run writes no
    result, the manifest is removed again, and so is a folder that was created here.
    """
    with contextlib.ExitStack() as stack:
        with _explain_write_errors(path or Path("results")):
            is_new = path is None or not path.exists()
            folder = ResultFolder(
                path or _new_folder(Path("results"), _with_timestamp(name)), extra_files
            )
            folder.path.mkdir(parents=True, exist_ok=True)
            stack.enter_context(_locked(folder.path))
            manifest = _manifest_for_run(folder, manifest)
            folder.check_replaceable([*_REPORTS, *extra_files], manifest)
            stack.callback(_remove_if_empty, folder, is_new)
            with tempfile.TemporaryFile(dir=folder.path) as probe:
                probe.write(os.urandom(_MIN_FREE_BYTES))
                probe.flush()
            write_atomically(
                {folder.path / _MANIFEST: operator.methodcaller("write", manifest.as_json())}
            )
        yield folder


def _upgrade_manifest(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Returns a stored command.json with the fields that older releases did not write."""
    # Release 1.0 stored no release, and releases before 1.2 stored no digests.
    return {"release": "1.0.0", "files": {}, **stored}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _with_timestamp(name: str) -> str:
    return f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"


def _new_folder(parent: Path, stem: str) -> Path:
    parent.mkdir(exist_ok=True)
    suffixes = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    while True:
        path = parent / (stem + next(suffixes))
        with contextlib.suppress(FileExistsError):
            path.mkdir()
            return path


def _manifest_for_run(folder: ResultFolder, manifest: Manifest) -> Manifest:
    """Returns the manifest to store, or refuses a folder that holds other results."""
    existing = folder.manifest()
    if not folder.has_results():
        return manifest
    if existing is None:
        contents = "results that Panter did not write"
    elif (existing.fingerprint, existing.release) == (manifest.fingerprint, manifest.release):
        return replace(manifest, files=existing.files)
    elif existing.command != manifest.command:
        contents = f"the results of a different command: {existing.command}"
    elif existing.release == manifest.release:
        contents = "this command's results from before its files changed"
    elif (folder.path / _CASES).exists():
        _archive(folder, existing.release)
        return manifest
    else:
        contents = f"this command's results from Panter {existing.release}"
    raise InputError(f"--out {folder.path} holds {contents}. Choose another --out, or remove them.")


def _archive(folder: ResultFolder, release: str) -> None:
    """Moves another release's results into a subfolder, since its cases may have cost hours."""
    archive = _new_folder(folder.path, Path(f"release-{release}").name)
    manifest, *results = folder.files()
    shutil.copy(manifest, archive)
    # The cases move last, so an interrupted move is finished by the next run.
    for path in filter(Path.exists, results):
        path.rename(archive / path.name)
    warn(
        f"The results in {folder.path} are from Panter {release}, whose answers may differ. They "
        f"are now in {archive}, and every case runs again."
    )


def _remove_if_empty(folder: ResultFolder, is_new: bool) -> None:
    with contextlib.suppress(OSError):
        if not folder.has_results():
            (folder.path / _MANIFEST).unlink(missing_ok=True)
            if is_new:
                folder.path.rmdir()


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Holds an exclusive lock on the folder, so that two runs cannot write to it together."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"--out {path} is in use by another run. Wait for it, or choose another --out."
            ) from None
        except OSError:
            pass  # Some network file systems cannot lock a folder. Results may still go there.
        yield
    finally:
        os.close(descriptor)


def _explain_write_errors(path: Path) -> contextlib.AbstractContextManager[None]:
    fix = "Give --out a folder that you can write to, on a disk with room."
    return explain_os_error(f"cannot write results in {path}", fix)
