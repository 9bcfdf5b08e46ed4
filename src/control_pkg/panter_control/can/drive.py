"""One simulated motor drive: its CANopen state, its direction and its demand."""

from typing import Any

from canopen import SdoAbortedError
from canopen.nmt import NMT_COMMANDS
from canopen.sdo import constants as sdo

from panter_control.can.canopen_node import REQUEST_MASK, SimulatedNetwork, add_node
from panter_control.can.frames import FrameCounts, Signals, frame, maximum, value_names
from panter_description.sections import Can

_HEARTBEAT_TIME, _FORCE_PRE_OPERATIONAL, _LOGIN = 0x1017, 0x2800, 0x5000
_SIGNS = {"neutral": 0, "forward": 1, "reverse": -1}
# The vehicle's software sends this after each demand, except in the demand of 0 at start-up.
_SECOND_BYTE = 5


class Drive:
    """One motor drive. It has no timeout, so it holds its last direction and demand."""

    def __init__(
        self, number: int, network: SimulatedNetwork, keys: Can, counts: FrameCounts
    ) -> None:
        self.number = number
        self.direction = "neutral"
        self.demand = 0
        """From 0 to 253, as it is in the frame."""
        self.last_frame = ""
        """The last frame that was addressed to this drive, as candump writes it."""
        self._keys, self._counts = keys, counts
        self._directions = value_names(frame(f"Drive{number}Direction"), "Direction")
        self._max_demand = maximum(frame(f"Drive{number}Demand"), "Demand")
        self._is_logged_in = False
        self._node = add_node(network, number, counts)
        self._node.add_write_callback(self._on_write)
        self._node.add_read_callback(self._on_read)
        # The real bus is not known to have a boot-up message, so none is sent here.
        self._set_state("PRE-OPERATIONAL")

    @property
    def state(self) -> str:
        """The NMT state: "pre-operational", "operational" or "stopped"."""
        return str(self._node.nmt.state).lower()

    @property
    def fraction(self) -> float | None:
        """The demand, from -1 to 1. It is None while the drive is in neutral or not operational."""
        if self.state != "operational" or self.direction == "neutral":
            return None
        return _SIGNS[self.direction] * self.demand / self._max_demand

    def on_direction(self, signals: Signals, data: bytes) -> None:
        self._remember("Direction", data)
        if (direction := self._directions.get(signals["Direction"])) is None:
            self._counts.out_of_range += 1
        elif self.state != "stopped":
            self.direction = direction

    def on_demand(self, signals: Signals, data: bytes) -> None:
        self._remember("Demand", data)
        demand, second_byte = signals["Demand"], signals["SecondByte"]
        is_known = second_byte == _SECOND_BYTE or demand == second_byte == 0
        self._counts.out_of_range += not is_known or demand > self._max_demand
        if is_known and self.state != "stopped":
            self.demand = min(demand, self._max_demand)

    def on_sdo_request(self, signals: Signals, data: bytes) -> None:
        self._remember("SdoRequest", data)
        # The login is the real vehicle's password, so it is kept out of panels and reports. A
        # segment does not name its object, and so may hold the login too.
        if signals["Command"] & REQUEST_MASK == sdo.REQUEST_SEGMENT_DOWNLOAD:
            self.last_frame = self.last_frame[:6] + "*" * 14
        elif signals["Index"] == _LOGIN:
            self.last_frame = self.last_frame[:12] + "*" * 8
        if self.state != "stopped":
            self._node.sdo.on_request(self._node.sdo.rx_cobid, bytearray(data), 0.0)

    def on_nmt(self, command: int, data: bytes) -> None:
        """Carries out an NMT command that is addressed to this drive, or to all."""
        self.last_frame = f"000#{data.hex().upper()}"
        if command == NMT_COMMANDS["RESET"]:
            self.switch_off_and_on()
        if command in (NMT_COMMANDS["RESET"], NMT_COMMANDS["RESET COMMUNICATION"]):
            self._node.set_data(_HEARTBEAT_TIME, 0, bytes(2))
            # The library sends the boot-up message when it gets a reset command.
            self._node.nmt.send_command(command)
            self._set_state("PRE-OPERATIONAL")
        else:
            self._node.nmt.send_command(command)

    def switch_off_and_on(self) -> None:
        self.direction, self.demand, self._is_logged_in = "neutral", 0, False
        self._node.set_data(_HEARTBEAT_TIME, 0, bytes(2))
        self._set_state("PRE-OPERATIONAL")

    def _set_state(self, state: str) -> None:
        self._node.nmt.send_command(NMT_COMMANDS[state])

    def _remember(self, name: str, data: bytes) -> None:
        self.last_frame = f"{frame(f'Drive{self.number}{name}').frame_id:03X}#{data.hex().upper()}"

    def _on_write(self, index: int, data: bytes, **_: Any) -> None:
        if index == _LOGIN:
            self._is_logged_in = True
        elif index == _FORCE_PRE_OPERATIONAL:
            if data[0] > 1:
                raise SdoAbortedError(sdo.ABORT_INVALID_VALUE)
            if data[0] == 0 and self._keys.needs_login and not self._is_logged_in:
                raise SdoAbortedError(sdo.ABORT_APPLICATION_DEVICE_STATE)
            self._set_state("PRE-OPERATIONAL" if data[0] else "OPERATIONAL")

    def _on_read(self, index: int, **_: Any) -> int | None:
        return int(self.state != "operational") if index == _FORCE_PRE_OPERATIONAL else None
