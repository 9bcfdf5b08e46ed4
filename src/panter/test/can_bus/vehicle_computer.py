"""The vehicle's computer, for tests. Its frames are written here, and not taken from the DBC."""

import os
import pty
import re
import select
import tty

import can

NEUTRAL, FORWARD, REVERSE = 0x00, 0x07, 0x0B


class Computer:
    """Sends frames in cansend's notation, such as "201#07", on a python-can bus."""

    def __init__(self, bus, nodes=(1, 2)):
        self.bus, self.nodes = bus, nodes

    def send(self, *frames):
        for text in frames:
            identifier, data = text.split("#")
            fields = {"arbitration_id": int(identifier, 16), "data": bytes.fromhex(data)}
            self.bus.send(can.Message(**fields, is_extended_id=len(identifier) > 3))

    def received(self):
        """Returns the frames that have arrived since the last call."""
        messages = iter(lambda: self.bus.recv(0), None)
        return [f"{m.arbitration_id:03X}#{m.data.hex().upper()}" for m in messages]

    def start(self):
        for frame in ("20{}#00", "60{}#2B00500234120000", "30{}#0000", "60{}#2F00280000000000"):
            self.send(*(frame.format(node) for node in self.nodes))

    def stop(self):
        for frame in ("20{}#00", "60{}#2F00280001000000"):
            self.send(*(frame.format(node) for node in self.nodes))

    def drive(self, *demands):
        """Sends each drive its demand. A negative one is in reverse, and None is neutral."""
        for node, demand in zip(self.nodes, demands, strict=True):
            direction = NEUTRAL if demand is None else FORWARD if demand >= 0 else REVERSE
            self.send(f"20{node}#{direction:02X}", f"30{node}#{abs(demand or 0):02X}05")


class SerialComputer(Computer):
    """The same, on a pseudo-terminal that speaks slcan. `port` is the simulator's end."""

    def __init__(self):
        super().__init__(None)
        self._ours, self._theirs = pty.openpty()
        tty.setraw(self._theirs)
        self.port, self._text = os.ttyname(self._theirs), ""

    def write(self, text):
        os.write(self._ours, text.encode())

    def send(self, *frames):
        for identifier, data in (frame.split("#") for frame in frames):
            self.write(f"t{identifier}{len(data) // 2}{data}\r")

    def received(self):
        while select.select([self._ours], [], [], 0)[0]:
            self._text += os.read(self._ours, 65536).decode()
        whole, _, self._text = self._text.rpartition("\r")
        return [f"{each[0]}#{each[1]}" for each in re.findall(r"t(\w{3})\d(\w*)", whole)]

    def close(self):
        os.close(self._ours)
        os.close(self._theirs)
