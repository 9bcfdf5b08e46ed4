"""A tyre on its own, through the same Magic Formula that the simulation runs."""

import math
import os

import panter_dynamics

from panter_common.errors import InputError
from panter_description.components.tir import TyreFile, read_tir
from panter_description.mechanics.tyre import formula_values, tyre_of
from panter_description.vehicle import Vehicle


class Tyre:
    def __init__(self, file: TyreFile) -> None:
        self._formula = panter_dynamics.MagicFormula(formula_values(file))

    def forces(
        self, load: float, slip_ratio: float, slip_angle: float, camber: float = 0
    ) -> tuple[float, float]:
        """Steady fx and fy (N) on the ground it was measured on, in the file's sign convention."""
        given = {"load": load, "slip_ratio": slip_ratio, "slip_angle": slip_angle, "camber": camber}
        for name, value in given.items():
            if not math.isfinite(value):
                raise InputError(f"{name} is {value}. Give a finite number.")
        fx, fy = self._formula.forces(load, slip_ratio, math.tan(slip_angle), math.sin(camber))
        return float(fx), float(fy)

    def slip_stiffness(self, load: float) -> float:
        """In N. It is the same on every surface."""
        return float(self._formula.stiffness(load)[0])

    def cornering_stiffness(self, load: float) -> float:
        """In N/rad. It is the same on every surface."""
        return float(self._formula.stiffness(load)[1])


def load_tyre(path: str | os.PathLike[str]) -> Tyre:
    """Read a PAC2002, MF 5.2 or MF 6.1 tyre property file."""
    return Tyre(read_tir(path))


def fitted_tyre(vehicle: Vehicle) -> Tyre:
    return Tyre(tyre_of(vehicle))


def own_friction(vehicle: Vehicle) -> tuple[float, float]:
    """Along and across, at the nominal load, on the ground that the tyre was measured on."""
    file = tyre_of(vehicle).coefficients
    excess = vehicle.tyres.nominal_load / (file["FNOMIN"] * file.get("LFZO", 1)) - 1
    along, across = (
        abs(file[f"PD{axis}1"] + file.get(f"PD{axis}2", 0) * excess) * file.get(f"LMU{axis}", 1)
        for axis in "XY"
    )
    return along, across
