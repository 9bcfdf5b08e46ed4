"""Reads a log from a ROS 2 bag in sqlite3 or MCAP: a recording, or one from `ros2 bag record`."""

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
from panter.logs.signal_names import UNITS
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
# A stamp that differs from the bag's clock by more than this (s) comes from another clock.
_MAX_CLOCK_DIFFERENCE = 1.0


@dataclass
class _Messages:
    """The messages of one topic, as columns. Times are in seconds, and a missing stamp is NaN."""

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
        """Whether the stamps are set. Many nodes leave them at zero."""
        return self.stamps[-1] > 0


def read_bag_log(path: Path, mapping: Mapping[str, str]) -> Log:
    """Returns the bag's signals. `mapping` gives the user's topic for a standard topic name."""
    with contextlib.ExitStack() as stack, reporting_damage(path):
        bag = Bag(path, stack)
        chosen = _choose_topics(path, bag.connections, mapping)
        setup, messages = _read_messages(path, bag, chosen)

    clock = _clock_conversion(path, messages)
    signals: dict[str, Signal] = {}
    for role in (role for role in TOPICS if role in messages):
        topic = messages[role]
        times = clock(np.asarray(topic.received))
        stamps = np.asarray(topic.stamps)
        if topic.is_stamped and np.median(np.abs(stamps - times)) < _MAX_CLOCK_DIFFERENCE:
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


def _choose_topics(
    path: Path, connections: Sequence[Connection], mapping: Mapping[str, str]
) -> dict[str, str]:
    """Returns each of the bag's topics to read, with its role: the standard topic it stands for.

    A topic is chosen by --map, or by its name in any namespace.
    """
    message_types = {
        each.topic: each.msgtype.rpartition("/")[2] for each in connections if each.msgcount
    }
    chosen: dict[str, str] = {}
    for role, title in mapping.items():
        if role in TOPICS and (name := f"/{title.lstrip('/')}") in message_types:
            if not TOPICS[role].accepts(message_types[name]):
                raise InputError(
                    f"{path}: {name} is a {message_types[name]}, but /{role} must be a "
                    f"{TOPICS[role].kind}. Change the --map."
                )
            chosen[name] = role
    for role, topic in _ALL_TOPICS.items():
        candidates = [
            name
            for name, kind in message_types.items()
            if topic.accepts(kind) and name.endswith(f"/{role}") and "/_plant/" not in name
        ]
        candidates = [name for name in candidates if name not in chosen]
        if role == "odom":
            candidates = [name for name in candidates if not name.endswith("/ground_truth/odom")]
        if role in chosen.values() or not candidates:
            continue
        if len(candidates) > 1 and f"/{role}" not in candidates:
            raise InputError(
                f"{path}: {' and '.join(candidates)} could each be /{role}. "
                f"Choose one, as in --map /{role}={candidates[0]}."
            )
        chosen[min(candidates, key=len)] = role
    if not TOPICS.keys() & chosen.values():
        listed = ", ".join(list(message_types)[:20]) or "it has none"
        raise InputError(
            f"{path}: none of its topics ({listed}) is one "
            "of Panter's. Name them with --map, as in --map /imu=/sensors/imu."
        )
    return chosen


def _read_messages(
    path: Path, bag: Bag, chosen: Mapping[str, str]
) -> tuple[RunSetup, dict[str, _Messages]]:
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
    """Returns Humble's message types, with those of ackermann_msgs, which rosbags lacks."""
    store = get_typestore(Stores.ROS2_HUMBLE)
    fields = ("steering_angle", "steering_angle_velocity", "speed", "acceleration", "jerk")
    definitions = {
        "AckermannDrive": "\n".join(f"float32 {name}" for name in fields),
        "AckermannDriveStamped": "std_msgs/Header header\nAckermannDrive drive",
    }
    for name, text in definitions.items():
        store.register(get_types_from_msg(text, f"ackermann_msgs/msg/{name}"))
    return store


def _clock_conversion(path: Path, messages: Mapping[str, _Messages]) -> Callable[[Array], Array]:
    """Returns a function from the time at which a message was received to the vehicle's time.

    Most commands have no stamp, and a simulator's clock does not run at the recorder's rate.
    """
    stamped = [role for role, topic in messages.items() if topic.is_stamped]
    if not stamped:
        return lambda received: received
    # A command is stamped by its sender, whose clock may differ from the vehicle's.
    measured = [role for role in stamped if not any(map(is_command, messages[role].values))]
    role = max(measured or stamped, key=lambda role: (role == "clock", len(messages[role].stamps)))
    received, stamps = np.asarray(messages[role].received), np.asarray(messages[role].stamps)
    for index in np.flatnonzero(np.diff(stamps) < -_MAX_CLOCK_DIFFERENCE / 10)[:1]:
        raise InputError(
            f"{path}: time runs backward on /{role}, from {stamps[index]:.3f} to "
            f"{stamps[index + 1]:.3f} s. Record one run a bag, with no restart."
        )
    return lambda times: times + np.interp(times, received, stamps - received)
