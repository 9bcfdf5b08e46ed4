"""Chooses the configuration file that RViz opens. RViz saves the user's changes into that file."""

import hashlib
import os
from pathlib import Path

from bringup_pkg.preparation.settings import Arguments
from panter_common.errors import InputError, explain_os_error, warn
from panter_common.files.text import read_text, user_path
from panter_common.files.yaml_text import load_documents

_MAX_VIEW_BYTES = 10_000_000  # bytes


def user_view(arguments: Arguments) -> Path | None:
    """Returns the file of rviz_config:=, checked, because RViz would ignore a bad one silently."""
    if not arguments["rviz_config"]:
        return None
    path = user_path(arguments["rviz_config"]).absolute()
    fix = "Give rviz_config:= a file that RViz has saved with File > Save Config As."
    documents = load_documents(path, read_text(path, limit=_MAX_VIEW_BYTES), fix)
    if not any(isinstance(each, dict) and "Visualization Manager" in each for each in documents):
        raise InputError(f"{path}: this is not an RViz view. {fix}")
    return path


def persistent_view(model: str, view: str) -> Path:
    """Returns a file that holds the text `view`, or what the user has saved over it.

    The name holds a hash of `view`, so a view that was saved for one vehicle is not opened for
    another, with a different size or different sensors.
    """
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "panter", "rviz")
    path = folder / f"{model}-{hashlib.sha256(view.encode()).hexdigest()[:8]}.rviz"
    with explain_os_error(
        f"{path}: cannot keep RViz's view", "Set XDG_CONFIG_HOME to a folder of yours."
    ):
        saved = path.read_bytes() if path.exists() else b""
        if not saved:
            folder.mkdir(parents=True, exist_ok=True)
            path.write_bytes(view.encode())
        elif saved != view.encode():
            warn(f"RViz opens the view that you saved. For the original one, delete {path}")
    return path
