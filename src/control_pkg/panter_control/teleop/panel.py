"""The text of the driving panel: key help, present settings, and a table of the wheels."""

from collections.abc import Mapping, Sequence

from panter_common.names import WHEELS
from panter_control.teleop.keys import STOP, Keys

_DOING = {
    None: "waiting for a key",
    STOP: "stopped",
    "w": "forward",
    "a": "forward, left",
    "d": "forward, right",
    "s": "backward",
    "z": "backward, wheels left",
    "c": "backward, wheels right",
}
_LABEL, _COLUMN = 20, 13


def panel(
    keys: Keys, wheels: Mapping[str, Sequence[float | None]], status: Sequence[str] = ()
) -> list[str]:
    """The panel's lines. `wheels` maps a row's label to four values, None where unknown."""
    if keys.mode == "velocity":
        level = f"speed     {keys.level:6.2f} m/s"
    else:
        level = f"torque    {keys.level:6.0f} Nm per wheel"
    lines = [
        f"Panter, {keys.mode} mode: {_DOING[keys.motion]}",
        "",
        "  a w d   forward: left, straight, right",
        "  z s c   backward: wheels left, straight, wheels right",
        "    x     stop",
        f"  + -     {level}",
        f"  1 0     steering  {keys.steering:6.4f} rad",
        "  space   stop and exit",
        "",
        " " * _LABEL + "".join(name.replace("_", " ").rjust(_COLUMN) for name in WHEELS),
    ]
    for label, values in wheels.items():
        cells = ("-" if value is None else f"{round(value, 1) + 0.0:.1f}" for value in values)
        lines.append(f"  {label}".ljust(_LABEL) + "".join(cell.rjust(_COLUMN) for cell in cells))
    if status:
        lines += ["", *(f"  {line}" for line in status)]
    return lines
