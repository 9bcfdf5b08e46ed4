"""The fixtures that run the `panter` command, in this process or as a program of its own."""

import contextlib
import json
import os
import pickle
import signal
import subprocess
import sys
import time
from concurrent.futures import Future
from dataclasses import dataclass, replace

import psutil
import pytest

from panter.cli import main
from panter.workers import Workers
from panter.workers.jobs import attempt
from panter_worlds.world import load_world


@dataclass(frozen=True)
class Finished:
    """The exit status and the output of one command."""

    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)


@pytest.fixture(scope="session", autouse=True)
def _restore_sigint():
    """Enables Ctrl-C again. A shell disables it for a program that it starts with &."""
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _run_in_this_process(_, function, item):
    """Runs a job as a worker would, with pickling, but without the time to start a process."""
    outcome = attempt(*pickle.loads(pickle.dumps((function, item))))
    done = Future()
    done.set_result(pickle.loads(pickle.dumps(outcome)))
    return done


@pytest.fixture
def panter_cli(capfd, monkeypatch, tmp_path):
    """Runs `panter ARGUMENTS…` in this process, in an empty folder.

    Its trials go to worker processes only if --jobs asks for several.
    """
    monkeypatch.chdir(tmp_path)
    handlers = {
        number: signal.getsignal(number)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    }

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["panter", *map(str, arguments)])
        capfd.readouterr()
        jobs = sys.argv[sys.argv.index("--jobs") + 1] if "--jobs" in sys.argv else "1"
        with monkeypatch.context() as patch, pytest.raises(SystemExit) as ended:
            if jobs == "1":
                patch.setattr(Workers, "_submit", _run_in_this_process)
            main()
        return Finished(ended.value.code or 0, *capfd.readouterr())

    yield run
    for number, handler in handlers.items():
        signal.signal(number, handler)


class Programs:
    """Starts programs, each in a process group of its own, and ends those that a test leaves."""

    def __init__(self, folder):
        self._folder, self._started = folder, []

    def start(self, *command, **options):
        options = {"cwd": self._folder, "stdout": subprocess.PIPE, "text": True, **options}
        options.setdefault("stderr", subprocess.PIPE)
        process = subprocess.Popen(list(map(str, command)), start_new_session=True, **options)
        self._started.append(process)
        return process

    def panter(self, *arguments, **options):
        return self.start(sys.executable, "-m", "panter", *arguments, **options)

    @staticmethod
    def wait_until(condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "the condition was not met in time"
            time.sleep(0.02)

    @staticmethod
    def survivors(process):
        """Returns the live processes of the session that `process` started."""
        found = []
        for candidate in psutil.process_iter():
            with contextlib.suppress(psutil.Error, ProcessLookupError):
                if (
                    os.getsid(candidate.pid) == process.pid
                    and candidate.status() != psutil.STATUS_ZOMBIE
                ):
                    found.append(candidate)
        return found

    def end(self):
        for process in self._started:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.__exit__(None, None, None)


@pytest.fixture
def programs(tmp_path):
    started = Programs(tmp_path)
    yield started
    started.end()


@pytest.fixture(scope="session")
def spanish_locale(tmp_path_factory):
    """The variables for a locale with decimal commas, compiled here as few machines have one."""
    folder = tmp_path_factory.mktemp("locale")
    source, charmap = folder / "source", folder / "charmap"
    source.write_text(
        'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3;3\nEND LC_NUMERIC\n'
    )
    characters = "".join(f"<U{code:04X}> \\x{code:02x}\n" for code in range(128))
    charmap.write_text(f"<code_set_name> ANSI_X3.4-1968\nCHARMAP\n{characters}END CHARMAP\n")
    # It warns of the categories that the source leaves at their defaults, and still writes them.
    command = ["localedef", "--force", "-i", source, "-f", charmap, folder / "es_ES"]
    subprocess.run(command, capture_output=True, check=False)
    return {"LOCPATH": str(folder), "LC_ALL": "es_ES"}


@pytest.fixture
def skip_slope_trials(monkeypatch):
    """Makes every slope trial of `terrain` and `mission` succeed at once, as they are slow."""
    monkeypatch.setattr("panter.terrain.driven_limits.failure_on_slope", lambda *_: None)
    # These false results must not reach the user's cache.
    monkeypatch.setattr("panter.terrain.driven_limits.cached_result", lambda _, __, run: run())


_DRIVEN_GRADES = {}


@pytest.fixture
def cached_slope_trials(monkeypatch):
    """Most missions would first drive the same vehicle over the same slopes, so that is cached."""
    from panter.terrain.driven_limits import drive_slopes

    def drive_once(conditions, map_trials, direction):
        for surface in conditions.surfaces:
            if (key := (conditions.vehicle, direction, surface)) not in _DRIVEN_GRADES:
                flat = replace(conditions, world=load_world("flat"), surface=surface)
                _DRIVEN_GRADES[key] = drive_slopes(flat, map, direction)[surface]
        keys = ((conditions.vehicle, direction, surface) for surface in conditions.surfaces)
        return {key[2]: _DRIVEN_GRADES[key] for key in keys}

    monkeypatch.setattr("panter.missions.search_areas.drive_slopes", drive_once)


@pytest.fixture
def skip_drawing(monkeypatch):
    """Leaves the plots out of a report, and the driver's sheet empty, as drawing them is slow."""
    monkeypatch.setattr("panter.reporting.html_report.as_svg", lambda *_: "")
    monkeypatch.setattr("panter.missions.sheet.sheet_pdf", lambda *_: b"")
