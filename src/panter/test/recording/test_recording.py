"""A recording holds each command and state, in a form that other programs can read."""

import csv
import json
import resource
import signal
import sys
import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory
from scipy.spatial.transform import Rotation

from panter import InputError, Simulation, SimulationError, Torque, Velocity
from panter.recording.ground import load_ground
from panter_worlds.generated.ramps import RAMPS
from panter_worlds.ground.terrain import Terrain

TORQUE = Torque((150, 160, 170, 180), steering=(0.2, 0.1), brake=0.01)


def record(path):
    """Records a second in each mode, and returns the state in which each command was given."""
    states = []

    def command(state):
        states.append(state)
        return Velocity(2.0, 0.25) if state.time < 1 else TORQUE

    setting = {"world": "slope:10", "surface": "gravel", "seed": 3, "pose": (5, 6, 0.7)}
    with Simulation(record=path, **setting) as sim:
        sim.run(command, 2)
    return states


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_a_csv_recording_has_each_command_beside_the_state_it_was_given_in(tmp_path):
    states = record(tmp_path / "run.csv")

    rows = rows_of(tmp_path / "run.csv")
    assert [float(row["time"]) for row in rows] == [period / 100 for period in range(200)]
    assert (rows[99]["command_speed"], rows[99]["command_yaw_rate"]) == ("2.0", "0.25")
    assert (rows[100]["command_speed"], rows[100]["command_torque_rear_left"]) == ("", "170.0")
    row, state = rows[-1], states[-1]
    expected = {
        "y": state.position[1],
        "pitch": state.pitch,
        "speed": state.speed,
        "steering_right": state.steering[1],
        "wheel_speed_front_right": state.wheel_speeds[1],
        "wheel_torque_rear_right": state.wheel_torques[3],
        "wheel_load_rear_left": state.wheel_loads[2],
        "suspension_travel_front_left": state.suspension_travel[0],
        "energy": state.energy,
        "imu_angular_velocity_z": state.imu.angular_velocity[2],
        "step": 0.005,
        "seed": 3,
        "format_version": 2,
    }
    assert {name: float(row[name]) for name in expected} == pytest.approx(expected, rel=1e-8)
    assert (row["world"], row["surface"]) == ("slope:10.0%", "gravel")
    assert [each.name for each in tmp_path.iterdir()] == ["run.csv"]


def test_an_independent_reader_finds_the_run_in_the_mcap(tmp_path):
    state = record(tmp_path / "run.mcap")[-1]

    messages = {}
    with (tmp_path / "run.mcap").open("rb") as file:
        reader = make_reader(file, decoder_factories=[DecoderFactory()], validate_crcs=True)
        for _, channel, _, message in reader.iter_decoded_messages():
            messages.setdefault(channel.topic, []).append(message)

    assert len(messages["/cmd_vel"]) == len(messages["/effort_controller/commands"]) == 100
    assert len(messages["/imu"]) == len(messages["/joint_states"]) == 200
    last = {topic: each[-1] for topic, each in messages.items()}
    assert json.loads(last["/recording"].data)["surface"] == "gravel"
    assert last["/cmd_vel"].angular.z == 0.25
    assert tuple(last["/effort_controller/commands"].data) == TORQUE.wheels
    odometry, joints = last["/ground_truth/odom"], last["/joint_states"]
    assert (odometry.header.stamp.sec, odometry.header.stamp.nanosec) == (1, 990_000_000)
    turn, linear = odometry.pose.pose.orientation, odometry.twist.twist.linear
    rotation = Rotation.from_quat([turn.x, turn.y, turn.z, turn.w])
    assert rotation.as_euler("xyz") == pytest.approx([state.roll, state.pitch, state.yaw])
    assert rotation.apply([linear.x, linear.y, linear.z]) == pytest.approx(state.velocity)
    assert joints.velocity[joints.name.index("ET_IZQ_joint")] == state.wheel_speeds[2]
    assert last["/imu"].linear_acceleration.z == state.imu.acceleration[2]
    battery = last["/battery"]
    assert -battery.current * battery.voltage == pytest.approx(state.power, rel=1e-5)
    assert [each.name for each in tmp_path.iterdir()] == ["run.mcap"]


def test_ground_that_no_name_makes_is_kept_beside_the_recording(tmp_path):
    ramp = replace(RAMPS, grades=(33,)).terrain("ramps")
    Simulation(world=ramp, record=tmp_path / "run.csv").close()

    (file,) = tmp_path.glob("run.csv.*.ground.npz")
    assert np.array_equal(load_ground(file).ground.heights, ramp.heights)


def test_pandas_reads_a_long_recording_which_its_vehicle_hardly_enlarges(tmp_path):
    """pandas guesses each column's type in blocks of rows, and warns if the blocks differ."""
    with Simulation(engine="fast", record=tmp_path / "run.csv") as sim:
        sim.run(Velocity(3, 0.1), 81.9)
        sim.fail("steering")
        sim.run(Velocity(3, 0.1), 0.1)

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        table = pd.read_csv(tmp_path / "run.csv")

    assert len(table) == 8200 and table["speed"].iloc[-1] == pytest.approx(3, rel=0.02)
    assert list(table["failed_parts"].iloc[-11:-9]) == ["none", "steering"]
    assert table["vehicle"].str.len().sum() < 0.02 * (tmp_path / "run.csv").stat().st_size


def test_a_run_that_fails_is_recorded_up_to_the_failure(tmp_path):
    patch = Terrain(np.zeros((2, 2)), (-4, -4), (8, 8))
    with pytest.raises(SimulationError), Simulation(world=patch, record=tmp_path / "r.csv") as sim:
        sim.run(Torque(300), 10)

    assert len(rows_of(tmp_path / "r.csv")) == round(100 * sim.state.time)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("run.txt", r"\.csv or \.mcap"),
        ("absent/run.csv", "No such file"),
        ("route.csv", "not an earlier recording"),
    ],
)
def test_a_bad_path_is_refused_and_destroys_nothing(tmp_path, name, cause):
    (tmp_path / "route.csv").write_text("x,y\n1,2\n")

    with pytest.raises(InputError, match=cause):
        Simulation(record=tmp_path / name)

    assert [each.read_text() for each in tmp_path.iterdir()] == ["x,y\n1,2\n"]


@pytest.mark.parametrize("name", ["run.csv", "run.mcap"])
def test_a_full_disk_is_named_and_leaves_the_earlier_recording(tmp_path, name):
    path = tmp_path / name
    Simulation(record=path).close()
    earlier = path.read_bytes()
    sim = Simulation(record=path)

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        with pytest.raises(InputError, match=r"cannot finish the recording .*\.partial"), sim:
            sim.run(Velocity(2), 2)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    assert path.read_bytes() == earlier


def test_a_killed_program_leaves_nothing_that_looks_whole(tmp_path, programs):
    script = "import panter; panter.Simulation(record='run.csv').run(panter.Velocity(1), 1e6)"
    process = programs.start(sys.executable, "-c", script)
    programs.wait_until(lambda: any(each.stat().st_size > 50_000 for each in tmp_path.iterdir()))
    process.send_signal(signal.SIGKILL)
    process.wait()

    assert [each.suffix for each in tmp_path.iterdir()] == [".partial"]
