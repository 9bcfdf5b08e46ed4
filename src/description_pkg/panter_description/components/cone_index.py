"""Finds a soil's Bekker and Janosi values from its kind and its cone index.

The cone index is the pressure that pushes a standard cone into the top 0.15 m of the soil.
`benchmarks/measured_tyres.py` fits the constants of sand and clay to measured tyres.
"""

import math
from dataclasses import astuple, dataclass

# This is the middle of the layer that a cone penetrometer measures (m).
_CONE_DEPTH = 0.075
# A denser soil has more friction. With this exponent, the friction angle of sand goes from 30° to
# 43° between 70 and 2000 kPa, which is the usual range from loose to dense sand.
_REFERENCE_CONE_INDEX, _FRICTION_EXPONENT = 300e3, 0.15


@dataclass(frozen=True)
class SoilKind:
    """The constants of one kind of soil."""

    n: float
    """Bekker's sinkage exponent. It is not fitted."""
    pressure_ratio: float
    """The pressure under a tyre at `_CONE_DEPTH`, divided by the cone index."""
    cohesion_ratio: float
    """The cohesion divided by the cone index."""
    friction_angle: float
    """The angle of internal friction (rad), at `_REFERENCE_CONE_INDEX`."""
    shear_modulus: float
    """Janosi and Hanamoto's K (m)."""

    def values(self, cone_index: float, n: float | None = None) -> dict[str, float]:
        """Returns the six values of a soil of this kind with this cone index (Pa).

        A measured `n` changes kphi too, so that the pressure at the cone's depth stays the same.
        """
        n = n or self.n
        friction_factor = (cone_index / _REFERENCE_CONE_INDEX) ** _FRICTION_EXPONENT
        return {
            "n": n,
            "kc": 0.0,
            "kphi": self.pressure_ratio * cone_index / _CONE_DEPTH**n,
            "cohesion": self.cohesion_ratio * cone_index,
            "friction_angle": math.atan(friction_factor * math.tan(self.friction_angle)),
            "shear_modulus": self.shear_modulus,
        }


def loam_between(sand: SoilKind, clay: SoilKind) -> SoilKind:
    """Returns the constants of loam. No tyre on loam was fitted, so they are assumed."""
    _, *means = ((2 * a + b) / 3 for a, b in zip(astuple(sand), astuple(clay), strict=True))
    return SoilKind(0.7, *means)


_SAND = SoilKind(
    n=1.1, pressure_ratio=1.73, cohesion_ratio=0.026, friction_angle=0.619, shear_modulus=0.00592
)
_CLAY = SoilKind(
    n=0.3, pressure_ratio=0.61, cohesion_ratio=0.117, friction_angle=0.0616, shear_modulus=0.00601
)
SOIL_KINDS = {"sand": _SAND, "loam": loam_between(_SAND, _CLAY), "clay": _CLAY}


def equivalent_cone_index(n: float, modulus: float) -> float:
    """Returns a rough cone index (Pa) for a soil whose pressure at a depth z is modulus × zⁿ."""
    return float(modulus * _CONE_DEPTH**n / SOIL_KINDS["loam"].pressure_ratio)
