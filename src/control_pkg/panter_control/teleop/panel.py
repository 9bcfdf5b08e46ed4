"""The text of the driving panel: key help, present settings, and a table of the wheels."""

from collections.abc import Mapping, Sequence

from panter_common.names import WHEELS
from panter_control.teleop.keys import STOP, TeleopState

_MOTION_LABELS = {
    None: "waiting for a key",
    STOP: "stopped",
    "w": "forward",
    "a": "forward, left",
    "d": "forward, right",
    "s": "backward",
    "z": "backward, wheels left",
    "c": "backward, wheels right",
}
_LABEL_WIDTH, _COLUMN_WIDTH = 20, 13


def panel(
    keys: TeleopState, wheels: Mapping[str, Sequence[float | None]], status: Sequence[str] = ()
) -> list[str]:
    """Returns the lines. `wheels` maps a row's label to four values, None where unknown."""
    if keys.mode == "velocity":
        setpoint = f"speed     {keys.setpoint:6.2f} m/s"
    else:
        setpoint = f"torque    {keys.setpoint:6.0f} Nm per wheel"
    lines = [
        f"Panter, {keys.mode} mode: {_MOTION_LABELS[keys.motion]}",
        "",
        "  a w d   forward: left, straight, right",
        "  z s c   backward: wheels left, straight, wheels right",
        "    x     stop",
        f"  + -     {setpoint}",
        f"  1 0     steering  {keys.steering:6.4f} rad",
        "  space   stop and exit",
        "",
        " " * _LABEL_WIDTH
        + "".join(name.replace("_", " ").rjust(_COLUMN_WIDTH) for name in WHEELS),
    ]
    for label, values in wheels.items():
        # Adding zero turns -0.0 into 0.0.
        cells = ("-" if value is None else f"{round(value, 1) + 0.0:.1f}" for value in values)
        lines.append(
            f"  {label}".ljust(_LABEL_WIDTH) + "".join(cell.rjust(_COLUMN_WIDTH) for cell in cells)
        )
    if status:
        lines += ["", *(f"  {line}" for line in status)]
    return lines
