"""Builds the result of `panter can`: each drive's last state, and what the bus carried."""

from dataclasses import asdict

from panter.can.real_time import Session
from panter.reporting.result import Column, Plot, Result, Series, parameters_under
from panter.simulation.simulation import Simulation
from panter_control.can.drives import Drives
from panter_control.can.panel import wheels_of

_COLUMNS = (
    Column("drive", "Drive"),
    Column("wheels", "Wheels"),
    Column("state", "State"),
    Column("direction", "Direction"),
    Column("demand", "Demand, of 253"),
    Column("last_frame", "Last frame"),
)
_SUMMARY = (
    Column("time", "Time", "s", ".1f"),
    Column("distance", "Distance", "m", ".1f"),
    Column("energy", "Energy", "J"),
    Column("real_time_factor", "Real-time factor", "", ".2f"),
    Column("received", "Frames received", "", "d"),
    Column("short", "Short frames", "", "d"),
    Column("unknown", "Unknown frames", "", "d"),
    Column("out_of_range", "Frames out of range", "", "d"),
    Column("aborted", "SDO aborts", "", "d"),
    Column("unsent", "Frames not sent", "", "d"),
)
_NOTES = (
    "The table has each drive's state at the end of the run.",
    "How the real drives act on these frames has not been measured. The vehicle's CAN keys "
    "are assumptions.",
    "With a speed demand, each motor holds its own speed. Wheels that roll on different radii then "
    "work against each other, so the energy is higher than under other commands.",
)
# Below this real-time factor, the answer warns that the controller ran too fast for the vehicle.
_MIN_REAL_TIME_FACTOR = 0.95


def can_result(sim: Simulation, drives: Drives, session: Session) -> Result:
    state, counts = sim.state, drives.counts
    rows = [
        {
            "drive": drive.number,
            "wheels": wheels_of(drive, drives),
            "state": drive.state,
            "direction": drive.direction,
            "demand": drive.demand,
            "last_frame": drive.last_frame or None,
        }
        for drive in drives.drives
    ]
    factor = state.time / session.wall_time
    summary = {"time": state.time, "distance": state.distance, "energy": state.energy}
    summary |= {"real_time_factor": factor, **asdict(counts)}

    sentences = [f"The vehicle moved {state.distance:.1f} m in {state.time:.1f} s."]
    if not counts.received:
        sentences.append("No frame arrived: check that your software runs on the same bus.")
    elif drives.is_parked:
        sentences.append("No drive became operational, so the parking brake stayed on.")
    if problems := counts.short + counts.unknown + counts.out_of_range + counts.aborted:
        sentences.append(
            f"Of {counts.received} frames, {problems} were ignored, clamped or aborted."
        )
    if holding := [str(drive.number) for drive in drives.drives if drive.fraction]:
        sentences.append(f"These drives still held a demand at the end: {', '.join(holding)}.")
    if state.battery_empty:
        sentences.append("The battery is empty.")
    if state.time > 1 and factor < _MIN_REAL_TIME_FACTOR:
        sentences.append(
            f"The simulation ran at only {factor:.0%} of real time, so your software seemed "
            "quicker than it is."
        )
    if session.error:
        sentences.append(session.error)
    plots = [
        Plot(title, "Time (s)", f"{title} ({unit})", [Series(title, session.times, values)])
        for title, unit, values in (
            ("Speed", "m/s", session.speeds),
            ("Yaw rate", "rad/s", session.yaw_rates),
        )
    ]
    return Result(
        "CAN bus",
        " ".join(sentences),
        _COLUMNS,
        rows,
        _SUMMARY,
        summary,
        plots=plots,
        notes=_NOTES,
        parameters=parameters_under(sim.vehicle, sim.surface, "can", "motors", "steering"),
        failed=session.error is not None,
    )
