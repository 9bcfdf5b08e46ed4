"""The settings of the C++ models, and their form as text for the Gazebo plugin's SDF.

panter_dynamics' parameters/text_reader.hh reads that text.
"""

import dataclasses
import numbers
from collections.abc import Mapping
from typing import Any

Settings = dict[str, Any]
"""The fields of a C++ settings struct, by name. A struct inside it is a dict or a dataclass."""


def settings_as_text(value: Any, key: str) -> dict[str, str]:
    """Returns each value under its path from `key`, such as "KEY.corners.0.strut.travel".

    A list of numbers is one text, with spaces between them. None is left out.
    """
    if value is None:
        return {}
    if isinstance(value, str):
        return {key: value}
    if isinstance(value, numbers.Real):
        return {key: repr(float(value))}
    if dataclasses.is_dataclass(value):
        children = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    elif isinstance(value, Mapping):
        children = dict(value)
    elif all(isinstance(item, numbers.Real) for item in value):
        return {key: " ".join(repr(float(item)) for item in value)}
    else:
        children = {str(index): item for index, item in enumerate(value)}
    texts: dict[str, str] = {}
    for name, child in children.items():
        texts |= settings_as_text(child, f"{key}.{name}")
    return texts
