"""Tests that the two engines give the same results."""

import json
import math
import os

import numpy as np
import pytest
from pytest import approx
from trial_engine import BRIEF

import panter
from panter import Simulation, Torque, Velocity
from panter.simulation.engines.choice import ENGINES
from panter_description.mechanics.model_limits import longest_stable_step

DRAWS = int(os.environ.get("PANTER_DRAWS", 12))
SURFACES = ("dry_dirt", "dry_asphalt", "gravel", "wet_dirt", "hard_snow", "ice")


def drawn_vehicle(random):
    changes = {
        "chassis.mass": (mass := random.uniform(350, 1400)),
        "chassis.inertia": [each * mass / 700 for each in (161.5, 431.0, 532.3)],
        "payload.mass": random.choice([0, random.uniform(0, 0.4) * mass]),
        "payload.position": random.uniform((0.2, -0.3, 0.6), (1.6, 0.3, 1.7)).tolist(),
        "motors.layout": random.choice(["all", "all", "front", "rear"]),
        "motors.rating": random.choice(["nominal", "peak"]),
        "tyres.model": random.choice(["magic_formula", "hsri", "linear"]),
        "steering.mode": random.choice(["ackermann", "ackermann", "skid", "hybrid"]),
        "battery.state_of_charge": random.choice([0.9, 0.9, 1.0, 0.0005]),
    }
    return panter.load_vehicle(overrides={k: np.asarray(v).tolist() for k, v in changes.items()})


def drawn_command(random):
    if random.random() < 0.6:
        speed = random.uniform(-3, 9)
        return Velocity(speed, speed * random.uniform(-0.12, 0.12))
    brakes = random.random(4) * (random.random() < 0.25)
    return Torque(
        random.uniform(-50, 300) + random.uniform(-50, 50, 4), random.uniform(-0.3, 0.3), brakes
    )


def differences(seed):
    """Returns the relative differences in the final position, the energy and the wheel loads."""
    random = np.random.default_rng(seed)
    vehicle, surface = drawn_vehicle(random), str(random.choice(SURFACES))
    world = str(random.choice(["flat", "rough", "rough", f"slope:{random.uniform(-25, 25):.0f}"]))
    pose, commands = (0, 0, random.uniform(-3, 3)), [drawn_command(random) for _ in range(4)]
    setup = {"world": world, "surface": surface, "pose": pose, "step": longest_stable_step(vehicle)}
    runs = []
    for engine in ENGINES:
        with Simulation(vehicle, seed=seed % 3, engine=engine, **setup) as sim:
            runs.append(states := [])
            for command in commands:
                sim.run(command, 2, until=states.append)
    first, second = (states[-1] for states in runs)
    loads, others = (np.array([state.wheel_loads for state in states]) for states in runs)
    # Regeneration can bring the net energy near zero, so that cannot be the scale.
    through = np.abs(np.diff([0, *(state.energy for state in runs[0])])).sum()
    return (
        math.dist(first.position, second.position) / first.distance,
        abs(first.energy - second.energy) / max(through, 1),
        np.sqrt(np.mean((loads - others) ** 2)) / loads.mean(),
    )


@pytest.mark.parametrize("seed", range(DRAWS))
def test_eight_seconds_of_any_manoeuvre_end_alike(seed):
    place, energy, loads = differences(seed)
    assert (place < 0.02, energy < 0.02, loads < 0.08) == (True,) * 3, (place, energy, loads)


def test_a_steering_servo_that_is_too_weak_gives_way_alike():
    vehicle = panter.load_vehicle(overrides={"steering.max_torque": 40})
    sims = [Simulation(vehicle, engine=each) for each in ENGINES]
    ends = [sim.run(Torque(400), 0.2) for sim in sims]
    # Each tyre pulls on its scrub radius of 0.1 m with some 1000 N, and so toes in.
    assert ends[0].steering[0] < -0.01 and ends[0].steering[1] > 0.01
    assert ends[1].steering == approx(ends[0].steering, rel=0.01)
    # Then one wheel swings back through zero, so the measure is a tenth of full lock.
    for _ in range(6):
        ends = [sim.run(Torque(400), 0.2) for sim in sims]
        assert ends[1].steering == approx(ends[0].steering, abs=0.03927)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("torque", [-150, 150])
def test_the_steering_leaves_full_lock_while_the_tyres_push_it_there(engine, torque):
    with Simulation(engine=engine) as sim:
        assert sim.run(Torque(torque, (1, 1)), 1.5).steering == approx((0.3927,) * 2, abs=1e-4)
        back = sim.run(Torque(torque, 0), 0.5).steering
        assert back == approx((0.3927 - 0.49 * 0.5,) * 2, abs=1e-4)


@pytest.mark.parametrize("experiment", ["accelerate", "brake", "circle", "tilt", *BRIEF])
def test_an_experiment_names_its_engine_and_has_one_answer(panter_cli, tmp_path, experiment):
    results = []
    for engine in ENGINES:
        options = ("--engine", engine, "--out", tmp_path / engine)
        run = panter_cli(experiment, *BRIEF.get(experiment, ()), *options)
        results.append(json.loads((tmp_path / engine / "results.json").read_text()))
        assert results[-1]["engine"] == engine and f"Engine: {engine}" in run.stdout
        assert f"on the {engine} engine" in (tmp_path / engine / "report.html").read_text()
    for key, value in results[0]["summary"].items():
        expected = approx(value, rel=0.03) if isinstance(value, float) else value
        assert results[1]["summary"][key] == expected, key
