"""Values as the force laws take them: as text, which also passes through SDF."""

from collections.abc import Iterable, Mapping
from typing import Any


def as_text(values: Mapping[str, Any]) -> dict[str, str]:
    return {key: _written(value) for key, value in values.items()}


def _written(value: Any) -> str:
    if isinstance(value, str):
        return value
    return " ".join(map(_written, value)) if isinstance(value, Iterable) else repr(float(value))
