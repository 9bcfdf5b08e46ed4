"""Chooses the vehicle on which `compare`, `fit` and `replay` run a log."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from panter.calibration.recorded import CHARGE_KEY, check_recorded_weight, recorded_vehicle
from panter.cli import options
from panter.logs import Log
from panter.reporting.result import Result
from panter_common.errors import InputError, warn
from panter_description.vehicle import Vehicle
from panter_description.vehicle_file.reader import with_overrides

_MAX_KEYS_NAMED = 5


@dataclass(frozen=True)
class LogVehicle:
    """The chosen vehicle, and where it came from."""

    vehicle: Vehicle
    origin: str
    """Where it came from: "recording", "file" or "stock"."""
    sentence: str
    """A sentence for the answer, which says which vehicle was used."""

    def named_in(self, result: Result) -> Result:
        """Returns the result with this vehicle named in its answer and its summary."""
        summary = {**result.summary, "vehicle_from": self.origin}
        return replace(result, answer=f"{result.answer} {self.sentence}", summary=summary)


def log_vehicle(arguments: options.Arguments, logs: Sequence[Log]) -> LogVehicle:
    """Returns --vehicle, or else the recorded vehicle, or else the stock one. --set changes it."""
    changes = options.chosen_changes(arguments)
    changed = f", with {_list_keys(list(changes))} from --set" if changes else ""
    recordings = [log for log in logs if log.setup.vehicle is not None]
    if arguments["vehicle"] is not None:
        instead = ", in place of the recorded one" if recordings else ""
        sentence = f"The vehicle is {arguments['vehicle']}{changed}{instead}."
        return LogVehicle(options.chosen_vehicle(arguments), "file", sentence)

    if recordings:
        first, *others = (
            with_overrides(vehicle, changes) if changes else vehicle
            for vehicle in filter(None, map(recorded_vehicle, recordings))
        )
        for log, other in zip(recordings[1:], others, strict=True):
            if keys := _differing_keys(first, other):
                raise InputError(
                    f"{recordings[0].path} and {log.path} were recorded with vehicles that differ "
                    f"in {_list_keys(keys)}, and a fit finds one vehicle. Fit them separately, or "
                    "give one vehicle for both with --set or --vehicle."
                )
        sentence = f"The vehicle is the one recorded in {recordings[0].path.name}{changed}."
        chosen = LogVehicle(first, "recording", sentence)
    else:
        sentence = f"The vehicle is the stock Panter{changed}."
        chosen = LogVehicle(options.chosen_vehicle(arguments), "stock", sentence)

    for log in logs:
        if log.setup.is_recording and log.setup.vehicle is None:
            missing = f"{log.path.name} does not hold its vehicle"
            if not changes:
                warn(
                    f"{missing}: it is from before release 1.2, or those cells were removed. "
                    "Give the --vehicle and --set of that run."
                )
            chosen = replace(chosen, sentence=f"{missing}. {chosen.sentence}")
    return chosen


def check_stock_vehicle(
    arguments: options.Arguments, logs: Sequence[Log], vehicle: Vehicle, fitted_keys: str = ""
) -> None:
    """Refuses to simulate the stock vehicle for a recording that shows another weight.

    A vehicle or a mass that the user gives or fits is their choice, and is not checked. Nor is a
    part that begins at --from, where the vehicle may be bouncing.
    """
    keys = [*options.chosen_changes(arguments), fitted_keys]
    if arguments["vehicle"] or arguments["from"] or any("mass" in key.lower() for key in keys):
        return
    for log in logs:
        if log.setup.is_recording and log.setup.vehicle is None:
            check_recorded_weight(log, vehicle)


def _differing_keys(first: Vehicle, second: Vehicle) -> list[str]:
    """Returns the keys that differ. Each log has its own charge, and files count by content."""
    values = [
        {
            **{key: each.value for key, each in vehicle.parameters.items()},
            CHARGE_KEY: None,
            "tyres.file": vehicle.tyre_file,
            "motors.efficiency_map": vehicle.efficiency_map,
        }
        for vehicle in (first, second)
    ]
    return [key for key in values[0] | values[1] if values[0].get(key) != values[1].get(key)]


def _list_keys(keys: Sequence[str]) -> str:
    return ", ".join(keys) if len(keys) <= _MAX_KEYS_NAMED else f"{len(keys)} keys"
