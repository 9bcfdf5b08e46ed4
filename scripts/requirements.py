"""Print every package that pyproject.toml names, extras too, as a requirements file."""

from pathlib import Path

import tomli

project = tomli.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
for group in (project["dependencies"], *project["optional-dependencies"].values()):
    print(*group, sep="\n")
