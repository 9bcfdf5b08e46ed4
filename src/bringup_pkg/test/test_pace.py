"""The pacer never lets the world run ahead. That it keeps up is for the benchmark to show."""

import json
import time

from rig import PATIENCE, ask_world, ign

FACTOR = 0.25


def lead_after(seconds):
    """How far (s of wall time) the world is ahead of FACTOR, by Gazebo's own two clocks."""
    while True:
        echoed = ign("topic", "-e", "-n", "1", "--json-output", "-t", "/world/PanterWorld/stats")
        stats = json.loads(echoed.splitlines()[0])
        simulated, wall = (
            int(stats[clock].get("sec", 0)) + stats[clock].get("nsec", 0) * 1e-9
            for clock in ("simTime", "realTime")
        )
        if wall >= seconds:
            return simulated / FACTOR - wall


def test_the_world_never_runs_ahead_until_a_user_sets_another_factor(start):
    start("world", real_time_factor=FACTOR)
    # It may start with 0.1 s in hand, and the statistics go out a step early.
    assert lead_after(5) < 0.2
    ask_world("set_physics", "Physics", "real_time_factor: 1, max_step_size: 0.005")
    deadline = time.monotonic() + PATIENCE
    while lead_after(0) < 1:
        assert time.monotonic() < deadline, "the pacer still holds the world back"
