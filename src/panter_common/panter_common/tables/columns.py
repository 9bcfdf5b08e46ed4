"""Parses a column's heading into a name and a unit, however they are spelt."""

import re
import unicodedata
from dataclasses import dataclass, replace

from panter_common.tables import units

_BRACKETED = re.compile(r"(.+)[(\[{]([^()\[\]{}]*)[)\]}]+")
_MAX_TITLE_LENGTH = 200


@dataclass(frozen=True)
class Column:
    """`title` is as written, "Speed (km/h)"; `name` is "speed" and `unit` is "km/h"."""

    index: int
    title: str
    name: str
    unit: str

    @classmethod
    def parse(cls, index: int, title: str, unit: str = "") -> "Column":
        """Returns the column with this title. If it names no unit, it has `unit`."""
        title = " ".join(title.split())[:_MAX_TITLE_LENGTH]
        plain = title.replace("\uff08", "(").replace("\uff09", ")")
        if match := _BRACKETED.fullmatch(plain):
            return cls(index, title, "_".join(_words(match[1])), match[2].strip())
        return cls(index, title, "_".join(_words(plain)), unit.strip("()[]{} "))

    @property
    def label(self) -> str:
        """The column's name in a message."""
        return f'column "{self.title}"' if self.title else f"column {self.index + 1}"

    def matching(self, name: str, unit: str | None) -> "Column | None":
        """Returns this column if it has that name, perhaps followed by a unit as in "speed_kmh".

        The end of a name is taken for a unit only if it measures the same quantity as `unit`.
        """
        wanted, words = "".join(_words(name)), self.name.split("_")
        if not wanted:
            return None
        if wanted == "".join(words):
            return self
        if wanted == "".join(_words(self.title)):
            # The brackets held a part of the name, as in "Torque (front left)".
            is_unit = unit is not None and units.is_unit(self.unit, unit)
            return self if is_unit else replace(self, unit="")
        for count in range(1, len(words)):
            if unit is not None and not self.unit and wanted == "".join(words[:count]):
                rest = "_".join(_cased_words(self.title)[count:])
                return replace(self, unit=rest) if units.is_unit(rest, unit) else None
        return None


def _words(text: str) -> list[str]:
    return [word.casefold() for word in _cased_words(text)]


def _cased_words(text: str) -> list[str]:
    """Returns the words of a text without their accents, in their own letter case."""
    text = re.sub("[°º]", " deg ", text).replace("%", " pct ")
    letters = unicodedata.normalize("NFKD", text)
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return re.findall(r"[^\W_]+", plain)
