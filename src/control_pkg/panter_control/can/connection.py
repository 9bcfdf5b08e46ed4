"""Sends and receives frames, and refuses to share the bus with another drive or remote."""

import time
from collections import Counter
from collections.abc import Iterator

import can
from can.interfaces.virtual import VirtualBus

from panter_common.errors import InputError
from panter_control.can.frames import DRIVE_NODES, FrameCounts, frame

# The simulator listens for this long (s) before it asks for drives, and again afterwards.
_LISTENING_TIME = 0.6
# A bus that nothing reads fills up. The first frame is then dropped after the longer of these times
# (s), which a busy machine needs, and each later one after the shorter.
_SEND_TIMEOUT, _FULL_BUS_TIMEOUT = 0.5, 0.001
# A real bus needs two seconds for this many frames. With no limit, a flood would stop the time.
_MAX_FRAMES_PER_CALL = 20_000
# This SDO request reads the device type, which every CANopen node has. It changes nothing.
_READ_DEVICE_TYPE = {"Command": 0x40, "Index": 0x1000, "Subindex": 0, "Data": 0}
# In CANopen, a node's emergency message and its four PDOs have these identifiers plus its number.
_EMERGENCY_AND_PDOS = (0x080, 0x180, 0x280, 0x380, 0x480)


class BusError(InputError):
    """The bus has stopped working, or has another drive or remote on it."""


class Connection:
    """The simulator's end of a bus. Making one checks that the bus has no drive and no remote."""

    def __init__(self, bus: can.BusABC, counts: FrameCounts) -> None:
        self._bus, self._counts = bus, counts
        self._early_frames: list[can.Message] = []
        self._is_full = False
        # Some interfaces hand each sent frame back. These are the frames that are still to return.
        self._has_echo = False
        self._expected_echoes = Counter[tuple[int, bytes]]()
        self._remote = {
            frame(f"Remote{name}").frame_id: "a remote" for name in ("Sticks", "Switches")
        }
        self._drives = {
            frame(f"Drive{node}{name}").frame_id: f"drive {node}"
            for node in DRIVE_NODES
            for name in ("SdoResponse", "Heartbeat")
        }
        self._drives |= {
            first + n: f"drive {n}" for n in DRIVE_NODES for first in _EMERGENCY_AND_PDOS
        }
        # Only this process can reach a `virtual` bus, so nothing real can be on it.
        self._is_guarded = not isinstance(bus, VirtualBus)
        if self._is_guarded:
            self._check_is_unoccupied()

    def send(self, identifier: int, data: bytes) -> None:
        message = can.Message(arbitration_id=identifier, data=data, is_extended_id=False)
        try:
            self._bus.send(message, _FULL_BUS_TIMEOUT if self._is_full else _SEND_TIMEOUT)
        except can.CanError:
            self._is_full = True
            self._counts.unsent += 1
        else:
            self._is_full = False
            if self._has_echo:
                self._expected_echoes[identifier, bytes(data)] += 1

    def waiting_frames(self, *, plays_remote: bool) -> Iterator[can.Message]:
        """Yields the frames that have arrived.

        A real vehicle may be switched on at any time. So this raises BusError at another drive's
        frame and, if the simulator `plays_remote`, at another remote's.
        """
        early, self._early_frames = self._early_frames, []
        yield from early
        rivals = self._drives | self._remote if plays_remote else self._drives
        for _ in range(_MAX_FRAMES_PER_CALL):
            if (message := self._receive(0.0)) is None:
                return
            key = message.arbitration_id, bytes(message.data)
            if self._expected_echoes[key]:
                self._expected_echoes[key] -= 1
                continue
            if self._is_guarded:
                self._refuse_rival(message, rivals)
            yield message

    def _check_is_unoccupied(self) -> None:
        rivals = self._drives | self._remote
        self._listen(rivals, set())
        requests = [frame(f"Drive{node}SdoRequest") for node in DRIVE_NODES]
        probes = {(each.frame_id, each.encode(_READ_DEVICE_TYPE)) for each in requests}
        for probe in sorted(probes):
            self.send(*probe)
        self._listen(rivals, probes)

    def _listen(self, rivals: dict[int, str], probes: set[tuple[int, bytes]]) -> None:
        deadline = time.monotonic() + _LISTENING_TIME
        while (remaining := deadline - time.monotonic()) > 0:
            if (message := self._receive(remaining)) is None:
                continue
            self._refuse_rival(message, rivals)
            if (message.arbitration_id, bytes(message.data)) in probes:
                self._has_echo = True
            else:
                self._early_frames.append(message)

    def _receive(self, timeout: float) -> can.Message | None:
        try:
            return self._bus.recv(timeout)
        except (ValueError, IndexError):
            # A serial interface raises these for a line of text that is not a whole frame.
            self._counts.received += 1
            self._counts.unknown += 1
            return None
        except (can.CanError, OSError) as error:
            raise BusError(
                f"The CAN bus has stopped working: {error.__cause__ or error}. Check that its link "
                "is up, or that its port is open and carries only frames, and start again."
            ) from None

    @staticmethod
    def _refuse_rival(message: can.Message, rivals: dict[int, str]) -> None:
        if is_plain_frame(message) and (rival := rivals.get(message.arbitration_id)):
            raise BusError(
                f"The CAN bus has {rival} on it already, which sent the frame "
                f"0x{message.arbitration_id:03X}. It may be the real vehicle, or another "
                "simulation, so this one sends nothing more. Disconnect it, or use another channel."
            )


def is_plain_frame(message: can.Message) -> bool:
    """Returns whether it is a classic data frame with an 11-bit identifier, as Panter's are."""
    return not (
        message.is_extended_id or message.is_remote_frame or message.is_error_frame or message.is_fd
    )
