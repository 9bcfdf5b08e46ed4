"""Tests the fast engine's AVX2 code against its scalar code, which uses the C library's maths."""

import math
import os
import subprocess
from pathlib import Path

import numpy as np
import panter_dynamics
import pytest

import panter
from panter import InputError, Simulation, Torque, Velocity
from panter_common.names import SURFACES
from panter_worlds.ground.terrain import Terrain

VECTOR_SETS = panter_dynamics.INSTRUCTION_SETS[1:]
TYRE_FILES = sorted(Path(os.environ.get("PANTER_REFERENCE_DATA", "none"), "tyres").glob("*.tir"))
MANOEUVRE = (Velocity(5, 0.5), Torque(400, -0.3), Torque(0, 0, 1), Velocity(-2, 0.2))


def sand_under_the_left_wheels():
    codes = np.full((81, 81), SURFACES.index("dry_asphalt"), np.uint8)
    codes[41:] = SURFACES.index("dry_sand")
    return Terrain(np.zeros(codes.shape), (-80, -81), (2, 2), codes, start=(0, 0, 0))


def history(monkeypatch, instruction_set, changes, **ground):
    monkeypatch.setenv("PANTER_INSTRUCTION_SET", instruction_set)
    sim = Simulation(panter.load_vehicle(overrides=changes), **ground)
    states = [sim.run(command, 0.25).as_dict() for command in MANOEUVRE for _ in range(5)]
    return {
        key: np.array([state[key] for state in states], float) for key in states[0] if key != "imu"
    }


def assert_sets_agree(monkeypatch, vector_set, changes, **ground):
    scalar, vector = (history(monkeypatch, s, changes, **ground) for s in ("scalar", vector_set))
    # The two round differently. That shows that both ran, and it grows slowly with time.
    assert any((scalar[key] != vector[key]).any() for key in scalar)
    for key, expected in scalar.items():
        assert vector[key] == pytest.approx(expected, abs=1e-6 * (1 + abs(expected).max())), key


@pytest.mark.parametrize("vector_set", VECTOR_SETS)
@pytest.mark.parametrize(
    ("changes", "ground"),
    [
        ({}, {"world": "rough"}),
        ({}, {"world": "rough", "surface": "ice", "pose": (10, -20, -2.5)}),
        ({}, {"world": "rubble:0.1"}),
        ({}, {"world": "flat", "surface": "mud"}),
        ({}, {"world": sand_under_the_left_wheels()}),
        ({}, {"world": "flat", "pose": (0, 0, 0, 1.5)}),
        ({"payload.mass": 300, "payload.position": [0.5, 0.2, 1.7]}, {"world": "slope:20"}),
        ({"motors.layout": "rear", "tyres.model": "hsri"}, {"world": "rough", "surface": "gravel"}),
        ({"tyres.model": "linear", "steering.max_torque": 40}, {"world": "flat"}),
        ({"battery.state_of_charge": 0}, {"world": "slope:-15"}),
        ({"battery.state_of_charge": 1, "steering.mode": "skid"}, {"world": "slope:-15"}),
    ],
)
def test_a_drive_is_the_same_on_each_instruction_set(monkeypatch, vector_set, changes, ground):
    assert_sets_agree(monkeypatch, vector_set, changes, **ground)


@pytest.mark.filterwarnings("ignore::panter.PanterWarning")
@pytest.mark.parametrize("vector_set", VECTOR_SETS)
@pytest.mark.parametrize("tyre", TYRE_FILES, ids=lambda path: path.name)
def test_a_measured_tyre_is_the_same_on_each_instruction_set(monkeypatch, vector_set, tyre):
    assert_sets_agree(monkeypatch, vector_set, {"tyres.file": tyre}, world="rough", step=0.001)


@pytest.mark.parametrize("instruction_set", panter_dynamics.INSTRUCTION_SETS)
@pytest.mark.parametrize("side", [-1, 1])
def test_it_turns_to_the_side_that_it_steers_to(monkeypatch, instruction_set, side):
    """Some compiler flags give the vector sine the wrong sign."""
    monkeypatch.setenv("PANTER_INSTRUCTION_SET", instruction_set)
    state = Simulation(surface="dry_asphalt").run(Torque(40, 0.2 * side), 3)
    curvature = side * math.tan(0.2) / state.vehicle.geometry.wheelbase
    assert state.yaw_rate / state.speed == pytest.approx(curvature, rel=0.1)


def test_avx2_is_used_where_the_processor_has_it():
    flags = set(Path("/proc/cpuinfo").read_text().split())
    expected = ("scalar", "avx2") if {"avx2", "fma"} <= flags else ("scalar",)
    assert expected == panter_dynamics.INSTRUCTION_SETS


def test_only_the_avx2_library_has_instructions_that_an_older_processor_lacks():
    def mnemonics(path):
        command = ["objdump", "--disassemble", "--no-show-raw-insn", "--no-addresses", path]
        lines = subprocess.check_output(command, text=True).splitlines()
        return {line.split()[0] for line in lines if line.startswith("\t") and line.strip()}

    module = Path(panter_dynamics.__file__)
    # The name of every AVX and FMA instruction starts with v.
    assert {name for name in mnemonics(module) if name.startswith("v")} == set()
    assert "vmulpd" in mnemonics(module.with_name("panter_libraries") / "libpanter_avx2.so")


def test_an_instruction_set_that_cannot_run_here_is_refused(monkeypatch):
    monkeypatch.setenv("PANTER_INSTRUCTION_SET", "neon")
    with pytest.raises(InputError, match=r'PANTER_INSTRUCTION_SET is "neon".*only scalar'):
        Simulation()
