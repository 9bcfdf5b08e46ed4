"""Opens a python-can interface, and refuses one that could reach a real vehicle."""

import contextlib
import json
import os
import shlex
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import can
from can.interfaces.slcan import slcanBus
from can.interfaces.socketcan import SocketcanBus
from can.interfaces.virtual import VirtualBus

from panter_common.errors import InputError, unknown_choice


@dataclass(frozen=True)
class BusSettings:
    """A bus, by python-can's names. `allow_hardware` is the user's word that a real one is safe."""

    interface: str
    channel: str
    allow_hardware: bool = False

    def __str__(self) -> str:
        return f"{self.interface} {self.channel}"


def check_settings(settings: BusSettings, flag: str) -> None:
    """Refuses a missing or a real bus, without opening it. `flag` allows a real one."""
    interface, channel = settings.interface, settings.channel
    if interface not in can.VALID_INTERFACES:
        raise InputError(unknown_choice("CAN interface", interface, sorted(can.VALID_INTERFACES)))
    if not channel:
        raise InputError("The CAN channel is empty. Give one, such as can0.")
    if interface == "socketcan":
        _check_link_is_up(channel)
    if interface == "slcan" and "://" not in channel and not Path(_port(channel)).exists():
        raise InputError(
            f'slcan needs a serial port as its channel, and "{_port(channel)}" does not exist. For '
            "two virtual ports that are joined, run: socat PTY,link=simulator PTY,link=computer"
        )
    if not (settings.allow_hardware or _is_virtual(interface, channel)):
        raise _hardware_error(str(settings), flag)


def check_is_virtual(bus: can.BusABC) -> None:
    """Refuses an open bus, unless it is of a kind that is known to have no hardware."""
    if isinstance(bus, SocketcanBus):
        is_virtual = _is_virtual("socketcan", bus.channel)
    elif isinstance(bus, slcanBus):
        is_virtual = _is_virtual("slcan", bus.serialPortOrig.port)
    else:
        is_virtual = isinstance(bus, VirtualBus)
    if not is_virtual:
        raise _hardware_error(f"({bus.channel_info})", "allow_hardware=True")


@contextlib.contextmanager
def open_bus(settings: BusSettings) -> Iterator[can.BusABC]:
    try:
        bus = can.Bus(interface=settings.interface, channel=settings.channel)
    except (can.CanError, OSError, ImportError, ValueError, TypeError) as error:
        raise InputError(
            f"Cannot open the CAN bus {settings}: {error.__cause__ or error}. Check its interface "
            "and its channel."
        ) from None
    try:
        yield bus
    finally:
        # A serial bus writes as it closes, which fails if its other end has gone.
        with contextlib.suppress(can.CanError):
            bus.shutdown()


def _is_virtual(interface: str, channel: str) -> bool:
    if interface == "socketcan":
        # The name proves nothing: the vehicle's software needs its virtual bus to be called can0.
        link = _link(channel)
        return link is not None and link.kind == "vcan"
    if interface == "slcan":
        # Linux keeps its pseudo-terminals in this folder.
        return "://" not in channel and os.path.realpath(_port(channel)).startswith("/dev/pts/")
    return interface == "virtual"


def _port(channel: str) -> str:
    """Returns the path in a serial channel, which may end with a baud rate, as in "@115200"."""
    return channel.partition("@")[0]


def _hardware_error(bus: str, flag: str) -> InputError:
    return InputError(
        f"The CAN bus {bus} may lead to real hardware, where a simulated run could drive a real "
        "vehicle. Use a vcan link, or slcan on a pseudo-terminal. If you are sure that no vehicle "
        f"is connected to it, give {flag}."
    )


@dataclass(frozen=True)
class _Link:
    """A network link of Linux. `kind` is "vcan" for a virtual CAN bus."""

    kind: str
    is_up: bool


def _link(name: str) -> _Link | None:
    """Returns the network link with this name, or None if there is none."""
    command = ["ip", "-details", "-json", "link", "show"]
    try:
        links = json.loads(subprocess.check_output(command))
    except (OSError, subprocess.CalledProcessError) as error:
        raise InputError(
            f"Cannot tell whether {name} is a virtual CAN bus: {error}. "
            "Run: sudo apt install iproute2"
        ) from None
    for link in links:
        if link.get("ifname") == name:
            return _Link(link.get("linkinfo", {}).get("info_kind", ""), "UP" in link["flags"])
    return None


def _check_link_is_up(name: str) -> None:
    link, quoted = _link(name), shlex.quote(name)
    if link is None:
        raise InputError(
            f"There is no CAN interface {quoted}. To create a virtual one, run:\n"
            "  sudo modprobe vcan\n"
            f"  sudo ip link add dev {quoted} type vcan\n"
            f"  sudo ip link set up {quoted}"
        )
    # A real link gets the refusal of hardware, and no advice that would switch it on.
    if link.kind == "vcan" and not link.is_up:
        raise InputError(f"The CAN interface {quoted} is down. Run: sudo ip link set up {quoted}")
