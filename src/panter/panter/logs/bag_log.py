"""A log from a ROS 2 bag, in sqlite3 or MCAP: a recording of ours, or `ros2 bag record`'s."""

import contextlib
import json
import math
from array import array
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import Connection
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from panter.logs.bag_files import Bag, reporting_damage
from panter.logs.bag_topics import BAG_UNITS, TOPICS, Topic
from panter.logs.log import Log, Signal, as_fraction, is_command
from panter.logs.vocabulary import UNITS
from panter.recording.run_setup import RunSetup
from panter.recording.signals import SETUP_TOPIC
from panter_common.arrays import Array
from panter_common.errors import InputError
from panter_common.topics import COMMAND_TIMEOUT

_ALL_TOPICS = {
    **TOPICS,
    "clock": Topic("Clock", lambda _: {}),
    SETUP_TOPIC: Topic("String", lambda _: {}),
}
# A stamp this far (s) from the bag's clock was made by another clock.
_OTHER_CLOCK = 1.0


@dataclass
class _Messages:
    """Those of one topic. Times are in seconds, and a message with no stamp has NaN."""

    received: "array[float]" = field(default_factory=lambda: array("d"))
    stamps: "array[float]" = field(default_factory=lambda: array("d"))
    values: dict[str, "array[float]"] = field(default_factory=dict)

    def add(self, nanoseconds: int, message: Any, values: Mapping[str, float]) -> None:
        stamp = getattr(message, "clock", None)
        if hasattr(message, "header"):
            stamp = message.header.stamp
        for name in values:
            if name not in self.values:
                self.values[name] = array("d", [math.nan]) * len(self.received)
        for name, column in self.values.items():
            column.append(values.get(name, math.nan))
        self.received.append(nanoseconds / 1e9)
        self.stamps.append(stamp.sec + stamp.nanosec / 1e9 if stamp else math.nan)

    @property
    def is_stamped(self) -> bool:
        """Many nodes leave the stamp at zero."""
        return self.stamps[-1] > 0


def read_bag_log(path: Path, mapping: Mapping[str, str]) -> Log:
    with contextlib.ExitStack() as stack, reporting_damage(path):
        bag = Bag(path, stack)
        chosen = _chosen(path, bag.connections, mapping)
        setup, messages = _read(path, bag, chosen)

    clock = _clock(path, messages)
    signals: dict[str, Signal] = {}
    for role in (role for role in TOPICS if role in messages):
        topic = messages[role]
        times = clock(np.asarray(topic.received))
        stamps = np.asarray(topic.stamps)
        if topic.is_stamped and np.median(np.abs(stamps - times)) < _OTHER_CLOCK:
            times = stamps
        for name, column in topic.values.items():
            if name not in signals:
                signals[name] = Signal.of(times, np.asarray(column), (UNITS | BAG_UNITS)[name])
            elif is_command(name):
                old = signals[name]
                signals[name] = Signal.of(
                    np.r_[old.times, times], np.r_[old.values, column], old.unit
                )
    if charge := signals.get("state_of_charge"):
        values = as_fraction(charge.values, f"{path}: the battery's percentage")
        signals["state_of_charge"] = replace(charge, values=values)
    return replace(
        Log.of(path, signals, setup),
        command_timeout=COMMAND_TIMEOUT,
        mapped=frozenset(mapping.keys() & chosen.values()),
    )


def _chosen(
    path: Path, connections: Sequence[Connection], mapping: Mapping[str, str]
) -> dict[str, str]:
    """The role of each topic that is read: by --map, by its name, or under a namespace."""
    kinds = {each.topic: each.msgtype.rpartition("/")[2] for each in connections if each.msgcount}
    chosen: dict[str, str] = {}
    for role, title in mapping.items():
        if role in TOPICS and (name := f"/{title.lstrip('/')}") in kinds:
            if not TOPICS[role].takes(kinds[name]):
                raise InputError(
                    f"{path}: {name} is a {kinds[name]}, but /{role} must be a "
                    f"{TOPICS[role].kind}. Change the --map."
                )
            chosen[name] = role
    for role, topic in _ALL_TOPICS.items():
        fitting = [
            name
            for name, kind in kinds.items()
            if topic.takes(kind) and name.endswith(f"/{role}") and "/_plant/" not in name
        ]
        fitting = [name for name in fitting if name not in chosen]
        if role == "odom":
            fitting = [name for name in fitting if not name.endswith("/ground_truth/odom")]
        if role in chosen.values() or not fitting:
            continue
        if len(fitting) > 1 and f"/{role}" not in fitting:
            raise InputError(
                f"{path}: {' and '.join(fitting)} could each be /{role}. "
                f"Choose one, as in --map /{role}={fitting[0]}."
            )
        chosen[min(fitting, key=len)] = role
    if not TOPICS.keys() & chosen.values():
        raise InputError(
            f"{path}: none of its topics ({', '.join(list(kinds)[:20]) or 'it has none'}) is one "
            "of Panter's. Name them with --map, as in --map /imu=/sensors/imu."
        )
    return chosen


def _read(path: Path, bag: Bag, chosen: Mapping[str, str]) -> tuple[RunSetup, dict[str, _Messages]]:
    store, setup = _typestore(), RunSetup()
    messages: dict[str, _Messages] = defaultdict(_Messages)
    for connection, nanoseconds, data in bag.messages(chosen):
        role = chosen[connection.topic]
        message: Any = store.deserialize_cdr(data, connection.msgtype)
        if role != SETUP_TOPIC:
            messages[role].add(nanoseconds, message, _ALL_TOPICS[role].read(message))
        elif message.data.startswith("{"):
            setup = RunSetup.parse(json.loads(message.data), path)
    return setup, messages


def _typestore() -> Typestore:
    """A sqlite3 bag of Humble's holds no definitions, and rosbags lacks these two."""
    store = get_typestore(Stores.ROS2_HUMBLE)
    fields = ("steering_angle", "steering_angle_velocity", "speed", "acceleration", "jerk")
    definitions = {
        "AckermannDrive": "\n".join(f"float32 {name}" for name in fields),
        "AckermannDriveStamped": "std_msgs/Header header\nAckermannDrive drive",
    }
    for name, text in definitions.items():
        store.register(get_types_from_msg(text, f"ackermann_msgs/msg/{name}"))
    return store


def _clock(path: Path, messages: Mapping[str, _Messages]) -> Callable[[Array], Array]:
    """From the recorder's time to the vehicle's.

    Commands carry no stamp, and a simulator's time does not keep pace with the recorder's.
    """
    stamped = [role for role, topic in messages.items() if topic.is_stamped]
    if not stamped:
        return lambda received: received
    # A command's stamp is its sender's, whose clock may not be the vehicle's.
    measured = [role for role in stamped if not any(map(is_command, messages[role].values))]
    role = max(measured or stamped, key=lambda role: (role == "clock", len(messages[role].stamps)))
    received, stamps = np.asarray(messages[role].received), np.asarray(messages[role].stamps)
    for index in np.flatnonzero(np.diff(stamps) < -_OTHER_CLOCK / 10)[:1]:
        raise InputError(
            f"{path}: time runs backward on /{role}, from {stamps[index]:.3f} to "
            f"{stamps[index + 1]:.3f} s. Record one run a bag, with no restart."
        )
    return lambda times: times + np.interp(times, received, stamps - received)
