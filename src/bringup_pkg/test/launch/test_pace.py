"""The pacer never lets the world run ahead. That it keeps up is for the benchmark to show."""

import json
import time

from rig import PATIENCE, ask_world, gazebo_command

FACTOR = 0.25


def clocks():
    """Gazebo's own wall time, and how far ahead of FACTOR the world is by it (s)."""
    echoed = gazebo_command(
        "topic", "-e", "-n", "1", "--json-output", "-t", "/world/PanterWorld/stats"
    )
    stats = json.loads(echoed.splitlines()[0])
    simulated, wall = (
        int(stats[clock].get("sec", 0)) + stats[clock].get("nsec", 0) * 1e-9
        for clock in ("simTime", "realTime")
    )
    return wall, simulated / FACTOR - wall


def clocks_when(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition(*(reading := clocks())):
        assert time.monotonic() < deadline, "the world did not get there"
    return reading


def test_the_world_never_runs_ahead_until_a_user_sets_another_factor(start):
    start("world", real_time_factor=FACTOR)
    # The first steps load the world, and leave it well behind.
    began, before = clocks_when(lambda wall, _: wall > 3)
    _, after = clocks_when(lambda wall, _: wall > began + 3)
    # It may make up 0.1 s, and a reading is good to a step.
    assert after - before < 0.2
    ask_world("set_physics", "Physics", "real_time_factor: 1, max_step_size: 0.005")
    clocks_when(lambda _, lead: lead > after + 1)
