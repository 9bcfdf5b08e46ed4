"""The keyboard and the panel of can.launch.py. The drive node turns the keys into frames."""

import time

from std_msgs.msg import String

from panter_common.topics import CAN_KEYS, CAN_PANEL
from panter_control.nodes.process import NodeProcess, run_in_terminal
from panter_control.teleop.keys import QUIT
from panter_control.teleop.terminal import Terminal

_PERIOD = 0.05  # s
# The node stays for this long (s) after its last key, so that the key is delivered.
_DELIVERY_TIME = 0.3


def _forward_keys(process: NodeProcess, terminal: Terminal) -> None:
    keys = process.node.create_publisher(String, CAN_KEYS, 100)
    with terminal:
        process.node.create_subscription(
            String, CAN_PANEL, lambda message: terminal.show(message.data.split("\n")), 1
        )
        terminal.show(["Waiting for can.launch.py. Space exits."])
        typed = ""
        while not any(key in typed for key in QUIT):
            typed = QUIT[0] if process.ending.is_set() else terminal.read(_PERIOD)
            # An empty message tells the drive node that the remote is still there.
            keys.publish(String(data=typed))
            process.executor.spin_once(timeout_sec=0.0)
        time.sleep(_DELIVERY_TIME)


def main() -> int:
    return run_in_terminal("teleop_can", _forward_keys)
