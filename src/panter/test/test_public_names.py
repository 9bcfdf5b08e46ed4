"""What a release made public stays. Add to these lists; never take from them or reorder them.

bringup_pkg's tests pin the launch arguments and the topics, on the live ROS graph.
"""

import dataclasses
import inspect
import re
import subprocess
import sys

import pytest

import panter
from panter.cli.catalogue import COMMANDS, EXPERIMENTS, command_files
from panter.simulation.tyre import Tyre
from panter_control.routes.follower import Follower
from panter_worlds.ground.terrain import Terrain

SIGNATURES = {
    panter.load_vehicle: "path=None, overrides=None",
    panter.load_tyre: "path",
    panter.load_terrain: "path, centre=None, size=None, cell=None, extent=None, heights=None, "
    "crs=None, height_unit=None, surfaces=None, surface_codes=None",
    panter.Simulation: "vehicle=None, world='flat', surface=None, pose=None, step=None, "
    "seed=0, record=None, gui=False, engine=None",
    panter.Simulation.reset: "self, pose=None, seed=None",
    panter.Simulation.fail: "self, part",
    panter.Simulation.snapshot: "self",
    panter.Simulation.restore: "self, snapshot",
    panter.Batch: "vehicles, world='flat', surface=None, poses=None, seed=0, threads=None, "
    "step=None",
    panter.Batch.run: "self, command, seconds, until=None",
    panter.Batch.reset: "self, mask=None",
    panter.Batch.fail: "self, part, mask=None",
    panter.Simulation.run: "self, command, seconds, until=None",
    panter.Velocity: "speed, yaw_rate=0.0",
    panter.Torque: "wheels, steering=0.0, brake=0.0",
    panter.WheelSpeeds: "wheels, steering=0.0",
    panter.can.Drives: "bus, vehicle=None, allow_hardware=False",
    panter.can.Remote: "throttle=0.0, turn=0.0, forward=True, spin=False, start=False, "
    "stop=False, speed_limit=1.0",
    Tyre.forces: "self, load, slip_ratio, slip_angle, camber=0",
    Terrain.height: "self, x, y",
    Follower.command: "self, x, y, yaw, speed",
}
STATE = """time position roll pitch yaw speed yaw_rate steering wheel_speeds wheel_torques
wheel_loads suspension_travel energy power state_of_charge velocity distance wheel_slips
rolling_radii chassis_contact specific_force angular_velocity angular_acceleration brake imu
specific_force_at grip_used battery_empty as_dict motor_temperatures voltage current
sinkage cambers"""

_VEHICLE, _REPORT = "vehicle set surface", "out json"
_EXPERIMENT = f"{_VEHICLE} {_REPORT} jobs"
_LOGS = f"{_VEHICLE} {_REPORT} map signals from to world seed step on-stand drop command-timeout"
_LOGS += " driven-by"
FLAGS = {
    "accelerate": f"{_EXPERIMENT} record",
    "brake": f"{_EXPERIMENT} record speed",
    "circle": f"{_EXPERIMENT} record radius",
    "climb": f"{_EXPERIMENT} record grades speed",
    "range": f"{_EXPERIMENT} record speeds world seed",
    "ride": f"{_EXPERIMENT} record speeds world seed",
    "run-up": f"{_EXPERIMENT} record grades speed",
    "drawbar": f"{_EXPERIMENT} record slips",
    "obstacles": f"{_EXPERIMENT} record speed",
    "tilt": _EXPERIMENT,
    "sweep brake": f"{_EXPERIMENT} speed vary scheduler",
    "compare": f"{_LOGS} shift",
    "fit": f"{_LOGS} parameters validate jobs",
    "drive": f"{_VEHICLE} mode gui world seed record",
    "can": f"{_VEHICLE} {_REPORT} interface channel allow-hardware no-remote seconds gui world "
    "seed record",
    "follow": f"{_VEHICLE} {_REPORT} speed world z seed record map",
    "terrain": f"{_VEHICLE} {_REPORT} centre size cell extent heights crs height-unit surfaces "
    "surface-codes jobs layer wet",
    "verify": f"{_REPORT} only jobs vehicle set",
    "cycle": f"{_EXPERIMENT} record seed map from to",
    "size": f"{_EXPERIMENT} vary scheduler parts minimise",
    "new-vehicle": f"{_REPORT} set mass wheelbase track wheel-radius top-speed",
    "mission": f"{_EXPERIMENT} world from to via route speed uncertain trials seed scheduler "
    "layer wet return pick-up wait reserve",
    "reach": f"{_EXPERIMENT} world from speed layer wet return pick-up reserve",
    "replay": "video rate world from to vehicle set",
    "doctor": "help",
}


def test_the_python_names_stay():
    names = "Batch InputError PanterWarning Simulation SimulationError State Torque Velocity"
    names += " WheelSpeeds"
    names += " load_terrain load_tyre load_vehicle"
    assert sorted(panter.__all__) == [*names.split(), "rigs"]
    assert all(getattr(panter, name).__name__ == name for name in names.split())
    assert callable(panter.rigs.single_wheel)
    assert sorted(panter.can.__all__) == ["DBC_FILE", "Drives", "Remote"]
    state = {field.name for field in dataclasses.fields(panter.State)} | set(dir(panter.State))
    assert set(STATE.split()) <= state


@pytest.mark.parametrize("function", SIGNATURES, ids=lambda function: function.__qualname__)
def test_the_arguments_keep_their_order_and_defaults(function):
    parameters = inspect.signature(function).parameters.values()
    written = ", ".join(str(each.replace(annotation=each.empty)) for each in parameters)
    assert f"{written},".startswith(f"{SIGNATURES[function]},")


def test_every_command_is_pinned():
    names = {*command_files(COMMANDS), *command_files(EXPERIMENTS)}
    assert names == {command.split()[0] for command in FLAGS}


@pytest.mark.parametrize("command", FLAGS)
def test_a_commands_flags_stay(command, panter_cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    offered = re.findall(r"--([a-z-]+)", panter_cli(*command.split(), "--help").stdout)
    assert set(FLAGS[command].split()) <= set(offered)
    assert "engine" in offered or command in ("doctor", "new-vehicle", "replay")


@pytest.mark.parametrize(
    "line",
    [
        "from panter import Torque, rigs",
        "from panter.reporting.result import Column, Result",
        "from panter.workers import Mapper",
        "from panter_control.routes.follower import Follower",
        "from panter_control.routes.route import Route",
    ],
)
def test_what_a_released_manual_imports_still_works_in_a_new_process(line):
    assert subprocess.run([sys.executable, "-c", line]).returncode == 0
