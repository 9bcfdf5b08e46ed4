import json
import os
import pickle
import shutil
import signal
import socket
import sys
from pathlib import Path

import numpy as np
import pytest
from dask.system import CPU_COUNT
from distributed import Client
from trial_engine import BRIEF, ENGINE

from panter.cli.catalogue import EXPERIMENTS, command_files
from panter.experiments import accelerate, brake, ride
from panter.manoeuvres.conditions import Conditions
from panter.reporting.folder import ResultFolder
from panter.reporting.result import to_json_types
from panter.sweeps.plan import make_plan
from panter.sweeps.runner import saved_cases
from panter.version import version
from panter.workers.cluster import worker_command
from panter_description.mechanics.tyre import tyre_of
from panter_description.vehicle_file.reader import load_vehicle
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world import load_world

MASSES, SURFACES = (0, 100, 200), ("gravel", "dry_asphalt")
SWEEP = (
    *("sweep", "accelerate", "--json", "--out", "out"),
    *("--vary", "payload.mass=0,100,200", "--vary", "surface=gravel,dry_asphalt"),
)


@pytest.fixture(scope="module")
def single_runs():
    return [
        {"payload.mass": mass, "surface": surface, **row}
        for mass in MASSES
        for surface in SURFACES
        for row in to_json_types(
            accelerate.run(Conditions(load_vehicle(None, {"payload.mass": mass}), surface)).rows
        )
    ]


def saved(folder):
    return [case["number"] for case in ResultFolder(folder / "out").cases()]


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_sweeps_rows_are_exactly_those_of_the_single_runs(panter_cli, single_runs, jobs):
    finished = panter_cli(*SWEEP, "--jobs", jobs)
    assert finished.status == 0
    assert finished.json["rows"] == single_runs
    assert "6 of 6" in finished.stderr


@pytest.mark.parametrize("name", list(command_files(EXPERIMENTS)))
def test_every_experiment_can_be_swept_to_a_report(panter_cli, tmp_path, name):
    options = ("--vary", "payload.mass=50", "--engine", ENGINE, "--json", "--out", "out")
    finished = panter_cli("sweep", name, *BRIEF.get(name, ()), *options)
    assert finished.status == 0, finished.stderr
    assert [case["reason"] for case in finished.json["summary"]["cases"]] == [None]
    assert "<svg" in (tmp_path / "out" / "report.html").read_text()


def test_a_case_whose_trials_are_shared_out_gives_the_single_runs_rows(panter_cli):
    finished = panter_cli("sweep", "brake", "--vary", "payload.mass=100", "--jobs", 3, "--json")
    rows = brake.run(Conditions(load_vehicle(None, {"payload.mass": 100}))).rows
    assert finished.json["rows"] == [{"payload.mass": 100, **row} for row in to_json_types(rows)]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_sweep_resumes_and_repeats_no_case(
    programs, panter_cli, tmp_path, single_runs, number
):
    process = programs.panter(*SWEEP, "--jobs", 1)
    programs.wait_until(lambda: len(saved(tmp_path)) >= 2)
    os.killpg(process.pid, number)
    process.wait(timeout=60)
    assert len(saved(tmp_path)) < 6
    assert not Path("out/results.csv").exists()
    assert panter_cli(*SWEEP).json["rows"] == single_runs
    assert sorted(saved(tmp_path)) == list(range(6))


def test_a_cluster_gives_the_same_rows_though_a_worker_is_killed(programs, tmp_path, single_runs):
    address = f"tcp://127.0.0.1:{free_port()}"
    quiet = {"stdout": None, "stderr": None}
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    dask = (sys.executable, "-m", "dask")
    programs.start(*dask, "scheduler", "--port", address.rpartition(":")[2], *local, **quiet)
    worker = (*dask, "worker", address, "--nthreads", 1, "--no-nanny", *local)
    workers = [programs.start(*worker, **quiet) for _ in range(2)]
    with Client(address, timeout=120) as client:
        client.wait_for_workers(2, timeout=120)
    sweep = programs.panter(*SWEEP, "--scheduler", address)
    programs.wait_until(lambda: len(saved(tmp_path)) >= 2)
    workers[0].kill()
    assert len(saved(tmp_path)) < 6
    rows, message = sweep.communicate(timeout=120)
    assert sweep.returncode == 0, message
    assert json.loads(rows)["rows"] == single_runs


def test_the_hint_for_a_cluster_starts_a_worker_on_each_core(programs):
    address = f"tcp://127.0.0.1:{free_port()}"
    quiet = {"stdout": None, "stderr": None}
    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    python = (sys.executable, "-m")
    programs.start(*python, "dask", "scheduler", "--port", address.split(":")[2], *local, **quiet)
    programs.start(*python, *worker_command(address).split(), *local, **quiet)

    with Client(address, timeout=120) as client:
        client.wait_for_workers(CPU_COUNT, timeout=120)
        assert list(client.nthreads().values()) == [1] * CPU_COUNT


def test_a_case_carries_its_tyre_file_and_its_terrain(tmp_path):
    tyre = tmp_path / "soft.tir"
    coefficients = tyre_of(load_vehicle(None, {"tyres.slip_stiffness": 5})).coefficients
    lines = (f"{name} = {value}" for name, value in coefficients.items())
    tyre.write_text("\n".join(["[MODEL]", "PROPERTY_FILE_FORMAT = 'PAC2002'", *lines]))
    mound = Terrain(np.array([[0, 0, 0], [0, 1, 0], [0, 0, 0]]), origin=(-30, -30), cell=(30, 30))
    base = Conditions(load_vehicle(), world=load_world(mound))
    plan = make_plan(base, "mound.tif", [f"tyres.file={tyre}"])
    conditions = plan.conditions(next(plan.cases()))
    rows, sent = ride.run(conditions, speeds=(5.0,)).rows, pickle.dumps(conditions)
    tyre.unlink()
    assert ride.run(pickle.loads(sent), speeds=(5.0,)).rows == rows
    assert ride.run(base, speeds=(5.0,)).rows != rows


def test_a_case_that_fails_is_a_row_with_a_reason_and_the_rest_go_on(panter_cli):
    finished = panter_cli(
        "sweep", "range", "--speeds", "8", "--vary", "motors.top_speed=5,10", "--json"
    )
    failed, good = finished.json["rows"]
    assert finished.status == 1
    assert "above the vehicle's top speed" in failed["reason"]
    assert failed["range"] is None
    assert good["range"] > 0


def test_a_changed_vehicle_file_cannot_resume_a_sweep(panter_cli):
    arguments = (
        "sweep",
        "accelerate",
        "--vehicle",
        "v.yaml",
        "--vary",
        "surface=gravel",
        "--out",
        "out",
    )
    Path("v.yaml").write_text("payload: {mass: 10}")
    assert panter_cli(*arguments).status == 0
    Path("v.yaml").write_text("payload: {mass: 20}")
    finished = panter_cli(*arguments)
    assert finished.status == 2
    assert "before its files" in finished.stderr


@pytest.mark.parametrize(
    ("varied", "message"),
    [
        (["payload.mas=1,2"], 'Did you mean "payload.mass"?'),
        (["payload.mass=1,-2"], "--vary payload.mass"),
        (["surface=ice,lava"], 'unknown surface "lava"'),
        (["seed=1,1.5"], "whole number"),
        (["payload.mass"], "needs a key and its values"),
        (["seed=1", "seed=2"], "given twice"),
        ([f"{key}={','.join(map(str, range(317)))}" for key in ("seed", "payload.mass")], "100489"),
    ],
)
def test_a_bad_vary_is_refused_before_anything_runs(panter_cli, varied, message):
    finished = panter_cli("sweep", "climb", *(f"--vary={text}" for text in varied))
    assert finished.status == 2
    assert message in finished.stderr
    assert not list(Path().iterdir())


def test_values_are_read_as_their_key_reads_them():
    varied = ["payload.position=[0,0,1],[1,0,1]", "motors.traction_control=on,off", "seed=1,01,2"]
    plan = make_plan(Conditions(load_vehicle()), "rough", varied)
    assert list(plan.varied.values()) == [[(0, 0, 1), (1, 0, 1)], [True, False], [1, 2]]
    one, two = (plan.conditions({"seed": seed}).world.ground.heights for seed in (1, 2))
    assert (one != two).any()


def test_results_of_format_1_are_still_read(tmp_path):
    folder = ResultFolder(
        shutil.copytree(Path(__file__).parents[1] / "samples/sweep_1", tmp_path / "a")
    )
    assert folder.manifest().command.startswith("panter sweep accelerate")
    cases = saved_cases(folder)
    rows = [{**cases[n].values, **row} for n in range(2) for row in cases[n].rows]
    assert rows == json.loads((folder.path / "results.json").read_text())["rows"]
    assert rows[-1]["payload.mass"] == 150


def test_a_sweep_of_the_first_release_is_kept_whole_and_none_of_its_cases_is_reused(panter_cli):
    sample = Path(__file__).parents[1] / "samples/sweep_1"
    command = ResultFolder(sample).manifest().command.split()[1:]
    folder = shutil.copytree(sample, Path(command[command.index("--out") + 1]))
    finished = panter_cli(*command)
    assert finished.status == 0 and "release-1.0.0" in finished.stderr
    archive = folder / "release-1.0.0"
    for file in sample.iterdir():
        assert (archive / file.name).read_bytes() == file.read_bytes()
    old, new = (saved_cases(ResultFolder(path)) for path in (archive, folder))
    assert [case.release for case in old.values()] == ["1.0.0"] * 2
    assert [case.release for case in new.values()] == [version()] * 2


def test_the_answer_names_the_options_the_load_and_the_surface_unless_they_are_varied(panter_cli):
    sweep = ("sweep", "brake", "--speed", 6, "--engine", ENGINE, "--json", "--vary")
    answer = panter_cli(*sweep, "brakes.rear=900", "--set", "payload.mass=80").json["answer"]
    assert answer.endswith("(speed = 6 m/s; a load of 80 kg; on dry dirt).")
    answer = panter_cli(*sweep, "payload.mass=10", "--vary", "surface=ice").json["answer"]
    assert "load" not in answer and "dry dirt" not in answer


def test_a_case_that_overturns_is_named_though_it_has_the_shortest_stop(panter_cli):
    tall = ("--set", "chassis.centre_of_mass.height=1.6", "--surface", "dry_asphalt")
    options = ("--vary", "brakes.front=300,1500", "--engine", ENGINE, "--json")
    answer = panter_cli("sweep", "brake", *tall, *options).json["answer"]
    assert answer.endswith("overturns in at least one run with brakes.front = 1500.")
