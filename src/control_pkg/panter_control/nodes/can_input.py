"""Takes the drive node's commands from the motor drives on a CAN bus, and serves teleop_can."""

import contextlib
import math
import time

from std_msgs.msg import String

from panter_common.topics import CAN_KEYS, CAN_PANEL
from panter_control.can.drives import Drives
from panter_control.can.interfaces import BusSettings, check_settings, open_bus
from panter_control.can.keys import KeyboardRemote
from panter_control.can.panel import panel
from panter_control.control.commands import MotorSpeeds, Torque
from panter_control.nodes.process import NodeProcess
from panter_description.vehicle import Vehicle

_PANEL_PERIOD = 0.2  # s of wall time
# The remote falls silent when teleop_can has sent nothing for this long (s of wall time).
_TELEOP_TIMEOUT = 2.0


class CanInput:
    def __init__(
        self, process: NodeProcess, vehicle: Vehicle, interface: str, stack: contextlib.ExitStack
    ) -> None:
        """Opens the bus, which `stack` closes."""
        self._settings = settings = BusSettings(
            interface,
            process.parameter("can_channel", "can0"),
            process.parameter("can_allow_hardware", False),
        )
        check_settings(settings, "can_allow_hardware:=true")
        bus = stack.enter_context(open_bus(settings))
        self.drives = Drives(bus, vehicle, allow_hardware=settings.allow_hardware)
        self._keys: KeyboardRemote | None = None
        self._last_heard = -math.inf
        self._panel = process.node.create_publisher(String, CAN_PANEL, 1)
        process.node.create_subscription(String, CAN_KEYS, self._on_keys, 100)
        process.node.create_timer(_PANEL_PERIOD, self._on_timer)

    def advance(self, seconds: float) -> Torque | MotorSpeeds:
        """Handles the waiting frames, after so much simulated time. Returns what the drives do."""
        if self._keys is not None:
            self._keys.advance(seconds)
            if self._keys.finished:
                self._keys = None
        is_heard = time.monotonic() < self._last_heard + _TELEOP_TIMEOUT
        self.drives.remote = self._keys.remote if self._keys and is_heard else None
        return self.drives.advance(seconds)

    def _on_keys(self, message: String) -> None:
        self._last_heard = time.monotonic()
        self._keys = self._keys or KeyboardRemote()
        self._keys.press(message.data)

    def _on_timer(self) -> None:
        # The drives answer in a paused world too.
        self.advance(0.0)
        self._panel.publish(
            String(data="\n".join(panel(str(self._settings), self.drives, self._keys)))
        )
