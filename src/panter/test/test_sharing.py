"""A job's parts, on the workers that have no job. Files order the events, so no test is timed."""

import functools
import os
import signal
import time
import warnings

import pytest

from panter.errors import SimulationError
from panter.workers import Workers, share
from panter_common.errors import InputError, PanterWarning


def part(folder, script):
    """Follow a script such as "await a, mark b", and give it back with the process that ran it."""
    for order, _, name in (step.partition(" ") for step in script.split(", ")):
        if order == "mark":
            (folder / name).touch()
        if order == "await":
            deadline = time.monotonic() + 60
            while not (folder / name).exists():
                assert time.monotonic() < deadline, f"nobody marked {name}"
                time.sleep(0.01)
        if order == "warn":
            warnings.warn(name, PanterWarning, stacklevel=1)
        if order == "refuse":
            raise InputError(name)
        if order == "share":
            assert {pid for _, pid in job(folder, ["rest"] * 3)} == {os.getpid()}
        if order == "crash" or (order == "crash-once" and not (folder / name).exists()):
            (folder / name).touch()
            os.kill(os.getpid(), signal.SIGKILL)
    return script, os.getpid()


def job(folder, scripts):
    return share(functools.partial(part, folder), scripts)


def two_rounds(folder, scripts):
    return job(folder, scripts[:2]) + job(folder, scripts[2:])


@pytest.fixture(scope="module")
def workers():
    with Workers(2) as pool:
        yield pool


@pytest.fixture
def run(workers, tmp_path):
    def run(*jobs, function=job):
        outcomes = dict(workers.as_finished(functools.partial(function, tmp_path), jobs))
        return [outcomes[index] for index in range(len(jobs))]

    return run


def test_outside_a_worker_it_is_map(tmp_path):
    assert job(tmp_path, ["one", "two"]) == [("one", os.getpid()), ("two", os.getpid())]


def test_an_idle_worker_takes_parts_from_the_end_and_the_order_is_kept(run):
    scripts = ["await a", "mark b", "mark a, await b", "rest"]
    (outcome,) = run(scripts)
    done, (first, second, third, fourth) = zip(*outcome.value, strict=True)
    assert list(done) == scripts
    assert first == second != third == fourth


def test_a_worker_helps_only_once_no_job_is_waiting(run):
    slow, quick, waiting = ["await a", "await b, mark a"], ["rest"], ["mark b"]
    first, _, last = run(slow, quick, waiting)
    assert first.value[0][1] != first.value[1][1] == last.value[0][1]


def test_a_job_can_share_twice_and_a_part_shares_nothing(run):
    scripts = ["await a, share", "mark a, share", "await b", "mark b"]
    (outcome,) = run(scripts, function=two_rounds)
    assert [script for script, _ in outcome.value] == scripts


def test_the_warnings_and_the_error_are_those_of_a_run_in_order(run):
    (outcome,) = run(
        ["await a, warn one", "warn two", "mark a, refuse early", "warn late, refuse late"]
    )
    assert (outcome.warnings, str(outcome.error)) == (("one", "two"), "early")


def test_a_job_that_fails_does_not_wait_for_its_helper(run):
    (outcome,) = run(["await a, refuse no", "mark a, await never"])
    assert str(outcome.error) == "no"
    assert run(["rest"])[0].value[0][0] == "rest"


@pytest.mark.parametrize(
    "scripts",
    [["await a", "crash-once a"], ["await a, crash-once b", "mark a, await b"]],
    ids=["helper", "owner"],
)
def test_a_worker_that_is_killed_once_loses_nothing(run, scripts):
    (outcome,) = run(scripts)
    assert [script for script, _ in outcome.value] == scripts


def test_a_part_that_always_crashes_fails_its_own_job_alone(run):
    crashed, sound = run(["await a", "crash a"], ["rest", "rest"])
    assert isinstance(crashed.error, SimulationError)
    assert len(sound.value) == 2
