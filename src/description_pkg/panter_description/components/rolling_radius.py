"""Computes the effective rolling radius of a tyre."""


def effective_rolling_radius(unloaded_radius: float, deflection: float) -> float:
    """Returns the distance that a free wheel rolls per radian (m).

    A tyre's belt hardly shortens as it flattens, so only a third of the deflection is lost.
    """
    return unloaded_radius - deflection / 3


def rated_radius(radius: float, nominal_load: float, stiffness: float) -> float:
    """Returns the effective rolling radius at the tyre's nominal load, which no payload changes."""
    return effective_rolling_radius(radius, min(nominal_load / stiffness, radius / 2))
