"""ros2 bag on the simulator's own recordings."""

import math
import re
import subprocess

import pytest
from rig import EFFORTS, STEERING, position, stamp, without_ros
from rosbag2_interfaces.srv import Burst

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

    messages = int(re.search(r"Messages: +(\d+)", listed)[1])

    # The player would follow the wall clock. So it is paused, and plays 0.1 s of the bag for each
    # 0.1 s of simulated time. It plays every topic: the clock, joint states and ground truth too.
    launch, probe = start(mode).ready(), watch(steps=20)
    command = ["ros2", "bag", "play", "--start-paused", bag]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as player:
        try:
            inputs = ["/cmd_vel"] if mode == "velocity" else [f"/{EFFORTS}", f"/{STEERING}"]
            probe.wait(lambda: all(map(probe.node.count_publishers, inputs)))
            # The last hundredth is not played, because the player could exit before it replies.
            for part in range(99):
                count = messages * (part + 1) // 100 - messages * part // 100
                played = probe.call(Burst, "/rosbag2_player/burst", num_messages=count)
                assert played.actually_burst == count
                probe.step()
        finally:
            player.terminate()
    probe.step()
    print("the replay ends", math.dist(position(probe.truth)[:2], end), "m off, after", distance)
    assert math.dist(position(probe.truth)[:2], end) < 0.03 * distance
    assert stamp(probe.truth) > 10, "this is the launch's ground truth, and not the bag's"
    assert "command_timeout" not in launch.log
