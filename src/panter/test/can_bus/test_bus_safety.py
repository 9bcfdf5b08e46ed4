"""The simulator must never drive a real vehicle. No test here opens anything but its own ports."""

import json
import os
import time

import can
import pytest

from panter import InputError
from panter.can import Drives, Remote
from panter_control.can import connection
from panter_control.can.interfaces import BusSettings, check_settings

# These have the fields of `ip -details -json link show` that the simulator reads.
LINKS = [
    {"ifname": "lo", "flags": ["LOOPBACK", "UP"], "link_type": "loopback"},
    {"ifname": "can0", "flags": ["NOARP", "UP"], "linkinfo": {"info_kind": "vcan"}},
    {"ifname": "can1", "flags": ["NOARP"], "linkinfo": {"info_kind": "vcan"}},
    {"ifname": "vcan0", "flags": ["NOARP", "UP", "ECHO"], "linkinfo": {"info_kind": "can"}},
    {"ifname": "slcan0", "flags": ["NOARP", "UP"], "link_type": "can"},
    {"ifname": "tunnel", "flags": ["NOARP", "UP"], "linkinfo": {"info_kind": "vxcan"}},
]


@pytest.fixture
def links(tmp_path, monkeypatch):
    """Puts first on the PATH an `ip` that lists LINKS, as a test cannot make CAN links."""
    (tmp_path / "ip").write_text(f"#!/bin/sh\necho '{json.dumps(LINKS)}'\n")
    (tmp_path / "ip").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)


@pytest.fixture
def serial_bus(serial_computer, monkeypatch):
    monkeypatch.setattr(connection, "_LISTENING_TIME", 0.2)
    with can.Bus(serial_computer.port, "slcan", sleep_after_open=0) as bus:
        yield bus


def advance_until(drives, condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        drives.advance(0.05)


@pytest.mark.parametrize(
    ("interface", "channel"),
    [
        *(("socketcan", name) for name in ("vcan0", "slcan0", "tunnel", "lo")),
        ("slcan", "/dev/null"),
        ("slcan", "socket://127.0.0.1:9"),
        ("pcan", "PCAN_USBBUS1"),
        ("udp_multicast", "any"),
    ],
)
def test_a_bus_that_may_be_real_needs_the_flag(links, interface, channel):
    with pytest.raises(InputError, match=r"real hardware.*give --allow-hardware"):
        check_settings(BusSettings(interface, channel), "--allow-hardware")
    check_settings(BusSettings(interface, channel, allow_hardware=True), "--allow-hardware")


def test_a_vcan_link_is_accepted_by_its_kind_and_must_be_up(links):
    check_settings(BusSettings("socketcan", "can0"), "")
    with pytest.raises(InputError, match=r"is down\. Run: sudo ip link set up can1"):
        check_settings(BusSettings("socketcan", "can1"), "")


def test_a_missing_link_gets_the_commands_that_create_it(links, panter_cli):
    done = panter_cli("can", "--channel", "can7")
    assert done.status == 2
    assert "sudo ip link add dev can7 type vcan\n  sudo ip link set up can7" in done.stderr


def test_with_no_way_to_tell_the_kind_of_link_it_is_refused(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match="Cannot tell whether can0 is a virtual"):
        check_settings(BusSettings("socketcan", "can0"), "")


def test_drives_refuses_a_bus_of_an_unknown_kind_before_it_sends_anything(monkeypatch):
    class Adapter(can.BusABC):
        def __init__(self, channel):
            super().__init__(channel)

        def send(self, message, timeout=None):
            sent.append(message.arbitration_id)

        def _recv_internal(self, timeout):
            return None, False

    sent = []
    monkeypatch.setattr(connection, "_LISTENING_TIME", 0.01)
    with Adapter("usb0") as bus:
        with pytest.raises(InputError, match="allow_hardware=True"):
            Drives(bus)
        assert sent == []
        Drives(bus, allow_hardware=True)
    assert sent == [0x601, 0x602, 0x603, 0x604]


@pytest.mark.parametrize(
    ("frame", "device"),
    [("186#007F007F", "a remote"), ("702#05", "drive 2"), ("181#0000", "drive 1")],
)
def test_a_bus_with_a_device_that_speaks_is_refused_and_gets_no_frame(
    serial_computer, serial_bus, frame, device
):
    serial_computer.send(frame)
    with pytest.raises(InputError, match=f"has {device} on it already"):
        Drives(serial_bus, allow_hardware=True)
    assert serial_computer.received() == []


@pytest.fixture
def answer_with(serial_computer, monkeypatch):
    """Returns a function that makes the other end answer each frame, before the sender goes on."""

    def answer_with(bus, answer):
        send = bus.send

        def send_and_answer(message, timeout=None):
            send(message, timeout)
            serial_computer.send(*answer(f"{message.arbitration_id:03X}#{message.data.hex()}"))

        monkeypatch.setattr(bus, "send", send_and_answer)

    return answer_with


def test_a_silent_drive_is_found_by_a_read_that_changes_nothing(serial_bus, answer_with):
    answer_with(serial_bus, lambda f: ["582#4300100000000000"] * (f == "602#4000100000000000"))
    with pytest.raises(InputError, match="has drive 2 on it already"):
        Drives(serial_bus)


@pytest.mark.parametrize(
    "frame", ["701#00", "182#00", "581#6000280000000000", "286#2000000000C00000"]
)
def test_a_device_that_is_switched_on_later_ends_the_run(serial_computer, serial_bus, frame):
    drives = Drives(serial_bus)
    drives.remote = Remote(throttle=0.5)
    serial_computer.send(frame)
    with pytest.raises(InputError, match="on it already"):
        advance_until(drives, lambda: False)


def test_its_own_frames_are_not_taken_for_another_device(serial_computer, serial_bus, answer_with):
    answer_with(serial_bus, lambda frame: [frame])
    drives = Drives(serial_bus)
    drives.remote = Remote()
    serial_computer.start()
    advance_until(drives, lambda: drives.drives[1].state == "operational")
    serial_computer.send("123#")
    advance_until(drives, lambda: drives.counts.unknown)
    assert drives.counts.received == 9


def test_a_start_that_comes_while_it_listens_is_not_lost(serial_computer, serial_bus):
    serial_computer.start()
    drives = Drives(serial_bus)
    advance_until(drives, lambda: not drives.is_parked)
    assert drives.counts.aborted == 0


def test_a_damaged_line_and_a_port_that_nobody_reads_are_counted(serial_computer, serial_bus):
    drives = Drives(serial_bus)
    drives.remote = Remote()
    serial_computer.write("t2\rt201xyz\r")
    advance_until(drives, lambda: drives.counts.unknown == 2 and drives.counts.unsent)
    assert len(serial_computer.received()) > 100
    # When the port is read again, the frames flow again.
    drives.remote = Remote(spin=True)
    advance_until(drives, lambda: "286#2100000000C00000" in serial_computer.received())
