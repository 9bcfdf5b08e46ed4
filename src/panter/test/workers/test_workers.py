import functools
import os
import signal
import sys
import time
import warnings
from pathlib import Path

import psutil
import pytest

from panter.errors import SimulationError
from panter.workers import Workers
from panter_common.errors import InputError, PanterWarning


def act_on(instruction):
    if instruction == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    if instruction == "refuse":
        raise InputError("no such thing")
    if instruction == "warn":
        warnings.warn("take care", PanterWarning, stacklevel=1)
    if isinstance(instruction, Path) and not instruction.exists():
        instruction.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return instruction


def wait_for_other_job(folder, name):
    """Return only once two jobs run at the same time."""
    (folder / name).touch()
    deadline = time.monotonic() + 60
    while len(list(folder.iterdir())) < 2 and time.monotonic() < deadline:
        time.sleep(0.01)
    return os.getpid()


@pytest.fixture(scope="module")
def workers():
    with Workers(2) as pool:
        yield pool


def test_values_come_in_the_items_order_with_progress_and_no_process_stays(tmp_path):
    progress = []
    with Workers(2, lambda done, total: progress.append((done, total))) as pool:
        assert pool.map(abs, range(-5, 0)) == [5, 4, 3, 2, 1]
        pids = set(pool.map(functools.partial(wait_for_other_job, tmp_path), "ab"))
    assert progress[:6] == [(done, 5) for done in range(6)]
    assert len(pids) == 2
    assert not any(psutil.pid_exists(int(pid)) for pid in pids)


def test_a_workers_error_and_warning_reach_the_caller(workers):
    with pytest.raises(InputError, match="no such thing"):
        workers.map(act_on, [1, "refuse", 2])
    with pytest.warns(PanterWarning, match="take care"):
        assert workers.map(act_on, ["warn", 3]) == ["warn", 3]


def test_a_job_that_crashes_its_worker_is_named_and_the_rest_go_on(workers):
    outcomes = dict(workers.as_finished(act_on, [1, "crash", 2, 3]))
    assert [outcomes[index].value for index in range(4)] == [1, None, 2, 3]
    assert isinstance(outcomes[1].error, SimulationError)
    assert "crashed: Killed" in str(outcomes[1].error)


def test_a_job_whose_worker_is_killed_once_is_run_again(workers, tmp_path):
    assert workers.map(act_on, [tmp_path / "killed"]) == [tmp_path / "killed"]


def test_workers_that_were_killed_while_idle_fail_no_job(workers):
    for pid in workers.map(os.readlink, ["/proc/self"] * 2):
        os.kill(int(pid), signal.SIGKILL)
    assert workers.map(abs, [-1]) == [1]


def test_a_worker_that_is_told_to_stop_prints_nothing(capfd):
    with Workers(1) as pool:
        worker = psutil.Process(int(*pool.map(os.readlink, ["/proc/self"])))
        time.sleep(0.2)
        worker.terminate()
        while worker.is_running():
            time.sleep(0.01)
    assert capfd.readouterr().err == ""


def test_a_job_that_is_told_to_stop_is_named(workers):
    with pytest.raises(SimulationError, match="crashed: Terminated"):
        workers.map(signal.raise_signal, [signal.SIGTERM])


def test_a_signal_that_comes_as_a_worker_starts_ends_it_in_silence(programs):
    """The signal is sent between the worker's birth and its first instructions."""
    script = """if True:
        import multiprocessing.util as util, os, signal, sys, time
        from panter.workers import Workers

        def spawn(path, arguments, files, spawn=util.spawnv_passfds):
            pid = spawn(path, arguments, files)
            if "spawn_main" in str(arguments):
                os.kill(os.getpid(), signal.SIGTERM)
                time.sleep(0.1)
            return pid

        util.spawnv_passfds = spawn
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
        with Workers(1) as pool:
            pool.map(time.sleep, [60])
    """
    process = programs.start(sys.executable, "-c", script)
    assert process.communicate(timeout=50) == ("", "")
    assert process.returncode == 143
