"""Finds the models of a user's world, and the poses of their collision shapes.

An SDF pose may be relative to another named frame, so poses are resolved recursively.
"""

from __future__ import annotations

import xml.etree.ElementTree as ET
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from panter_common.arrays import Array
from panter_common.errors import InputError
from panter_worlds.user_world.files import Document

Matrix = Array
"""A pose, as a 4 by 4 homogeneous transform."""


def read_numbers(parent: ET.Element, tag: str, default: str, file: Path) -> Array:
    """Returns the numbers in a child element, or those of `default`. Both have the same count."""
    text, count = (parent.findtext(tag) or "").strip() or default, len(default.split())
    try:
        values = np.array(text.split()[:count], dtype=float)
    except ValueError:
        values = np.empty(0)
    if len(values) != count or not np.isfinite(values).all():
        raise InputError(
            f'{file}: <{tag}> of <{parent.tag}> is "{text[:60]}". Give {count} '
            f"number{'s' if count > 1 else ''}, with decimal points and no commas."
        )
    return values


def _is_true(text: str | None) -> bool:
    return (text or "").strip().lower() in ("true", "1")


@dataclass(frozen=True, eq=False)
class Model:
    """An SDF <model>, or the <world> itself.

    `entry` is the model's element in its parent: an <include>, or else the same as `element`.
    """

    document: Document
    element: ET.Element
    entry: ET.Element
    parent: Model | None = None

    @property
    def name(self) -> str:
        return (self.entry.findtext("name") or "").strip() or self.element.get("name", "")

    @property
    def is_static(self) -> bool:
        if self.parent is not None and self.parent.is_static:
            return True
        return _is_true(self.entry.findtext("static") or self.element.findtext("static"))

    @cached_property
    def children(self) -> list[Model]:
        found = [
            Model(self.document, child, child, self) for child in self.element.findall("model")
        ]
        for entry in self.element.findall("include"):
            if document := self.document.included.get(entry):
                found += [Model(document, m, entry, self) for m in document.root.findall("model")]
        return found

    def with_descendants(self) -> Iterator[Model]:
        yield self
        for child in self.children:
            yield from child.with_descendants()

    def collisions(self) -> Iterator[tuple[ET.Element, ET.Element]]:
        """Yields each of the model's links with each of its collisions."""
        for link in self.element.findall("link"):
            yield from ((link, collision) for collision in link.findall("collision"))

    def collision_pose(self, link: ET.Element, collision: ET.Element) -> Matrix:
        """Returns a collision's pose in the world."""
        return self.pose_in_world @ self.pose_in_model(
            collision, self.document, link.get("name", ""), ()
        )

    @cached_property
    def pose_in_world(self) -> Matrix:
        return (
            np.eye(4)
            if self.parent is None
            else self.parent.pose_in_world @ self.pose_in_parent(())
        )

    def pose_in_parent(self, seen: tuple[str, ...]) -> Matrix:
        """Returns this model's pose in its parent model."""
        assert self.parent is not None
        holder = self.entry if self.entry.find("pose") is not None else self.element
        pose = self.parent.pose_in_model(holder, self.document, "", seen)
        placement_frame = self.entry.findtext("placement_frame") or self.element.get(
            "placement_frame", ""
        )
        return np.asarray(pose @ np.linalg.inv(self.frame_pose(placement_frame.strip(), ())))

    def pose_in_model(
        self, part: ET.Element, document: Document, default_frame: str, seen: tuple[str, ...]
    ) -> Matrix:
        """Returns a part's pose in this model. `default_frame` is used if its <pose> names none."""
        pose = part.find("pose")
        relative_to = "" if pose is None else pose.get("relative_to", "")
        return self.frame_pose(relative_to or default_frame, seen) @ _parse_pose(
            part, document.path
        )

    def frame_pose(self, name: str, seen: tuple[str, ...]) -> Matrix:
        """Returns a named frame's pose in this model. `seen` detects a circle of references."""
        if name in ("", "__model__", "world"):
            return np.eye(4)
        if name in seen:
            raise InputError(f'{self.document.path}: the pose of "{name}" is relative to itself.')
        seen = (*seen, name)
        if (part := self.named_frames.get(name)) is not None:
            default_frame = part.get("attached_to") or (part.findtext("child") or "").strip()
            return self.pose_in_model(part, self.document, default_frame, seen)
        first, _, rest = name.partition("::")
        for child in self.children:
            is_merged = _is_true(child.entry.get("merge")) and name in child.named_frames
            if child.name == first or is_merged:
                return child.pose_in_parent(seen) @ child.frame_pose(
                    name if is_merged else rest, ()
                )
        raise InputError(
            f'{self.document.path}: a pose is relative to "{name}", but "{self.name}" has no '
            "link, joint, frame or model of that name."
        )

    @cached_property
    def named_frames(self) -> dict[str, ET.Element]:
        kinds = ("joint", "frame", "link")
        return {part.get("name", ""): part for kind in kinds for part in self.element.findall(kind)}


def world_of(document: Document) -> Model:
    (world,) = document.root.findall("world")
    return Model(document, world, world)


def _parse_pose(part: ET.Element, file: Path) -> Matrix:
    matrix, pose = np.eye(4), part.find("pose")
    if pose is None:
        return matrix
    from scipy.spatial.transform import Rotation  # It is slow to import, and few worlds need it.

    if pose.get("rotation_format") == "quat_xyzw":
        values = read_numbers(part, "pose", "0 0 0 0 0 0 1", file)
        rotation = Rotation.from_quat(values[3:]) if values[3:].any() else Rotation.identity()
    else:
        values = read_numbers(part, "pose", "0 0 0 0 0 0", file)
        rotation = Rotation.from_euler("xyz", values[3:], degrees=_is_true(pose.get("degrees")))
    matrix[:3, :3], matrix[:3, 3] = rotation.as_matrix(), values[:3]
    return matrix
