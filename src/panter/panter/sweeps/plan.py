"""Which cases a sweep has, checked before any of them runs."""

import contextlib
import itertools
import math
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from panter.manoeuvres.conditions import Conditions
from panter.simulation.worlds import resolve_world
from panter_common.errors import InputError, PanterWarning
from panter_common.names import check_seed
from panter_description.vehicle_file.reader import FILE_KEYS, vehicle_keys, with_overrides
from panter_worlds.world import is_generated

MOST_CASES = 100_000

# A comma inside brackets belongs to a value, as in payload.position=[0,0,1],[1,0,1].
_VALUE = re.compile(r"(?:\[[^\]]*\]|[^,])+")


@dataclass(frozen=True)
class Plan:
    """`varied` has each key's values. `world` is as typed, for a seed to generate anew."""

    base: Conditions
    varied: Mapping[str, Sequence[Any]]
    world: str = "flat"

    def __len__(self) -> int:
        return math.prod(len(values) for values in self.varied.values())

    def cases(self) -> Iterator[dict[str, Any]]:
        """The values of each case. The last key changes fastest."""
        for values in itertools.product(*self.varied.values()):
            yield dict(zip(self.varied, values, strict=True))

    def conditions(self, case: Mapping[str, Any]) -> Conditions:
        overrides = dict(case)
        surface = overrides.pop("surface", self.base.surface)
        text = str(overrides.pop("seed", self.base.seed))
        seed = check_seed(int(text) if text.isdecimal() and len(text) < 20 else text)
        return replace(
            self.base,
            vehicle=with_overrides(self.base.vehicle, overrides),
            surface=surface,
            seed=seed,
            world=resolve_world(self.world, seed) if is_generated(self.world) else self.base.world,
        )

    def extremes(self) -> list[Conditions]:
        """Returns the conditions of enough cases to show which keys the plan uses.

        Of a key's numbers, only the lowest and the highest can decide that.
        """
        varied = {
            key: sorted({min(values), max(values)}) if type(values[0]) in (int, float) else values
            for key, values in self.varied.items()
            if key != "seed"
        }
        found = []
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PanterWarning)
            for case in replace(self, varied=varied).cases():
                with contextlib.suppress(InputError):
                    found.append(self.conditions(case))
        return found

    def files_read(self) -> list[Conditions]:
        """The conditions of each value that names a file, whose contents a resumed run needs."""
        files = ((key, file) for key in FILE_KEYS for file in self.varied.get(key, ()))
        return [self.conditions({key: file}) for key, file in files]


def make_plan(base: Conditions, world: str, options: Sequence[str]) -> Plan:
    """The plan that the --vary options ask for. An unknown key or a wrong value is refused."""
    words = _split(options)
    count = math.prod(len(each) for each in words.values())
    if count > MOST_CASES:
        raise InputError(
            f"--vary makes {count} cases, and the most is {MOST_CASES}. Give fewer values."
        )
    # With no world, because making one for each of many seeds would take long and prove nothing.
    _check(Plan(base, words))
    readers: dict[str, Callable[[str], Any]] = {"seed": int}
    readers |= {name: key.convert for name, key in vehicle_keys(base.vehicle).items()}
    varied = {
        key: list(dict.fromkeys(map(readers.get(key, str), each))) for key, each in words.items()
    }
    return Plan(base, varied, world)


def _split(options: Sequence[str]) -> dict[str, list[str]]:
    words: dict[str, list[str]] = {}
    for text in options:
        key, _, listed = (part.strip() for part in text.partition("="))
        if key in words:
            raise InputError(f"--vary {key} is given twice. List all its values in one.")
        words[key] = [word.strip() for word in _VALUE.findall(listed) if word.strip()]
        if not key or not words[key]:
            raise InputError(
                f'--vary "{text}" needs a key and its values, as in payload.mass=0,150,300.'
            )
    return words


def _check(plan: Plan) -> None:
    first = next(plan.cases())
    for key, values in plan.varied.items():
        for value in values:
            # A sliding friction may suit the varied peak friction and not the stock one.
            if (error := _error(plan, {key: value})) and _error(plan, {**first, key: value}):
                raise InputError(f"--vary {key}: {error.removeprefix('override: ')}")


def _error(plan: Plan, case: Mapping[str, Any]) -> str | None:
    try:
        plan.conditions(case)
    except InputError as error:
        return str(error)
    return None
