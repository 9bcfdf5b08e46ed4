"""Computes a digest of a command's inputs, to tell a repeated command from a different one."""

import dataclasses
import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np


def fingerprint(inputs: object) -> str:
    """Returns a SHA-256 digest. Unlike a pickle, it is the same for equal inputs in any process."""
    digest = hashlib.sha256()
    for part in _serialised(inputs):
        digest.update(part + b"\0")
    return digest.hexdigest()


def _serialised(value: object) -> Iterator[bytes]:
    if dataclasses.is_dataclass(value):
        fields = (field.name for field in dataclasses.fields(value))
        yield from _serialised({name: getattr(value, name) for name in fields})
    elif isinstance(value, Mapping):
        yield from _serialised(sorted(value.items(), key=lambda item: str(item[0])))
    elif isinstance(value, list | tuple):
        yield f"[{len(value)}".encode()
        for element in value:
            yield from _serialised(element)
    elif isinstance(value, np.ndarray):
        yield from (repr(value.shape).encode(), value.tobytes())
    else:
        yield ascii(value.resolve() if isinstance(value, Path) else value).encode()
