"""The models of a world: which of them are fixed, and where their collision shapes lie."""

from __future__ import annotations

import math
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from panter_common.errors import InputError
from panter_common.geometry import rotation_matrix
from panter_worlds.user_world.files import Document

Matrix = NDArray[np.float64]
"""A pose, as 4 by 4."""


def numbers(parent: ET.Element, tag: str, default: str, file: Path) -> NDArray[np.float64]:
    """As many as the default has."""
    text, count = (parent.findtext(tag) or "").strip() or default, len(default.split())
    try:
        values = np.array(text.split()[:count], dtype=float)
    except ValueError:
        values = np.empty(0)
    if len(values) != count or not np.isfinite(values).all():
        raise InputError(
            f'{file}: <{tag}> of <{parent.tag}> is "{text[:60]}". Give {count} '
            f"number{'s' * (count > 1)}, with decimal points and no commas."
        )
    return values


def _is_true(text: str | None) -> bool:
    return (text or "").strip().lower() in ("true", "1")


@dataclass(frozen=True, eq=False)
class Model:
    """The world is one too. `entry` is its element in its parent: itself, or an <include>."""

    document: Document
    body: ET.Element
    entry: ET.Element
    parent: Model | None = None

    @property
    def name(self) -> str:
        return (self.entry.findtext("name") or "").strip() or self.body.get("name", "")

    @property
    def is_static(self) -> bool:
        if self.parent is not None and self.parent.is_static:
            return True
        return _is_true(self.entry.findtext("static") or self.body.findtext("static"))

    @cached_property
    def children(self) -> list[Model]:
        found = [Model(self.document, each, each, self) for each in self.body.findall("model")]
        for entry in self.body.findall("include"):
            if document := self.document.included.get(entry):
                found += [Model(document, m, entry, self) for m in document.root.findall("model")]
        return found

    def family(self) -> Iterator[Model]:
        yield self
        for child in self.children:
            yield from child.family()

    def collisions(self) -> Iterator[tuple[ET.Element, ET.Element]]:
        """Each with its link."""
        for link in self.body.findall("link"):
            yield from ((link, each) for each in link.findall("collision"))

    def place(self, link: ET.Element, collision: ET.Element) -> Matrix:
        """In the world."""
        return self._in_world @ self._posed(collision, self.document, link.get("name", ""), ())

    @cached_property
    def _in_world(self) -> Matrix:
        return np.eye(4) if self.parent is None else self.parent._in_world @ self._in_parent(())

    def _in_parent(self, seen: tuple[str, ...]) -> Matrix:
        assert self.parent is not None
        holder = self.entry if self.entry.find("pose") is not None else self.body
        pose = self.parent._posed(holder, self.document, "", seen)
        anchor = self.entry.findtext("placement_frame") or self.body.get("placement_frame", "")
        return np.asarray(pose @ np.linalg.inv(self._frame(anchor.strip(), ())))

    def _posed(
        self, part: ET.Element, document: Document, usual: str, seen: tuple[str, ...]
    ) -> Matrix:
        """`usual` is the frame of a pose that names none."""
        pose = part.find("pose")
        relative_to = "" if pose is None else pose.get("relative_to", "")
        return self._frame(relative_to or usual, seen) @ _pose(part, document.path)

    def _frame(self, name: str, seen: tuple[str, ...]) -> Matrix:
        """In this model."""
        if name in ("", "__model__", "world"):
            return np.eye(4)
        if name in seen:
            raise InputError(f'{self.document.path}: the pose of "{name}" is relative to itself.')
        seen = (*seen, name)
        if (part := self._parts.get(name)) is not None:
            usual = part.get("attached_to") or (part.findtext("child") or "").strip()
            return self._posed(part, self.document, usual, seen)
        first, _, rest = name.partition("::")
        for child in self.children:
            is_merged = _is_true(child.entry.get("merge")) and name in child._parts
            if child.name == first or is_merged:
                return child._in_parent(seen) @ child._frame(name if is_merged else rest, ())
        raise InputError(
            f'{self.document.path}: a pose is relative to "{name}", but "{self.name}" has no '
            "link, joint, frame or model of that name."
        )

    @cached_property
    def _parts(self) -> dict[str, ET.Element]:
        kinds = ("joint", "frame", "link")
        return {part.get("name", ""): part for kind in kinds for part in self.body.findall(kind)}


def world_of(document: Document) -> Model:
    (world,) = document.root.findall("world")
    return Model(document, world, world)


def _pose(part: ET.Element, file: Path) -> Matrix:
    matrix, pose = np.eye(4), part.find("pose")
    if pose is None:
        return matrix
    if pose.get("rotation_format") == "quat_xyzw":
        values = numbers(part, "pose", "0 0 0 0 0 0 1", file)
        x, y, z, w = values[3:] / (np.linalg.norm(values[3:]) or 1)
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
        matrix[:3, :3] += 2 * w * cross + 2 * cross @ cross
    else:
        values = numbers(part, "pose", "0 0 0 0 0 0", file)
        matrix[:3, :3] = rotation_matrix(
            *values[3:] * (math.pi / 180 if _is_true(pose.get("degrees")) else 1)
        )
    matrix[:3, 3] = values[:3]
    return matrix
