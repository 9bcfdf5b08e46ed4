"""How a sweep spends its cores. Files order the events, so no test is timed."""

import functools
import os
import signal
import time

import pytest

from panter.manoeuvres.conditions import Conditions
from panter.reporting.folder import ResultFolder
from panter.reporting.result import Result
from panter.sweeps.plan import make_plan
from panter.sweeps.runner import run_cases
from panter.workers import Workers
from panter_common.errors import InputError, PanterWarning, warn
from panter_description.vehicle_file.reader import load_vehicle


def trial(folder, script):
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
            warn(name)
        if order == "refuse":
            raise InputError(name)
        if order == "crash" or (order == "crash-once" and not (folder / name).exists()):
            (folder / name).touch()
            os.kill(os.getpid(), signal.SIGKILL)
    return {"script": script, "process": os.getpid()}


def experiment(folder, cases, conditions, map_trials):
    """A case is one or more rounds of trials."""
    run = functools.partial(trial, folder)
    rows = [row for scripts in cases[conditions.seed] for row in map_trials(run, scripts)]
    return Result("", "", (), rows)


@pytest.fixture
def sweep(tmp_path):
    def sweep(*cases):
        seeds = ",".join(map(str, range(len(cases))))
        plan = make_plan(Conditions(load_vehicle()), "flat", [f"seed={seeds}"])
        run = functools.partial(experiment, tmp_path, cases)
        with Workers(2) as pool:
            return run_cases(run, plan, pool, ResultFolder(tmp_path), lambda *_: None)

    return sweep


def processes(case):
    return {row["process"] for row in case.rows}


def test_only_the_case_that_is_left_over_spreads_its_trials_and_their_order_is_kept(sweep):
    rounds = [["await a", "mark a"], ["await b", "mark b"]]
    first, second, last = sweep([["rest"] * 3], [["rest"] * 3], rounds)
    assert [len(processes(case)) for case in (first, second, last)] == [1, 1, 2]
    assert [row["script"] for row in last.rows] == [*rounds[0], *rounds[1]]


def test_a_trials_warnings_and_error_are_its_cases_and_end_the_other_trials(sweep):
    with pytest.warns(PanterWarning, match="one"):
        (case,) = sweep([["await a, warn one, refuse no", "mark a, await never"]])
    assert (case.warnings, case.reason) == (("one",), "no")


def test_a_trial_whose_worker_is_killed_once_loses_nothing(sweep):
    (case,) = sweep([["await a", "crash-once a"]])
    assert [row["script"] for row in case.rows] == ["await a", "crash-once a"]


def test_a_trial_that_always_crashes_fails_its_own_case_alone(sweep):
    *sound, crashed = sweep([["rest"]], [["rest"]], [["await a", "crash a"]])
    assert "crashed" in crashed.reason
    assert [len(case.rows) for case in sound] == [1, 1]
