"""Interpolates a recording, to give the pose of the vehicle and of each link at any time."""

import xml.etree.ElementTree as ET
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.spatial.transform import Rotation, Slerp

from panter.logs.log import Log, Signal
from panter_common.arrays import Array
from panter_common.errors import InputError
from panter_common.names import STEERING_JOINTS, STRUT_JOINTS, WHEEL_JOINTS, WHEELS

Pose6D = tuple[float, ...]
"""x, y and z (m), and then roll, pitch and yaw (rad)."""

_POSE = ("x", "y", "z", "roll", "pitch", "yaw")


class RecordedMotion:
    """The vehicle's pose and joint positions, as functions of time."""

    def __init__(self, log: Log) -> None:
        signals = log.signals
        if missing := [name for name in _POSE if name not in signals]:
            raise InputError(
                f"{log.path} has no {', '.join(missing)}, so it does not say where the vehicle "
                "was. Give a recording, made with --record."
            )
        if log.setup.is_recording and {"grade", "speed"} <= signals.keys():
            log = _on_level_ground(log)
            signals = log.signals
        self.log, self._times = log, signals["yaw"].times
        # Euler angles jump when the vehicle overturns, so rotations are interpolated by slerp.
        angles = np.column_stack([signals[name].at(self._times) for name in _POSE[3:]])
        self._rotations = Slerp(self._times, Rotation.from_euler("xyz", angles))
        sources = {
            **dict(zip(STEERING_JOINTS, ("steering_left", "steering_right"), strict=True)),
            **dict(zip(STRUT_JOINTS, (f"suspension_travel_{w}" for w in WHEELS), strict=True)),
        }
        self._joints = {joint: signals[name] for joint, name in sources.items() if name in signals}
        for joint, wheel in zip(WHEEL_JOINTS, WHEELS, strict=True):
            if wheel_speed := signals.get(f"wheel_speed_{wheel}"):
                angles = cumulative_trapezoid(wheel_speed.values, wheel_speed.times, initial=0)
                self._joints[joint] = Signal(wheel_speed.times, angles, "rad")

    def value(self, name: str, time: float) -> float | None:
        signal = self.log.signals.get(name)
        return None if signal is None else float(signal.at(np.array(time)))

    def pose(self, time: float) -> Pose6D:
        position = [float(self.log.signals[name].at(np.array(time))) for name in _POSE[:3]]
        rotation = self._rotations(np.clip(time, self._times[0], self._times[-1]))
        return (*position, *_euler_angles(rotation.as_matrix()))

    def joints(self, time: float) -> dict[str, float]:
        """Returns each joint's position (rad or m), by its name in the URDF."""
        return {joint: float(each.at(np.array(time))) for joint, each in self._joints.items()}


def _on_level_ground(log: Log) -> Log:
    """Returns a cycle's motion without its hills, because its world is drawn level."""
    z, pitch, grade = (log.signals[name] for name in ("z", "pitch", "grade"))
    distances = np.diff(cumulative_trapezoid(log.signals["speed"].at(z.times), z.times, initial=0))
    climbs = distances * np.sin(np.arctan(grade.at(z.times[:-1])))
    # The recording may begin on a hill, if only a later part of it is shown.
    heights = z.values - z.values[0] - np.r_[0.0, np.cumsum(climbs)]
    # The pitch is negative with the nose up.
    angles = pitch.values + np.arctan(grade.at(pitch.times))
    level = {"z": replace(z, values=heights), "pitch": replace(pitch, values=angles)}
    return replace(log, signals={**log.signals, **level})


def link_poses(urdf: ET.Element, joints: Mapping[str, float]) -> dict[str, Pose6D]:
    """Returns each moving link's pose in the frame of the URDF's root (forward kinematics)."""
    parents = {_attribute(joint, "child", "link"): joint for joint in urdf.findall("joint")}

    def transform(link: str) -> Array:
        if (joint := parents.get(link)) is None:
            return np.eye(4)
        local, position = np.eye(4), joints.get(joint.get("name", ""), 0.0)
        rotation = Rotation.from_euler("xyz", _vector(joint, "origin", "rpy"))
        local[:3, 3], displacement = (
            _vector(joint, "origin", "xyz"),
            position * _vector(joint, "axis", "xyz"),
        )
        if joint.get("type") == "prismatic":
            local[:3, 3] += rotation.apply(displacement)
        else:
            rotation = rotation * Rotation.from_rotvec(displacement)
        local[:3, :3] = rotation.as_matrix()
        return transform(_attribute(joint, "parent", "link")) @ local

    moving = {link: transform(link) for link, j in parents.items() if j.get("type") != "fixed"}
    return {link: (*each[:3, 3].tolist(), *_euler_angles(each)) for link, each in moving.items()}


def _euler_angles(matrix: Array) -> Pose6D:
    """Returns roll, pitch and yaw. SciPy would warn of gimbal lock at each half turn of a wheel."""
    cos_pitch = np.hypot(matrix[0, 0], matrix[1, 0])
    sines, cosines = (
        (matrix[2, 1], -matrix[2, 0], matrix[1, 0]),
        (matrix[2, 2], cos_pitch, matrix[0, 0]),
    )
    return tuple(np.arctan2(sines, cosines).tolist())


def _attribute(joint: ET.Element, tag: str, name: str) -> str:
    found = joint.find(tag)
    return "" if found is None else found.get(name, "")


def _vector(joint: ET.Element, tag: str, name: str) -> Array:
    return np.array((_attribute(joint, tag, name) or "0 0 0").split(), dtype=np.float64)
