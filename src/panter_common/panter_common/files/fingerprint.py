"""A digest of a command's inputs, which tells the same command from a different one."""

import dataclasses
import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np


def fingerprint(inputs: object) -> str:
    """Equal for equal contents in any process, which a pickle's bytes are not."""
    digest = hashlib.sha256()
    for part in _parts(inputs):
        digest.update(part + b"\0")
    return digest.hexdigest()


def _parts(value: object) -> Iterator[bytes]:
    if dataclasses.is_dataclass(value):
        fields = (field.name for field in dataclasses.fields(value))
        yield from _parts({name: getattr(value, name) for name in fields})
    elif isinstance(value, Mapping):
        yield from _parts(sorted(value.items(), key=lambda item: str(item[0])))
    elif isinstance(value, list | tuple):
        yield f"[{len(value)}".encode()
        for each in value:
            yield from _parts(each)
    elif isinstance(value, np.ndarray):
        yield from (repr(value.shape).encode(), value.tobytes())
    else:
        yield ascii(value.resolve() if isinstance(value, Path) else value).encode()
