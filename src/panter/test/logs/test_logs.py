"""Tables and bags are read into signals, and their commands into a script."""

import math
from pathlib import Path

import numpy as np
import pytest
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from panter import InputError, Torque, Velocity, load_vehicle
from panter.calibration.logged_commands import command_script, with_inferred_commands
from panter.logs import read_logs
from panter.recording.run_setup import RunSetup
from panter.simulation.script import VELOCITY
from panter_common.names import WHEEL_JOINTS

SAMPLES = Path(__file__).parents[1] / "samples" / "recordings"
STORE = get_typestore(Stores.ROS2_HUMBLE)
WALL_CLOCK = 1_780_000_000 * 10**9


def commands_in(log, parked):
    return [
        Velocity(line["speed"], line["yaw_rate"])
        if line["kind"] == VELOCITY
        else Torque(line["torques"], np.nan_to_num(line["steering"]), line["brakes"].max())
        for line in command_script(log, load_vehicle(), parked=parked)
    ]


def read_text_log(tmp_path, text, *maps):
    (tmp_path / "log.csv").write_text(text, encoding="utf-8")
    return read_logs([tmp_path / "log.csv"], maps)[0]


def values_of(log):
    return {name: pytest.approx(list(signal.values)) for name, signal in log.signals.items()}


@pytest.mark.parametrize("name", ["version_1.csv", "version_1.mcap"])
def test_a_recording_of_version_1_is_read(name):
    """Each was 0.03 s of Velocity(2, 0.25), and then 0.02 s of Torque(100), from rest."""
    (log,) = read_logs([SAMPLES / name])

    expected = RunSetup(1, "slope:10.0%", "gravel", 0.005, 3, "none")
    assert log.setup == expected
    assert "command_speed" in log.obsolete_commands
    assert log.duration == pytest.approx(0.04)
    commands = commands_in(log, parked=True)
    assert commands == [Velocity(2, 0.25)] * 3 + [Torque(100, (0, 0))]
    assert log.signals["pitch"].values[0] == pytest.approx(-math.atan(0.1), abs=0.02)
    loads = sum(s.values[0] for name, s in log.signals.items() if name.startswith("wheel_load"))
    assert loads == pytest.approx(842.55 * 9.81 * math.cos(math.atan(0.1)), rel=0.01)


@pytest.mark.parametrize("name", ["release_1_1.csv", "release_1_1.mcap"])
def test_a_recording_of_release_1_1_is_read(name):
    """Each was 0.03 s of Velocity(2, 0.25) and 0.02 s of Torque(100), with a load of 150 kg."""
    (log,) = read_logs([SAMPLES / name])

    assert log.setup == RunSetup(1, "slope:0.5%", "gravel", 0.005, 3, "none", "fast")
    commands = commands_in(log, parked=True)
    assert commands == [Velocity(2, 0.25)] * 3 + [Torque(100, (0, 0), brake=0.5)]
    assert list(log.signals["command_brake_rear_right"].values) == [0, 0]
    loads = sum(s.values[0] for name, s in log.signals.items() if name.startswith("wheel_load"))
    assert loads == pytest.approx((842.55 + 150) * 9.81, rel=0.01)


def test_both_formats_of_a_recording_give_the_same_signals():
    table, bag = read_logs([SAMPLES / "version_1.csv", SAMPLES / "version_1.mcap"])

    assert table.signals.keys() == bag.signals.keys() - {"voltage", "current"}
    for name in (name for name in table.signals if not name.startswith("command")):
        expected = pytest.approx(table.signals[name].values, rel=1e-5, abs=1e-7)
        assert bag.signals[name].values == expected, name


def test_a_newer_recording_is_refused_by_its_version(tmp_path):
    newer = (SAMPLES / "version_1.csv").read_text().replace(",1,slope", ",3,slope")

    with pytest.raises(InputError, match="format_version 3 is newer"):
        read_text_log(tmp_path, newer.replace("time,", "clock,"))


def test_a_spreadsheets_columns_are_matched_by_name_and_converted(tmp_path):
    log = read_text_log(
        tmp_path,
        "Ensayo 3\n"
        "Tiempo (ms);Velocidad (km/h);FL wheel speed [rpm];yaw_deg;Range (km);Remark\n"
        "5000;36,0;60;170;1,5;start\n"
        "5500;18,0;;-170;1,4;\n",
    )

    assert list(log.signals["speed"].times) == [0, 0.5]
    assert values_of(log) == {
        "speed": [10, 5],
        "wheel_speed_front_left": [math.tau],
        "yaw": [math.radians(170), math.radians(190)],
        "range": [1500, 1400],
    }


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("2026-03-01T23:59:59.9Z", "2026-03-02T01:00:00.15+01:00"),
        ("1780000000.5", "1780000000.75"),
        ("1780000000500", "1780000000750"),
        ("1780000000500000000", "1780000000750000000"),
        ("46095.5", "46095.500002893519"),
        ("-3", "-2.75"),
    ],
)
def test_the_clock_may_start_anywhere(tmp_path, first, second):
    log = read_text_log(tmp_path, f"timestamp,speed\n{first},1\n{second},2\n")

    assert log.signals["speed"].times == pytest.approx([0, 0.25], abs=1e-5)


def test_a_map_names_a_column_and_may_give_its_unit(tmp_path):
    log = read_text_log(
        tmp_path, "k,ch7,speed\n0,36,1\n100,72,1\n", "time=k (ms)", "speed=ch7[km/h]"
    )

    assert values_of(log) == {"speed": [10, 20]}
    assert log.duration == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("text", "maps", "message"),
    [
        ("k,speed\n0,1\n1,2\n", [], r"log.csv:1: there is no time column among k, speed.*--map"),
        ("time,speed\n0,1\n2,2\n1,3\n", [], r"log.csv:4: time runs backward, from 2 to 1"),
        ("time,speed\n0,1\n", [], "fewer than two times"),
        ("time,speed\n0,1\n1,fast\n", [], r'log.csv:3: column "speed": "fast" is not a number'),
        ("time,speed (kg)\n0,1\n1,2\n", [], '"kg" is not a unit'),
        ("time,a\n0,1\n1,2\n", ["sped=a"], 'Did you mean "speed"'),
        ("time,a\n0,1\n1,2\n", ["speed=b"], 'no column or topic "b"'),
    ],
)
def test_a_faulty_table_is_refused_with_the_cause(tmp_path, text, maps, message):
    with pytest.raises(InputError, match=message):
        read_text_log(tmp_path, text, *maps)


def test_a_part_of_a_log_keeps_the_command_that_was_in_force(tmp_path):
    log = read_text_log(tmp_path, "time,speed,command_torque\n0,0,50\n1,1,\n2,2,\n3,3,0\n").between(
        1, 2
    )

    assert values_of(log) == {"command_torque": [50], "speed": [1, 2]}
    assert commands_in(log, parked=False) == [Torque(50, (0, 0))] * 100


def test_measured_torque_drives_a_log_that_has_no_commands(tmp_path):
    vehicle = load_vehicle()
    log = with_inferred_commands(
        read_text_log(tmp_path, "time,speed,torque,brake (%)\n0,0,80,25\n1,1,80,0\n"), vehicle
    )

    assert "wheel_torque" not in log.signals
    assert commands_in(log, parked=True)[0] == Torque(80, (0, 0), brake=0.25)


def message_of(kind, *values):
    return STORE.types[kind](*values)


def write_bag(path, plugin=StoragePlugin.SQLITE3, prefixes=("",), restart=False):
    """Two simulated seconds at half speed by the wall clock, with a command until 0.5 s."""
    with Writer(path, version=8, storage_plugin=plugin) as bag:
        connections = {}

        def publish(topic, tick, message):
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = bag.add_connection(topic, kind, typestore=STORE)
            data = STORE.serialize_cdr(message, kind)
            bag.write(connections[topic], WALL_CLOCK + 2 * tick * 10**8, data)

        for tick in range(21):
            now = 100 + tick - 50 * (restart and tick > 10)
            stamp = message_of("builtin_interfaces/msg/Time", now // 10, now % 10 * 10**8)
            header, none = message_of("std_msgs/msg/Header", stamp, ""), np.zeros(0)
            speeds = np.array([4.0, 3, 2, 1]) * tick
            joints = message_of(
                "sensor_msgs/msg/JointState", header, WHEEL_JOINTS[::-1], none, speeds, none
            )
            linear, angular = (
                message_of("geometry_msgs/msg/Vector3", x, 0, z) for x, z in ((2, 0), (0, 0))
            )
            for prefix in prefixes:
                publish(f"{prefix}/joint_states", tick, joints)
                if 2 <= tick <= 5:
                    publish(
                        f"{prefix}/cmd_vel",
                        tick,
                        message_of("geometry_msgs/msg/Twist", linear, angular),
                    )
    return path


@pytest.mark.parametrize("plugin", list(StoragePlugin))
def test_a_bag_is_read_in_simulated_time_with_the_drive_nodes_timeout(tmp_path, plugin):
    (log,) = read_logs([write_bag(tmp_path / "bag", plugin, ["/panter"])])

    front_left = log.signals["wheel_speed_front_left"]
    assert (front_left.times[-1], front_left.values[-1]) == pytest.approx((2, 20))
    commands = commands_in(log, parked=True)
    stopped = Torque(0, (0, 0), brake=1)
    assert [commands[i] for i in (19, 20, 99, 101)] == [stopped, Velocity(2), Velocity(2), stopped]


def test_of_two_vehicles_in_a_bag_the_user_chooses(tmp_path):
    bag = write_bag(tmp_path / "bag", prefixes=["/a", "/b"])

    with pytest.raises(InputError, match="/a/cmd_vel and /b/cmd_vel could each be /cmd_vel"):
        read_logs([bag])
    (log,) = read_logs([bag / "bag.db3"], ["/cmd_vel=/b/cmd_vel", "/joint_states=/b/joint_states"])
    assert list(log.signals["command_speed"].values) == [2] * 4


def test_a_bag_whose_time_runs_backward_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"time runs backward on /joint_states, from 11\.000"):
        read_logs([write_bag(tmp_path / "bag", restart=True)])


@pytest.mark.parametrize("name", ["cut.mcap", "cut.db3"])
@pytest.mark.parametrize("length", [0, 9, 3000])
def test_a_damaged_bag_is_refused(tmp_path, name, length):
    whole = SAMPLES / "version_1.mcap"
    if name.endswith(".db3"):
        whole = write_bag(tmp_path / "bag") / "bag.db3"
    (tmp_path / name).write_bytes(whole.read_bytes()[:length])

    with pytest.raises(InputError, match=f"{name}: not a whole ROS 2 bag"):
        read_logs([tmp_path / name])
