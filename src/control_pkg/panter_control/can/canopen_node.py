"""Adapts the canopen library to a simulated drive: no threads, and simulated time."""

from pathlib import Path
from typing import Any

import canopen
from canopen.objectdictionary import ODVariable
from canopen.sdo import constants as sdo
from canopen.sdo.server import SdoServer

from panter_control.can.connection import Connection
from panter_control.can.frames import FrameCounts

EDS_FILE = Path(__file__).with_name("drive.eds")

# The first byte of an SDO request has the kind of request in these bits.
REQUEST_MASK = 0xE0
_SEGMENTS = (sdo.REQUEST_SEGMENT_UPLOAD, sdo.REQUEST_SEGMENT_DOWNLOAD)
_ROUNDING_ERROR = 1e-9  # s


class PeriodicFrame:
    """A frame that is sent each `period` (s). The library calls `update` and `stop`."""

    def __init__(self, identifier: int, data: bytes, period: float) -> None:
        self.identifier, self.data, self.period = identifier, bytes(data), period
        self.age, self.is_stopped = 0.0, False

    def update(self, data: bytes) -> None:
        self.data = bytes(data)

    def stop(self) -> None:
        self.is_stopped = True


class SimulatedNetwork(canopen.Network):
    """A CANopen network whose heartbeats follow simulated time."""

    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self._connection = connection
        self._periodic: list[PeriodicFrame] = []

    def send_message(self, can_id: int, data: bytes, remote: bool = False) -> None:
        self._connection.send(can_id, bytes(data))

    def send_periodic(self, can_id: int, data: bytes, period: float, remote: bool = False) -> Any:
        self._periodic.append(PeriodicFrame(can_id, data, period))
        return self._periodic[-1]

    def advance(self, seconds: float) -> None:
        """Sends each periodic frame that has become due, at most once."""
        self._periodic = [each for each in self._periodic if not each.is_stopped]
        for each in self._periodic:
            each.age += seconds
            if each.age + _ROUNDING_ERROR >= each.period:
                each.age = min(each.age - each.period, each.period)
                self.send_message(each.identifier, each.data)


class _CheckedSdoServer(SdoServer):
    """The library's server, with CiA 301's answers to the bad requests that it does not expect."""

    def __init__(self, node: canopen.LocalNode, counts: FrameCounts) -> None:
        super().__init__(node.sdo.rx_cobid, node.sdo.tx_cobid, node)  # type: ignore[no-untyped-call]
        self._counts = counts
        self._index, self._subindex = 0, 0

    def on_request(self, can_id: int, data: bytearray, timestamp: float) -> None:
        request = data[0] & REQUEST_MASK
        is_segment, variable = request in _SEGMENTS, None
        _, index, subindex = sdo.SDO_STRUCT.unpack_from(data)
        if not is_segment:
            # This request ends any transfer in segments, and names the object for an abort.
            self._buffer = None
            self._index, self._subindex = index, subindex
            variable = self.od.get_variable(index, subindex)
        if request == sdo.REQUEST_BLOCK_DOWNLOAD or (is_segment and self._buffer is None):
            self.abort(sdo.ABORT_INVALID_COMMAND_SPECIFIER)
        elif variable and variable.subindex != subindex and request != sdo.REQUEST_ABORTED:
            self.abort(sdo.ABORT_NO_SUBINDEX)
        elif request == sdo.REQUEST_DOWNLOAD and index not in self.od:
            self.abort(sdo.ABORT_NOT_IN_OD)
        else:
            if variable and data[0] == sdo.REQUEST_DOWNLOAD | sdo.EXPEDITED:
                data = _with_size(data, variable)
            super().on_request(can_id, data, timestamp)  # type: ignore[no-untyped-call]
            if is_segment and data[0] & sdo.NO_MORE_DATA:
                self._buffer = None

    def abort(self, abort_code: int = sdo.ABORT_GENERAL_ERROR) -> None:
        self._counts.aborted += 1
        self._buffer = None
        super().abort(abort_code)  # type: ignore[no-untyped-call]


def _with_size(request: bytearray, variable: ODVariable) -> bytearray:
    """Returns a write that states no size as one that states the variable's own."""
    unused_bytes = 4 - len(variable) // 8
    return bytearray([request[0] | sdo.SIZE_SPECIFIED | unused_bytes << 2, *request[1:]])


def add_node(network: SimulatedNetwork, number: int, counts: FrameCounts) -> canopen.LocalNode:
    node = canopen.LocalNode(number, str(EDS_FILE))
    node.sdo = _CheckedSdoServer(node, counts)
    network[number] = node
    return node
