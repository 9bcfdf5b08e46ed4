"""The text of the CAN panel: key help, the remote, each drive, and the counts of frames."""

from collections.abc import Sequence

from panter_control.can.drive import Drive
from panter_control.can.drives import Drives
from panter_control.can.keys import KeyboardRemote
from panter_control.can.remote import Remote

_SIDES = ("left", "right")
_WHEELS = ("front left", "front right", "rear left", "rear right")


def panel(
    bus: str, drives: Drives, keys: KeyboardRemote | None, status: Sequence[str] = ()
) -> list[str]:
    """Returns the lines. With no `keys`, the user's own program plays the remote."""
    counts = drives.counts
    lines = [f"Panter on the CAN bus {bus}{': parked until a start' * drives.is_parked}", ""]
    if keys is not None:
        lines += [
            "  g h     start, stop the drives      o       switch the remote off, on",
            "  a w d   forward: left to right      q e     spin on the spot: left, right",
            f"  z s c   backward: left to right     + -     throttle stick {keys.throttle:5.0%}",
            f"    x     centre both sticks          1 0     turn stick     {keys.turn:5.0%}",
            f"  space   stop and exit               l       speed limit    {keys.speed_limit:5.0%}",
            "",
            f"  Remote: {_remote_text(keys.remote)}",
            "",
        ]
    lines += [
        f"  {drive.number} {wheels_of(drive, drives):<12}{drive.state:<17}{drive.direction:<8}"
        f"{drive.demand:>4}   {drive.last_frame or 'no frame yet'}"
        for drive in drives.drives
    ]
    lines += [
        "",
        f"  Frames: {counts.received} received, {counts.short} short, {counts.unknown} unknown, "
        f"{counts.out_of_range} out of range,",
        f"          {counts.aborted} aborted, {counts.unsent} of ours not sent",
    ]
    return lines + [f"  {line}" for line in status]


def wheels_of(drive: Drive, drives: Drives) -> str:
    """Returns the side or the wheel that this drive turns."""
    return (_SIDES if len(drives.drives) == len(_SIDES) else _WHEELS)[drive.number - 1]


def _remote_text(remote: Remote | None) -> str:
    if remote is None:
        return "switched off, so it sends nothing"
    words = [f"throttle {remote.throttle + 0.0:+.0%}", f"turn {remote.turn + 0.0:+.0%}"]
    words.append("forward" if remote.forward else "reverse")
    switches = {"spin": remote.spin, "START": remote.start, "STOP": remote.stop}
    return ", ".join(words + [name for name, is_on in switches.items() if is_on])
