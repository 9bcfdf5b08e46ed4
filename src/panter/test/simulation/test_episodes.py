"""Reset, snapshots, failures, a brake for each wheel, and skid steering."""

import json
import math
import pickle

import numpy as np
import pytest
from pytest import approx

import panter
from panter import InputError, Simulation, Torque, Velocity, rigs
from panter.calibration.replay_setup import replay_of
from panter.logs import read_logs
from panter.simulation.engines.choice import ENGINES

on_both = pytest.mark.parametrize("engine", ENGINES)


def vehicle(**changes):
    return panter.load_vehicle(overrides={k.replace("__", "."): v for k, v in changes.items()})


def drive(sim):
    seen = []
    for command in (Velocity(4, 0.3), Torque((200, 0, 50, -20), 0.1, (0, 0, 0.1, 0)), Velocity(-1)):
        sim.run(command, 0.804, until=lambda state: seen.append(state.as_dict()))
    return seen


@on_both
def test_a_reset_run_repeats_bit_for_bit_and_is_as_if_newly_made(engine):
    sim = Simulation(world="rough", seed=1, engine=engine)
    first = drive(sim)
    sim.fail("steering")
    sim.reset(pose=(5, 2, 1), seed=2)
    assert drive(sim) == drive(Simulation(world="rough", pose=(5, 2, 1), seed=2, engine=engine))
    assert sim.reset().time == 0
    assert drive(sim) == first


@pytest.mark.parametrize("mode", ["ackermann", "hybrid"])
def test_a_pickled_snapshot_repeats_bit_for_bit_here_and_in_another_simulation(mode):
    made = {"vehicle": vehicle(steering__mode=mode), "world": "rough", "engine": "fast"}
    sim, other = (Simulation(seed=seed, **made) for seed in (1, 2))
    sim.fail("motor.rear_left")
    then = sim.run(Velocity(3, 0.2), 1.004)
    snapshot = pickle.loads(pickle.dumps(sim.snapshot()))
    first = drive(sim)
    for each in (sim, other):
        assert each.restore(snapshot).as_dict() == then.as_dict()
        assert drive(each) == first


def test_a_snapshot_is_refused_where_it_does_not_fit_and_by_gazebo():
    snapshot = Simulation(world="rough", engine="fast").snapshot()
    for arguments in (
        {"vehicle": vehicle(payload__mass=1)},
        {"step": 0.001},
        {"world": "flat"},
        {"surface": "ice"},
    ):
        with pytest.raises(InputError, match="another vehicle, world"):
            Simulation(**{"world": "rough", "engine": "fast", **arguments}).restore(snapshot)
    with pytest.raises(InputError, match='engine="fast"'):
        Simulation(engine="gazebo").snapshot()


@on_both
def test_bad_input_leaves_the_simulation_as_it_was(engine):
    sim, twin = (Simulation(world="rough", engine=engine) for _ in range(2))
    for each in (sim, twin):
        each.run(Velocity(2), 0.5)
    for bad, message in [
        (lambda: sim.run(Velocity([1, 2]), 1.004), "Batch"),
        (lambda: sim.run(lambda _: Torque(math.nan), 1.004), "NaN"),
        (lambda: sim.run(Torque(0, brake=(1, 1, 1)), 1), "3 values"),
        (lambda: sim.run(Torque(0, brake=(1, 1, 1, 2)), 1), "from 0"),
        (lambda: sim.run(Velocity(1), math.nan), "finite"),
        (lambda: sim.reset(pose=(1000, 0, 0), seed=3), "off rough"),
        (lambda: sim.reset(seed=-1), "seed"),
        (lambda: sim.fail("motor.front"), "motor.front_left"),
    ]:
        with pytest.raises(InputError, match=message):
            bad()
    assert drive(sim) == drive(twin)


@on_both
def test_each_wheel_has_a_brake_of_its_own_and_a_failed_one_holds_nothing(engine):
    with rigs.on_stand(vehicle(), engine=engine) as sim:
        state = sim.run(Torque(20, brake=(1, 0, 0, 1)), 1)
        assert [speed > 1 for speed in state.wheel_speeds] == [False, True, True, False]
        sim.fail("brake.rear_right")
        state = sim.run(Torque(20, brake=1), 1)
        assert [speed > 1 for speed in state.wheel_speeds] == [False, False, False, True]


@on_both
def test_three_motors_carry_on_at_the_same_speed_with_a_third_more_torque_each(engine):
    with Simulation(world="slope:15", engine=engine) as sim:
        before = sim.run(Velocity(2), 8)
        sim.fail("motor.front_left")
        after = sim.run(Velocity(2), 8)
    assert after.speed == approx(2, rel=0.01)
    assert after.wheel_torques == approx([0, *[before.wheel_torques[0] * 4 / 3] * 3], rel=0.02)


@on_both
def test_failed_steering_sticks_where_it_is(engine):
    with Simulation(engine=engine) as sim:
        stuck = sim.run(Torque(50, steering=0.2), 1).steering
        sim.fail("steering")
        assert sim.run(Velocity(2, -0.2), 2).steering == approx(stuck, abs=1e-6)


@on_both
@pytest.mark.parametrize(
    "changes, surface, yaw_rate",
    [
        ({}, "dry_dirt", 0.5),
        ({}, "gravel", -0.15),
        ({}, "hard_snow", 0.8),
        ({"payload__mass": 300, "motors__rating": "peak"}, "dry_asphalt", -0.5),
        ({"steering__mode": "hybrid", "chassis__mass": 400}, "wet_dirt", 0.4),
    ],
)
def test_a_skid_turn_on_the_spot_makes_the_yaw_rate_asked_for(engine, changes, surface, yaw_rate):
    skidding = vehicle(**{"steering__mode": "skid", **changes})
    with Simulation(skidding, surface=surface, engine=engine) as sim:
        sim.run(Velocity(0, yaw_rate), 5)
        states = []
        sim.run(Velocity(0, yaw_rate), 2, until=states.append)
        assert [state.yaw_rate for state in states] == approx([yaw_rate] * 200, rel=0.1)
        assert max(abs(state.speed) for state in states) < 0.05
        assert states[-1].steering == approx((0, 0), abs=1e-3)
        assert abs(sim.run(Velocity(0), 3).yaw_rate) < 0.01


@pytest.mark.parametrize("mode", ["skid", "hybrid"])
@pytest.mark.parametrize("speed, yaw_rate", [(3, 0.5), (2, 1), (-2, 0.4)])
def test_a_long_skid_turn_keeps_its_speed(mode, speed, yaw_rate):
    sim = Simulation(vehicle(steering__mode=mode), engine="fast")
    end = sim.run(Velocity(speed, yaw_rate), 40)
    assert (end.speed, end.yaw_rate) == approx((speed, yaw_rate), rel=0.1)


def test_hybrid_steers_while_it_can_and_skids_beyond_full_lock():
    def turn(mode, yaw_rate):
        return Simulation(vehicle(steering__mode=mode), engine="fast").run(
            Velocity(2, yaw_rate), 10
        )

    assert turn("hybrid", 0.2).power < turn("skid", 0.2).power / 2
    assert turn("skid", 0.2).yaw_rate == approx(0.2, rel=0.02)
    # Full lock is a radius of 5.9 m.
    assert turn("ackermann", 0.6).yaw_rate == approx(2 / 5.9, rel=0.05)
    assert turn("hybrid", 0.6).yaw_rate == approx(0.6, rel=0.02)


def test_an_array_of_one_number_and_a_column_of_four_drive_one_vehicle():
    for shaped, plain in (
        (Velocity(np.array([2.0]), 0.1), Velocity(2.0, 0.1)),
        (Torque(np.c_[[10, 20, 30, 40]], (0.1, 0.2)), Torque((10, 20, 30, 40), (0.1, 0.2))),
    ):
        ends = [Simulation(engine="fast").run(command, 1) for command in (shaped, plain)]
        assert ends[0] == ends[1] and ends[0].distance > 0


def test_a_state_is_ready_for_json():
    state = Simulation(engine="fast").run(Velocity(1), 0.1)
    read = json.loads(json.dumps(state.as_dict()))
    assert read["time"] == 0.1 and read["battery_empty"] is False
    assert read["imu"]["acceleration"] == list(state.imu.acceleration)


@pytest.mark.parametrize("name", ["run.csv", "run.mcap"])
def test_a_recording_keeps_its_engine_and_each_wheels_brake(tmp_path, name):
    with Simulation(engine="fast", record=tmp_path / name) as sim:
        sim.reset()
        for brake in (0, (0.5, 0, 0.5, 0), 0.1):
            end = sim.run(Torque(300, brake=brake), 1)
        with pytest.raises(InputError, match="one run"):
            sim.reset()
    (log,) = read_logs([tmp_path / name])
    assert log.setup.engine == "fast" and abs(end.yaw) > 0.005
    replayed = replay_of(log, vehicle()).run(vehicle())
    assert np.abs(replayed["yaw"] - log.signals["yaw"].values).max() < abs(end.yaw) / 20


@pytest.mark.parametrize("kind", ["simulation", "batch"])
def test_every_run_advances_the_time_or_is_refused(kind):
    sim = panter.Batch([panter.load_vehicle()]) if kind == "batch" else Simulation(engine="fast")
    with pytest.raises(InputError, match=r"seconds is 0\.001.*Give 0\.01 or more"):
        sim.run(Torque(0), seconds=0.001)
    durations = [0.015, 0.01] * 20 + [0.015] * 100 + [1 / 60] * 60
    times = np.ravel([sim.run(Torque(0), seconds).time for seconds in durations])
    assert np.diff(times, prepend=0).min() > 0.0099
    assert times == approx(np.cumsum(durations), abs=0.0051)
