import copy
import json
import multiprocessing
import pickle
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import panter_dynamics
import pytest

import panter
from panter import Batch, InputError, Simulation, Torque, Velocity
from panter.simulation.engines.fast import fast_model
from panter.simulation.engines.setup import Setup
from panter_worlds.world import load_world

STOCK = panter.load_vehicle()
VEHICLES = [
    STOCK,
    panter.load_vehicle(overrides={"payload.mass": 300, "payload.position": [0.5, 0.2, 1.6]}),
    panter.load_vehicle(overrides={"motors.layout": "rear", "tyres.model": "hsri"}),
    panter.load_vehicle(overrides={"steering.mode": "skid", "sensors.imu.gyro_noise": 0.1}),
    panter.load_vehicle(overrides={"battery.state_of_charge": 0}),
]


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_a_vehicle_in_a_batch_equals_the_same_one_alone(threads):
    random, count = np.random.default_rng(0), len(VEHICLES)
    poses = random.uniform(-9, 9, (count, 3))
    rows = [
        (Velocity, random.uniform(1, 5, count), random.uniform(-0.3, 0.3, count)),
        (Torque, random.uniform(0, 300, (count, 4)), random.uniform(-0.3, 0.3, count)),
        (Torque, *(random.uniform(0, 0.3, (count, width)) for width in (4, 2, 4))),
    ]
    batch = Batch(VEHICLES, world="rough", surface="gravel", poses=poses, seed=3, threads=threads)
    batch.fail("motor.rear_left", np.arange(count) == 1)
    for kind, *arrays in rows:
        state = batch.run(kind(*arrays), 1)
    for i, vehicle in enumerate(VEHICLES):
        sim = Simulation(
            vehicle, world=batch.world, surface="gravel", pose=poses[i], seed=batch.seeds[i]
        )
        if i == 1:
            sim.fail("motor.rear_left")
        for kind, *arrays in rows:
            alone = sim.run(kind(*(array[i] for array in arrays)), 1)
        assert state[i].as_dict() == alone.as_dict()
        assert tuple(state.wheel_loads[i]) == alone.wheel_loads and state.speed[i] == alone.speed
        assert tuple(state.imu.angular_velocity[i]) == alone.imu.angular_velocity


def test_equal_vehicles_have_independent_noise_within_a_batch_and_between_seeds():
    noisy = panter.load_vehicle(
        overrides={"sensors.imu.gyro_noise": 0.1, "sensors.imu.gyro_bias": 0}
    )
    first, again, second = (
        Batch([noisy] * 400, seed=seed).state.imu.angular_velocity[:, 2] for seed in (0, 0, 1)
    )
    # At rest a gyro reads only its noise. The deviation of 400 readings is known to 3.5 %.
    assert first.std() == pytest.approx(0.1, rel=0.12)
    assert first.tolist() == again.tolist() and len({*first, *second}) == 800
    assert first[0] == Simulation(noisy, seed=0).state.imu.angular_velocity[2]


def test_a_reset_with_poses_starts_there_from_then_on_and_leaves_a_copy_alone():
    batch, second = Batch([STOCK] * 2, world="rough"), np.array([False, True])
    twin = copy.deepcopy(batch)
    moved = batch.run(Velocity(2), 1)[0]
    state = batch.reset(second, [(20, -7, 1)])
    alone = Simulation(world=batch.world, pose=(20, -7, 1), seed=batch.seeds[1]).state
    assert state[0] == moved and state[1].as_dict() == alone.as_dict()
    assert copy.deepcopy(batch).reset()[1].as_dict() == alone.as_dict()
    assert copy.deepcopy(twin).reset().position[1, :2] == pytest.approx([0, 0], abs=0.05)
    with pytest.raises(InputError, match=r"vehicles\[1\].*off rough"):
        batch.reset(None, [(5, 0, 0), (900, 0, 0)])
    assert batch.reset().position[0, :2] == pytest.approx([0, 0], abs=0.05)


def test_a_state_that_was_read_stays_as_it_was_and_outlives_its_batch():
    batch = Batch([STOCK] * 3, threads=2)
    kept = []
    for change in (
        lambda: batch.run(Velocity(2), 1),
        lambda: batch.reset([True, False, False]),
        lambda: batch.run(Velocity(2), 0.01),
        batch.reset,
    ):
        state = change()
        kept.append((state, state.as_dict()))
    batch = None
    Batch([STOCK] * 3).run(Velocity(-1), 1)
    assert [state.time.tolist() for state, _ in kept] == [
        [1, 1, 1],
        [0, 1, 1],
        [0.01, 1.01, 1.01],
        [0, 0, 0],
    ]
    assert all(state.as_dict() == values for state, values in kept)


def test_a_forked_process_can_run_a_batch_whose_threads_have_just_been_busy():
    batch, context = Batch([STOCK] * 8, threads=4), multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()
    child = context.Process(target=lambda: theirs.send(batch.run(Velocity(2), 1).distance.tolist()))
    batch.run(Velocity(2), 1)
    child.start()
    assert ours.poll(120) and ours.recv() == batch.run(Velocity(2), 1).distance.tolist()
    child.join()


def test_one_that_leaves_the_terrain_is_marked_and_waits_for_a_reset_while_the_rest_go_on():
    batch = Batch([STOCK] * 2, world="rough", poses=[(0, 0, 0), (80, 0, 0)])
    start = batch.state.as_dict()
    state = batch.run(Velocity(3), 6)
    assert state.left_terrain.tolist() == [False, True] and not state.diverged.any()
    assert state.time[0] == 6 > state.time[1]
    assert batch.run(Velocity(3), 1)[1] == state[1]
    assert batch.reset(~state.running).time.tolist() == [7, 0]
    assert json.dumps(batch.reset().as_dict()) == json.dumps(start)


def test_a_function_of_the_state_and_until_work_as_in_a_simulation():
    batch = Batch([STOCK] * 3)
    state = batch.run(
        lambda now: Torque(np.outer([1, 2, 3] - now.speed, [300] * 4)),
        seconds=20,
        until=lambda now: now.distance > 2,
    )
    assert state.distance.min() == pytest.approx(2, abs=0.02)
    assert state.speed == pytest.approx([1, 2, 3], abs=0.15)


@pytest.mark.parametrize(
    "bad, message",
    [
        (lambda b: b.run(Velocity([1, 2]), 1), "speed has 2 rows, but the batch has 3"),
        (lambda b: b.run(Velocity([1, np.nan, 1]), 1), r"speed\[1\] is NaN"),
        (lambda b: b.run(Velocity(np.ones((3, 2))), 1), r"shape \(3, 2\)"),
        (lambda b: b.run(Torque(np.ones((4, 3))), 1), r"shape \(4, 3\).*row of 4"),
        (lambda b: b.run(Torque(np.ones((3, 4)), [0.1, 0.2]), 1), "steering has 2 rows"),
        (lambda b: b.run(Torque(np.ones((3, 4)), brake=[0, 0, 2]), 1), "from 0"),
        (lambda b: b.run(Torque([[1, 2, 3, 4], [1]]), 1), "not an array of numbers"),
        (lambda b: b.run(np.ones((3, 4)), 1), "panter.Velocity or panter.Torque"),
        (lambda b: b.reset([0, 1, 2]), "True or False for each of the 3"),
        (lambda b: b.fail("wheel"), "steering"),
        (lambda _: Batch(STOCK), "list of vehicles"),
        (lambda _: Batch([STOCK, "rescue"]), r"vehicles\[1\]"),
        (lambda _: Batch([STOCK] * 2, poses=[(0, 0, 0)]), "each of the 2"),
        (lambda _: Batch([STOCK] * 2, poses=[(0, 0, 0), (0, np.nan, 0)]), r"vehicles\[1\].*pose"),
        (lambda _: Batch([STOCK], threads=0), "1 or more"),
    ],
)
def test_bad_input_is_named_and_leaves_the_batch_as_it_was(bad, message):
    batch, twin = Batch([STOCK] * 3), Batch([STOCK] * 3)
    for each in (batch, twin):
        each.run(Velocity(1), 0.1)
    with pytest.raises(InputError, match=message):
        bad(batch)
    assert batch.run(Velocity(2), 0.1).as_dict() == twin.run(Velocity(2), 0.1).as_dict()


def test_other_python_threads_run_while_a_batch_does():
    model = fast_model(Setup(STOCK, load_world("flat"), "dry_dirt", 0.005))
    batch = panter_dynamics.Batch([model] * 20, [[0] * 6] * 20, 1)
    speeds, turns, is_done = np.zeros(20), 0, False

    def count_turns():
        nonlocal turns
        while not is_done:
            turns += 1
            time.sleep(0.0001)

    # Python is never made to switch threads in this test, so the other thread gets a turn only when
    # this one releases the global lock.
    thread, interval = threading.Thread(target=count_turns), sys.getswitchinterval()
    sys.setswitchinterval(1000)
    thread.start()
    try:
        # The operating system need not wake the other thread during any one call.
        for _ in range(1000):
            turns_before = turns
            batch.drive_velocity(speeds, speeds, 100)
            if has_run := turns > turns_before:
                break
    finally:
        is_done = True
        thread.join()
        sys.setswitchinterval(interval)
    assert has_run


def test_what_unlike_vehicles_share_changes_none_of_them():
    changes = {
        "tyres.cornering_stiffness": 6,
        "wheels.rear.cornering_factor": 0.7,
        "wheels.front.mass": 30,
        "motors.lag": 0.2,
        "motors.layout": "front",
        "chassis.centre": [1.096, 0, 0.42],
    }
    vehicles = [STOCK, *(panter.load_vehicle(overrides={key: changes[key]}) for key in changes)]

    def ends(some):
        return Batch(some, world="log:0.15").run(Velocity(4, 0.05), 4).position.tolist()

    def alone(vehicle):
        # Force models are shared only within the thread that made them.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(ends, [vehicle]).result()[0]

    together = ends(vehicles)
    assert together == [alone(vehicle) for vehicle in vehicles]
    assert len(set(map(tuple, together))) == len(vehicles)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_goes_on_and_resets_like_the_original_and_does_not_move_it(duplicate):
    def go_on(batch):
        states = [batch.state, batch.run(Velocity(2, 0.2), 0.505)]
        states += [batch.reset(np.array([True, False, True])), batch.run(Velocity(1), 0.3)]
        return [state.as_dict() for state in states]

    poses = np.array([(0, 0, 0), (3, 4, 1), (80, 0, 0)], float)
    batch = Batch([STOCK, VEHICLES[3], STOCK], world="rough", poses=poses, seed=5)
    poses[:] = 0
    batch.fail("motor.front_left")
    assert batch.run(Velocity(3), 6.005).left_terrain.tolist() == [False, False, True]
    assert go_on(duplicate(batch)) == go_on(batch)


def test_a_pickle_from_another_version_is_refused(monkeypatch):
    saved = pickle.dumps(Batch([STOCK]))
    monkeypatch.setattr("panter.simulation.batch.version", lambda: "99.0")
    with pytest.raises(InputError, match=r"this is version 99\.0"):
        pickle.loads(saved)
