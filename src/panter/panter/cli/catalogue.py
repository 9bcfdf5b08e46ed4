"""The commands and experiments that exist, read from their files without importing them.

Each file in panter/experiments/ or panter/cli/commands/ is a command of that name, and its
docstring is the help.
"""

import ast
import functools
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Entry:
    name: str
    module: str
    help: str

    @property
    def summary(self) -> str:
        return self.help.partition("\n\n")[0]


def experiments() -> tuple[Entry, ...]:
    return _entries("panter.experiments")


def commands() -> tuple[Entry, ...]:
    return _entries("panter.cli.commands")


@functools.cache
def _entries(package: str) -> tuple[Entry, ...]:
    folder = Path(__file__).parents[2].joinpath(*package.split("."))
    return tuple(
        Entry(path.stem.replace("_", "-"), f"{package}.{path.stem}", _help(path))
        for path in sorted(folder.glob("[a-z]*.py"))
    )


def _help(path: Path) -> str:
    docstring = ast.get_docstring(ast.parse(path.read_bytes())) or ""
    return "\n\n".join(" ".join(paragraph.split()) for paragraph in docstring.split("\n\n"))
