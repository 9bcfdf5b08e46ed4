"""Opens and closes Gazebo's window for a lockstep run."""

import os
import shutil
import signal
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import panter_driver

from panter_common.display import RENDERING_HELP, can_render
from panter_common.errors import InputError
from panter_common.gazebo import GAZEBO
from panter_common.names import MODEL
from panter_common.networking.loopback import preload_variables
from panter_worlds.sdf.window import window_command
from panter_worlds.sdf.world_sdf import gui_environment


def check_window_can_open() -> None:
    if not can_render():
        raise InputError(f"Gazebo's window cannot open. {RENDERING_HELP}")
    if shutil.which(GAZEBO.program) is None:
        raise InputError(
            f"Gazebo's window needs `{GAZEBO.program}` on PATH. Use ./run, which has it."
        )


def open_window(server_variables: Mapping[str, str]) -> subprocess.Popen[bytes]:
    # The wheel installs this folder beside its compiled modules.
    preload = preload_variables(Path(panter_driver.__file__).with_name("panter_libraries"))
    return subprocess.Popen(
        window_command(MODEL),
        env={**os.environ, **gui_environment(), **server_variables, **preload},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def close_window(window: subprocess.Popen[bytes]) -> None:
    # The window has nothing to save, and a normal exit would take seconds.
    with suppress(ProcessLookupError):
        os.killpg(window.pid, signal.SIGKILL)
    window.wait()
