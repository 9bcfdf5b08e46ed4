"""The sentences and the table that say where a mission's risk lies, and how much is the map's."""

from collections import Counter
from collections.abc import Sequence

from panter.missions.route_risk import Stretch
from panter.reporting.result import Column, Table
from panter.terrain.go_no_go import RELIABILITY_NOTE, describe_cells
from panter_control.routes.route import Route
from panter_planning.hidden_relief.estimate import COARSEST_CELL, HiddenRelief
from panter_worlds.world import World

COARSE_MAP_NOTES = (
    "Each trial drives its own ground. It passes through every point of the map, and between them "
    "it has random bumps and banks, whose size is estimated from the map's own roughness. The "
    "map's part of the risk is found by driving failed trials again without them.",
    "The places where trials fail show where the map suggests rough ground. The real obstacle may "
    "lie elsewhere, or be absent: only a look or a finer map can tell.",
    RELIABILITY_NOTE,
)

_MAX_PLACES = 5
# Below this fraction of the trials, a finer map would gain too little to advise it.
_MIN_MAP_RISK = 0.02
_PLACE_COLUMNS = (
    Column("start", "From", "m", ".0f"),
    Column("end", "To", "m", ".0f"),
    Column("risk", "Fail here", "% of those that come", ".0f"),
    Column("ending", "Usual ending"),
    Column("x", "x", "m", ".0f"),
    Column("y", "y", "m", ".0f"),
    Column("latitude", "Latitude", "°", ".5f"),
    Column("longitude", "Longitude", "°", ".5f"),
)


def describe_failures(stretches: Sequence[Stretch]) -> str:
    """Returns the commonest ending and the worst stretch, or no text if no trial failed."""
    endings = sum((stretch.endings for stretch in stretches), Counter[str]())
    if not endings:
        return ""
    (ending, count), worst = endings.most_common(1)[0], _worst_first(stretches)[0]
    return (
        f'{count} of the {endings.total()} that fail end as "{ending}". The worst stretch is '
        f"{worst.start:.0f} to {worst.end:.0f} m along, where {worst.failures} fail."
    )


def is_mostly_the_map(chance: float, map_risk: float) -> bool:
    """Returns whether a finer map would help more than knowing the uncertain values."""
    return map_risk >= max(_MIN_MAP_RISK, (1 - chance) / 2)


def describe_map(
    cell: float | None, relief: HiddenRelief | None, chance: float, map_risk: float
) -> str:
    """Returns the map's cell size and its part of the risk, or no text for an exact world."""
    if cell is None:
        return ""
    cells = f"The map has {describe_cells(cell)}"
    if relief is None:
        return f"{cells}, so it adds no risk of its own, but it does not show rocks or logs."
    fraction = map_risk / (1 - chance) if map_risk else 0.0
    if fraction:
        amount = "nearly all" if fraction > 0.95 else f"about {100 * fraction:.0f} %"
        text = f"{cells}. The bumps and banks that they may hide cause {amount} of the failures."
    else:
        text = f"{cells}, and no failure was traced to the bumps and banks that they may hide."
    if not relief.is_checked:
        text += f" Warning: with cells well over {COARSEST_CELL:g} m, the chance is only a guess."
    if is_mostly_the_map(chance, map_risk):
        text += " A finer map would help most. Without one, walk ahead where the report shows risk."
    return text


def places_table(world: World, route: Route, stretches: Sequence[Stretch]) -> Table:
    """Returns the stretches in which the most trials failed, in their order along the route."""
    worst = [stretch for stretch in _worst_first(stretches)[:_MAX_PLACES] if stretch.failures]
    rows = []
    for stretch in sorted(worst, key=lambda stretch: stretch.start):
        middle = complex(route.at((stretch.start + stretch.end) / 2))
        latitude, longitude = world.to_geographic(middle.real, middle.imag)
        rows.append(
            {
                "start": stretch.start,
                "end": stretch.end,
                "risk": 100 * stretch.risk,
                "ending": stretch.endings.most_common(1)[0][0],
                "x": middle.real,
                "y": middle.imag,
                "latitude": latitude,
                "longitude": longitude,
            }
        )
    return Table("Where to walk ahead and look", _PLACE_COLUMNS, rows)


def _worst_first(stretches: Sequence[Stretch]) -> list[Stretch]:
    # They are ranked by count, because a late stretch that one trial reaches has a very noisy risk.
    return sorted(stretches, key=lambda stretch: -stretch.failures)
