"""Write parameters as a vehicle file."""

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
    """What follows from other keys is left out, so that it goes on following them."""
    given = {key: each for key, each in parameters.items() if not each.is_derived}
    tree = nested({"format_version": FORMAT_VERSION, **given})
    comment = "".join(f"# {line}\n" for line in heading.splitlines())
    return comment + yaml.dump(tree, Dumper=_Dumper, sort_keys=False, width=200)
