"""Tests the guarantees that `Simulation` gives to a program."""

import math
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from pytest import approx
from trial_engine import GazeboSimulation

import panter
from panter import InputError, Torque, Velocity, rigs

SCRIPT = """
import locale, sys
import panter, psutil
if len(sys.argv) > 1:
    locale.setlocale(locale.LC_ALL, "")
    assert locale.localeconv()["decimal_point"] == ","
for model, world in (("magic_formula", "rough"), ("contact", "ramps")):
    vehicle = panter.load_vehicle(overrides={"tyres.model": model, "payload.mass": 70.5})
    with panter.Simulation(vehicle, world=world, seed=3, engine="gazebo") as sim:
        state = sim.run(panter.Velocity(4, 0.2), 8)
        print(state, state.imu)
        assert psutil.Process().net_connections() == [], "a generated world opens no socket"
"""


def run_script(*arguments, **variables):
    command = [sys.executable, "-c", SCRIPT, *arguments]
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture(scope="module")
def first_output():
    return run_script()


def test_the_same_script_gives_the_same_numbers_bit_for_bit(first_output):
    assert "wheel_loads" in first_output
    assert run_script() == first_output


def test_a_decimal_comma_locale_changes_nothing(first_output, spanish_locale):
    assert run_script("localise", **spanish_locale) == first_output


def test_simulations_in_one_process_do_not_disturb_each_other():
    with GazeboSimulation() as alone:
        expected = alone.run(Velocity(2, 0.1), 2)
    with GazeboSimulation() as one, GazeboSimulation(surface="ice") as other:
        for _ in range(4):
            other.run(Torque(-400), 0.5)
            one.run(Velocity(2, 0.1), 0.5)
    assert one.state == expected


def test_imu_noise_follows_the_seed():
    def reading(seed):
        with GazeboSimulation(seed=seed) as sim:
            return sim.run(Velocity(0), 0.1).imu

    assert reading(1) == reading(1) != reading(2)


def test_a_function_is_asked_for_a_command_at_100_hz_until_it_is_done():
    times = []

    def command(state):
        times.append(state.time)
        return Torque(np.full(4, 100.0))

    with GazeboSimulation() as sim:
        assert sim.run(command, 5, until=lambda state: state.time >= 0.5).time == 0.5
    assert times == approx(np.arange(50) / 100)


def test_it_starts_at_the_pose_aligned_with_the_ground():
    with GazeboSimulation(world="slope:20", pose=(10, -3, math.pi / 2)) as sim:
        state = sim.state
    assert state.position == approx((10, -3, 2), abs=0.03)
    assert (state.roll, state.yaw, state.speed) == approx(
        (-math.atan(0.2), math.pi / 2, 0), abs=0.05
    )


def test_on_ground_too_steep_to_hold_it_it_still_starts_at_rest_at_the_pose():
    with GazeboSimulation(world="slope:40", surface="ice") as sim:
        assert (*sim.state.position, sim.state.speed) == approx((0, 0, 0, 0), abs=0.01)


def test_runs_that_are_no_whole_number_of_periods_add_up():
    with GazeboSimulation() as sim:
        assert [sim.run(Velocity(1), 0.014).time for _ in range(10)][-1] == 0.14


def test_simulations_can_be_made_in_threads():
    def weight(payload):
        with GazeboSimulation(panter.load_vehicle(overrides={"payload.mass": payload})) as sim:
            return sum(sim.state.wheel_loads)

    payloads = np.arange(1, 7) * 11.0
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(weight, payloads)) == approx((842.55 + payloads) * 9.81, rel=1e-3)


@pytest.fixture
def own_world(tmp_path):
    """The same ground as `flat`, but a user's world runs in a whole Gazebo server."""
    path = tmp_path / "plane.sdf"
    path.write_text(
        """<sdf version="1.9"><world name="plane"><gravity>0 0 -9.81</gravity>
        <model name="ground"><static>true</static><link name="ground"><collision name="ground">
        <geometry><plane><normal>0 0 1</normal></plane></geometry></collision></link></model>
        </world></sdf>"""
    )
    return {"vehicle": panter.load_vehicle(overrides={"tyres.model": "contact"}), "world": path}


def test_a_whole_server_gives_the_same_numbers_as_the_physics_alone(own_world):
    places = []
    for world in (own_world["world"], "flat"):
        with GazeboSimulation(own_world["vehicle"], world=world, pose=(0, 0, 0, 0)) as sim:
            rigs.set_motion(sim, 3)
            assert (sim.state.time, sim.state.speed) == approx((0, 3), abs=1e-4)
            places.append(sim.run(Velocity(4, 0.3), 5).position)
    assert places[0] == approx(places[1], abs=0.002)


def test_python_keeps_its_signals_and_its_environment(own_world):
    before = dict(os.environ)
    with GazeboSimulation(**own_world) as sim, pytest.raises(KeyboardInterrupt):
        sim.run(lambda state: signal.raise_signal(signal.SIGINT), 1)
    assert dict(os.environ) == before


def test_a_server_listens_on_loopback_alone(own_world):
    with GazeboSimulation(**own_world):
        sockets = psutil.Process().net_connections("tcp")
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"world": "ruff"}, 'unknown world "ruff".*flat, slope:GRADE, rough'),
        ({"surface": "gravle"}, 'Did you mean "gravel".*dry_asphalt'),
        ({"step": 0.004}, "does not divide"),
        ({"seed": -1}, "whole number"),
        ({"pose": (0, math.nan, 0)}, "finite numbers"),
        ({"pose": (0, 0)}, r"\(x, y, yaw\)"),
        ({"world": "rough", "pose": (500, 0, 0)}, "off rough"),
        ({"vehicle": "panter.yaml"}, "load_vehicle"),
    ],
)
def test_a_bad_setting_is_refused_with_its_mend(settings, message):
    with pytest.raises(InputError, match=message):
        GazeboSimulation(**settings)


def test_values_that_the_step_cannot_integrate_are_refused_and_work_at_a_smaller_one():
    vehicle = panter.load_vehicle(overrides={"suspension.rear.rebound_damping": 40_000})
    with pytest.raises(InputError, match=r"rear .* smaller step"):
        GazeboSimulation(vehicle)
    with GazeboSimulation(vehicle, step=0.001) as sim:
        assert sim.run(Velocity(1), 3).speed == approx(1, rel=0.02)


def test_a_bad_command_is_refused_and_the_next_good_one_works():
    with GazeboSimulation() as sim:
        with pytest.raises(InputError, match="speed is NaN"):
            sim.run(lambda state: Velocity(math.nan), 1)
        with pytest.raises(InputError, match=r"Velocity or panter\.Torque"):
            sim.run(2.0, 1)
        with pytest.raises(InputError, match="seconds"):
            sim.run(Velocity(1), -1)
        assert sim.run(Velocity(1), 3).speed == approx(1, rel=0.02)
    assert sim.state.time == 3
    with pytest.raises(InputError, match="closed"):
        sim.run(Velocity(1), 1)
