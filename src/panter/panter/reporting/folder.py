"""The folder that one command's results are kept in.

command.json   whose folder this is, and the format's version; written first
cases.jsonl    a sweep's finished cases, or a mission's trials
report.html, results.csv, results.json
"""

import contextlib
import fcntl
import itertools
import json
import operator
import os
import tempfile
import time
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from panter.reporting.formats import FORMAT_VERSION
from panter.version import version
from panter_common.drafts import text_writer, write_together
from panter_common.errors import InputError, explained, newer_format

_CLAIM = "command.json"
_CASES = "cases.jsonl"
_RESULTS = ("report.html", "results.csv", "results.json", _CASES)
_ROOM_NEEDED = 2**20


@dataclass(frozen=True)
class Claim:
    """The command as typed, and a digest of everything that its results depend on."""

    command: str
    fingerprint: str
    release: str = field(default_factory=version)


@dataclass(frozen=True)
class ResultFolder:
    path: Path

    def write(self, files: Mapping[str, str]) -> None:
        with _explained(self.path):
            write_together({self.path / name: text_writer(text) for name, text in files.items()})

    def write_bytes(self, files: Mapping[str, bytes]) -> None:
        with _explained(self.path):
            write_together(
                {
                    self.path / name: operator.methodcaller("write", data)
                    for name, data in files.items()
                }
            )

    def claim(self) -> Claim | None:
        path = self.path / _CLAIM
        if not path.exists():
            return None
        try:
            stored = json.loads(path.read_bytes())
            if stored["format_version"] <= FORMAT_VERSION:
                return Claim(
                    stored["command"], stored["fingerprint"], stored.get("release", "1.0.0")
                )
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{path} is damaged, or not Panter's. Choose another --out.") from None
        raise InputError(f"{path}: {newer_format(stored['format_version'], FORMAT_VERSION)}")

    def add_case(self, case: Mapping[str, Any]) -> None:
        with _explained(self.path), (self.path / _CASES).open("ab") as file:
            # The leading newline ends any line that a killed run left unfinished.
            file.write(b"\n" + json.dumps(case).encode())
            file.flush()
            os.fsync(file.fileno())

    def cases(self) -> Iterator[dict[str, Any]]:
        path = self.path / _CASES
        if path.exists():
            with path.open("rb") as lines:
                for line in lines:
                    # An unfinished line is a case that must run again.
                    with contextlib.suppress(ValueError):
                        yield json.loads(line)

    def files(self) -> list[Path]:
        """Every file that results are kept in."""
        return [self.path / name for name in (_CLAIM, *_RESULTS)]

    def has_results(self) -> bool:
        return any((self.path / name).exists() for name in _RESULTS)


@contextlib.contextmanager
def claimed_folder(path: Path | None, name: str, claim: Claim) -> Iterator[ResultFolder]:
    """`path`, or a new folder under results/, proven writable and free for this command.

    A run that ends with nothing to keep leaves nothing behind.
    """
    with contextlib.ExitStack() as stack:
        with _explained(path or Path("results")):
            is_new = path is None or not path.exists()
            folder = ResultFolder(path or _new_folder(name))
            folder.path.mkdir(parents=True, exist_ok=True)
            stack.enter_context(_locked(folder.path))
            _check_owner(folder, claim)
            stack.callback(_tidy, folder, is_new)
            with tempfile.TemporaryFile(dir=folder.path) as probe:
                probe.write(os.urandom(_ROOM_NEEDED))
                probe.flush()
        stored = {"format_version": FORMAT_VERSION, **asdict(claim)}
        folder.write({_CLAIM: json.dumps(stored, indent=1) + "\n"})
        yield folder


def _new_folder(name: str) -> Path:
    stem = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
    Path("results").mkdir(exist_ok=True)
    suffixes = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    while True:
        path = Path("results", stem + next(suffixes))
        with contextlib.suppress(FileExistsError):
            path.mkdir()
            return path


def _check_owner(folder: ResultFolder, claim: Claim) -> None:
    owner = folder.claim()
    if not folder.has_results() or (owner and owner.fingerprint == claim.fingerprint):
        return
    if owner is None:
        whose = "results that Panter did not write"
    elif owner.command == claim.command:
        # No two releases share a fingerprint, and a sweep's finished cases may have cost hours.
        if owner.release != claim.release and any(folder.cases()):
            return
        whose = "this command's results from before its files, or Panter, changed"
    else:
        whose = f"the results of a different command: {owner.command}"
    raise InputError(f"--out {folder.path} holds {whose}. Choose another --out, or remove them.")


def _tidy(folder: ResultFolder, is_new: bool) -> None:
    with contextlib.suppress(OSError):
        if not folder.has_results():
            (folder.path / _CLAIM).unlink(missing_ok=True)
            if is_new:
                folder.path.rmdir()


@contextlib.contextmanager
def _locked(path: Path) -> Iterator[None]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"--out {path} is in use by another run. Wait for it, or choose another --out."
            ) from None
        except OSError:
            pass  # Some network file systems cannot lock a folder, and are good for results.
        yield
    finally:
        os.close(descriptor)


def _explained(path: Path) -> contextlib.AbstractContextManager[None]:
    fix = "Give --out a folder that you can write to, on a disk with room."
    return explained(f"cannot write results in {path}", fix)
