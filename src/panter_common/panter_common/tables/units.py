"""The units that a column's header may name."""

import math
import re
import unicodedata

from panter_common.names import GRAVITY

_DEGREE = math.pi / 180
_DEGREES = "deg degree degrees grado grados"
_RADIANS = "rad radian radians radianes"

# For each unit that a caller may ask for: the factor to it, and the spellings that have it. The
# same letters mean different things by quantity: "ms" is a time, or a speed with its "/" lost.
_SPELLINGS: dict[str, dict[float, str]] = {
    "s": {
        1: "s sec secs second seconds seg segundo segundos UTC",
        1e-3: "ms msec millis millisecond milliseconds milisegundos",
        1e-6: "us µs usec micros microseconds",
        1e-9: "ns nsec nanosec nanoseconds",
        60: "min minutes minutos",
        3600: "h hours horas",
    },
    "m": {
        1: "m metre metres meter meters metro metros",
        1e-3: "mm",
        1e-2: "cm",
        1e3: "km",
        0.0254: "in inch inches",
        0.3048: "ft foot feet",
    },
    "m/s": {
        1: "m/s mps m/sec m/seg ms-1",
        1 / 3.6: "km/h kph kmph km/hr",
        0.44704: "mph",
        1852 / 3600: "kn kt knots nudos",
        1e-2: "cm/s",
        1e-3: "mm/s",
        0.3048: "ft/s",
    },
    "m/s²": {1: "m/s² m/s/s mps2 ms-2", GRAVITY: "g", GRAVITY / 1000: "mg", 0.3048: "ft/s²"},
    "rad": {1: _RADIANS, 1e-3: "mrad", _DEGREE: _DEGREES},
    "deg": {1: f"{_DEGREES} WGS84", 1 / _DEGREE: _RADIANS},
    "rad/s": {
        1: "rad/s rad/sec radps rads-1",
        _DEGREE: "deg/s deg/sec dps grados/s",
        math.tau / 60: "rpm r/min rev/min 1/min",
        math.tau: "rev/s rps",
    },
    "N": {1: "N newton newtons", 10: "daN", 1e3: "kN", 9.80665: "kgf kg kp", 4.4482216: "lbf"},
    "Nm": {1: "Nm", 10: "daNm", 1e3: "kNm", 9.80665: "kgfm kgm", 1.3558179: "lbfft lbft ftlb"},
    "kg": {1: "kg", 1e-3: "g", 0.45359237: "lb"},
    "J": {1: "J", 1e3: "kJ", 1e6: "MJ", 3600: "Wh", 3.6e6: "kWh"},
    "W": {1: "W", 1e3: "kW", 735.49875: "CV", 745.69987: "hp"},
    "V": {1: "V", 1e-3: "mV"},
    "A": {1: "A", 1e-3: "mA"},
    "1": {1: "1 0-1 fraction ratio", 0.01: "% pct percent"},
}


def _spelling(unit: str) -> str:
    """The same for "N·m" and "nm", or for "m/s²" and "m_s2"."""
    plain = unicodedata.normalize("NFKC", re.sub("[°º]", "deg", unit)).casefold()
    return re.sub(r"[\W_]", "", plain.replace("%", "pct"))


_FACTORS = {
    target: {_spelling(word): size for size, words in sizes.items() for word in words.split()}
    for target, sizes in _SPELLINGS.items()
}
_KNOWN = frozenset(spelling for factors in _FACTORS.values() for spelling in factors)


def factor(unit: str, target: str) -> float | None:
    """What turns a value in `unit` into `target`; None if it is no unit of that quantity."""
    return _FACTORS[target].get(_spelling(unit)) if _spelling(unit) else 1.0


def is_unit(text: str) -> bool:
    return _spelling(text) in _KNOWN


def choices(target: str) -> str:
    return ", ".join(words.split()[0] for words in _SPELLINGS[target].values())
