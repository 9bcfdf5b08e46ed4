"""ros2 bag on the simulator's own recordings."""

import math
import re
import subprocess

import pytest
from rig import PATIENCE, position, stamp, without_ros

RECORD = """
import json, sys, panter
drive = {"velocity": panter.Velocity(3, 0.3), "torque": panter.Torque(100, 0.2)}[sys.argv[2]]
with panter.Simulation(record=sys.argv[1]) as sim:
    sim.run(panter.Torque(0, brake=1) if sys.argv[2] == "torque" else panter.Velocity(0), 2)
    sim.run(drive, 5)
    state = sim.run(panter.Torque(0, 0.2, 1) if sys.argv[2] == "torque" else panter.Velocity(0), 3)
print(json.dumps([state.position[:2], state.distance]))
"""


@pytest.mark.parametrize("mode", ["velocity", "torque"])
def test_a_recording_is_listed_and_drives_the_run_again(start, watch, tmp_path, mode):
    bag = tmp_path / "run.mcap"
    end, distance = without_ros(RECORD, bag, mode)
    listed = subprocess.check_output(["ros2", "bag", "info", bag], text=True)
    assert re.search(
        r"Topic: /joint_states \| Type: sensor_msgs/msg/JointState \| Count: 1000", listed
    )

    # The bag is played by the wall clock, so a slow machine needs time to spare.
    launch, probe = start(mode, real_time_factor=0.5).ready(), watch()
    # Every topic is played: its clock, its joint states and its ground truth too.
    with subprocess.Popen(["ros2", "bag", "play", "--rate", "0.5", bag]) as player:
        probe.until(lambda: player.poll() is not None)
        assert player.wait(PATIENCE) == 0
    probe.catch_up()
    print("the replay ends", math.dist(position(probe.truth)[:2], end), "m off, after", distance)
    assert math.dist(position(probe.truth)[:2], end) < 0.03 * distance
    assert stamp(probe.truth) > 10, "this is the launch's ground truth, and not the bag's"
    assert "command_timeout" not in launch.log
