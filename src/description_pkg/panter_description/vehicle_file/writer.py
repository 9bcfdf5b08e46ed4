"""Writes a vehicle's parameters as a vehicle file. Every command that makes one uses this."""

from collections.abc import Mapping
from typing import Any

import yaml

from panter_description.schema import Parameter, nested
from panter_description.vehicle_file.reader import FORMAT_VERSION


class _Dumper(yaml.SafeDumper):
    """Puts each value on one line with its source, and each key on a line of its own."""


def _represent(dumper: yaml.SafeDumper, parameter: Parameter) -> Any:
    value = list(parameter.value) if isinstance(parameter.value, tuple) else parameter.value
    if not parameter.source:
        return dumper.represent_data(value)
    pair = {"value": value, "source": parameter.source}
    return dumper.represent_mapping("tag:yaml.org,2002:map", pair, flow_style=True)


_Dumper.add_representer(Parameter, _represent)


def vehicle_text(parameters: Mapping[str, Parameter], heading: str) -> str:
    """Returns the text of a vehicle file, with `heading` as a comment at its top.

    Derived values are left out, so that they still change with the keys that they depend on.
    """
    stated = {key: parameter for key, parameter in parameters.items() if not parameter.is_derived}
    tree = nested({"format_version": FORMAT_VERSION, **stated})
    comment = "".join(f"# {line}\n" for line in heading.splitlines())
    return comment + yaml.dump(tree, Dumper=_Dumper, sort_keys=False, width=200)
