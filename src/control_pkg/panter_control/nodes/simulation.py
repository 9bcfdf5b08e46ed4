"""The simulation node: the standard simulation_interfaces services, by way of Gazebo's director."""

import functools
import itertools
import json
import math
import time
from collections.abc import Callable, Sequence
from typing import Any

from geometry_msgs.msg import PoseStamped
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.time import Time
from scipy.spatial.transform import Rotation
from simulation_interfaces import srv
from simulation_interfaces.msg import EntityState, Result, SimulationState, SimulatorFeatures
from std_msgs.msg import String

from panter_common.errors import InputError
from panter_common.names import WORLD_FRAME
from panter_common.topics import PLACED, RESET
from panter_control.nodes.process import Process, run, xyz
from panter_worlds.placement import start_pose
from panter_worlds.running import STANCE, running_record, session_folder
from panter_worlds.world import World, load_world

_FEATURES = """SIMULATION_RESET SIMULATION_RESET_STATE SIMULATION_RESET_SPAWNED ENTITY_STATE_GETTING
ENTITY_STATE_SETTING SIMULATION_STATE_GETTING SIMULATION_STATE_SETTING SIMULATION_STATE_PAUSE
STEP_SIMULATION_SINGLE STEP_SIMULATION_MULTIPLE"""
# In seconds of wall time: for Gazebo to answer, more for each step, and for a vehicle's nodes to
# hear that it has moved.
_PATIENCE, _PATIENCE_A_STEP, _HEARING = 30.0, 0.1, 0.3
# A vehicle that is put deeper (m) than this in the ground is set down on it.
_BURIED = 0.1
_MOST_STEPS = 2**32 - 1


class RefusedError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


class Director:
    """It has a node of its own, so that a service can wait for its reply."""

    def __init__(self, process: Process) -> None:
        self._ending, self._numbers = process.ending, itertools.count(time.monotonic_ns())
        self._replies: dict[str, list[str]] = {}
        self._executor = SingleThreadedExecutor()
        node = Node("_director", use_global_arguments=False, start_parameter_services=False)
        self._executor.add_node(node)
        self._requests = node.create_publisher(String, "/_plant/director/requests", 10)
        node.create_subscription(String, "/_plant/director/replies", self._on_reply, 10)
        self._is_heard = False

    def ask(self, *words: object, patience: float = _PATIENCE) -> list[str]:
        # Until the bridge is up a request is lost, and only this one is harmless to repeat.
        deadline = time.monotonic() + _PATIENCE
        while not self._is_heard and time.monotonic() < deadline and not self._ending.is_set():
            self._is_heard = self._exchange(("state",), 0.3) is not None
        if (reply := self._exchange(words, patience) if self._is_heard else None) is None:
            raise RefusedError(Result.RESULT_OPERATION_FAILED, "Gazebo does not answer.")
        return reply

    def _exchange(self, words: Sequence[object], patience: float) -> list[str] | None:
        number, deadline = str(next(self._numbers)), time.monotonic() + patience
        self._requests.publish(String(data=" ".join(map(str, (number, *words)))))
        while number not in self._replies and time.monotonic() < deadline:
            if self._ending.is_set():
                break
            self._executor.spin_once(timeout_sec=0.1)
        return self._replies.pop(number, None)

    def _on_reply(self, message: String) -> None:
        number, *words = message.data.split()
        self._replies = {number: words}


class Simulation:
    def __init__(self, process: Process) -> None:
        self._process, self._director = process, Director(process)
        self._is_stopped = False
        self._publishers = {
            topic: process.node.create_publisher(PoseStamped, topic, 10)
            for topic in (PLACED, RESET)
        }
        for name, kind, answer in (
            ("get_simulator_features", srv.GetSimulatorFeatures, self._features),
            ("reset_simulation", srv.ResetSimulation, self._reset),
            ("get_entity_state", srv.GetEntityState, self._get_entity),
            ("set_entity_state", srv.SetEntityState, self._set_entity),
            ("get_simulation_state", srv.GetSimulationState, self._get_state),
            ("set_simulation_state", srv.SetSimulationState, self._set_state),
            ("step_simulation", srv.StepSimulation, self._step),
        ):
            process.node.create_service(kind, f"/{name}", functools.partial(_served, answer))

    def _features(self, _: Any, response: Any) -> None:
        response.features.features = [
            getattr(SimulatorFeatures, name) for name in _FEATURES.split()
        ]

    def _reset(self, request: Any, _: Any) -> str:
        scope = request.scope or request.SCOPE_ALL
        if scope != request.SCOPE_ALL and scope & request.SCOPE_TIME:
            raise RefusedError(
                Result.RESULT_FEATURE_UNSUPPORTED,
                "The time cannot be reset, since gz_ros2_control would stop until it came round "
                "again.",
            )
        state, spawned = (
            int(bool(scope & bit)) for bit in (request.SCOPE_STATE, request.SCOPE_SPAWNED)
        )
        self._director.ask("reset", state, spawned)
        for name in _vehicles() if state else ():
            self._tell(name, self._located("get", name), RESET, PLACED)
        return "The time goes on." * bool(scope & request.SCOPE_TIME)

    def _get_entity(self, request: Any, response: Any) -> None:
        response.state = self._located("get", request.entity)

    def _set_entity(self, request: Any, response: Any) -> str:
        state, name = request.state, request.entity
        if state.header.frame_id not in ("", "world", WORLD_FRAME):
            raise RefusedError(
                Result.RESULT_FEATURE_UNSUPPORTED, f"Give the state in the frame {WORLD_FRAME}."
            )
        place, turn = (
            xyz(state.pose.position),
            [*xyz(state.pose.orientation), state.pose.orientation.w],
        )
        motion = [*xyz(state.twist.linear), *xyz(state.twist.angular)]
        if (
            not all(abs(each) < 1e6 for each in (*place, *motion))
            or not abs(math.hypot(*turn) - 1) < 0.01
        ):
            raise RefusedError(
                response.INVALID_POSE, "Give finite numbers, and a quaternion of length 1."
            )
        note = ""
        if name in _vehicles():
            try:
                x, y, z, *angles = self._on_ground(name, place, Rotation.from_quat(turn))
            except InputError as error:
                raise RefusedError(response.INVALID_POSE, str(error)) from None
            if z > place[2] + _BURIED:
                place, turn = (x, y, z), Rotation.from_euler("xyz", angles).as_quat().tolist()
                note = f"That is under the ground, so it is set down there, at z = {z:.2f} m."
        placed = self._located("set", *map(float, (*place, *turn, *motion)), name)
        if name in _vehicles():
            self._tell(name, placed, PLACED)
        return note

    def _get_state(self, _: Any, response: Any) -> None:
        response.state.state = self._state()

    def _set_state(self, request: Any, response: Any) -> None:
        wanted, state = request.state.state, self._state()
        if wanted == state:
            raise RefusedError(response.ALREADY_IN_TARGET_STATE, "It is in that state already.")
        if wanted == SimulationState.STATE_QUITTING:
            self._process.ending.set()
        elif wanted == SimulationState.STATE_PAUSED and state == SimulationState.STATE_STOPPED:
            raise RefusedError(
                response.INCORRECT_TRANSITION, "A stopped simulation can only be played."
            )
        elif wanted > SimulationState.STATE_QUITTING:
            raise RefusedError(Result.RESULT_FEATURE_UNSUPPORTED, "The world cannot be unloaded.")
        else:
            self._director.ask("play" if wanted == SimulationState.STATE_PLAYING else "pause")
            if wanted == SimulationState.STATE_STOPPED:
                self._reset(srv.ResetSimulation.Request(), None)
            self._is_stopped = wanted == SimulationState.STATE_STOPPED

    def _step(self, request: Any, _: Any) -> None:
        if self._state() != SimulationState.STATE_PAUSED or request.steps > _MOST_STEPS:
            message = f"Pause the simulation first, and take at most {_MOST_STEPS} steps."
            raise RefusedError(Result.RESULT_OPERATION_FAILED, message)
        self._director.ask(
            "step", request.steps, patience=_PATIENCE + _PATIENCE_A_STEP * request.steps
        )

    def _state(self) -> int:
        is_paused = self._director.ask("state") == ["ok", "paused"]
        self._is_stopped &= is_paused
        if self._is_stopped:
            return int(SimulationState.STATE_STOPPED)
        return int(SimulationState.STATE_PAUSED if is_paused else SimulationState.STATE_PLAYING)

    def _located(self, *words: object) -> EntityState:
        """The last word is the model's name."""
        outcome, *numbers = self._director.ask(*words)
        if outcome == "unknown":
            message = (
                f'The world has no model "{words[-1]}". Its vehicles are: {", ".join(_vehicles())}.'
            )
            raise RefusedError(Result.RESULT_NOT_FOUND, message)
        if outcome == "fixed":
            message = f'"{words[-1]}" is static, and the tyres would still feel it where it was.'
            raise RefusedError(Result.RESULT_OPERATION_FAILED, message)
        seconds, *values = map(float, numbers)
        state, taken = EntityState(), iter(values)
        state.header.frame_id, state.header.stamp = (
            WORLD_FRAME,
            Time(nanoseconds=round(seconds * 1e9)).to_msg(),
        )
        for vector in (
            state.pose.position,
            state.pose.orientation,
            state.twist.linear,
            state.twist.angular,
        ):
            for axis in vector.get_fields_and_field_types():
                setattr(vector, axis, next(taken))
        return state

    def _tell(self, name: str, state: EntityState, *topics: str) -> None:
        """The vehicle's own nodes."""
        message = PoseStamped(pose=state.pose)
        message.header.stamp, message.header.frame_id = state.header.stamp, name
        for topic in topics:
            self._publishers[topic].publish(message)
        time.sleep(_HEARING)

    def _on_ground(self, name: str, place: Sequence[float], turn: Rotation) -> Sequence[float]:
        stance = json.loads((session_folder() / f"{name}.vehicle" / STANCE).read_text())
        return start_pose(stance, self._world, (*place[:2], turn.as_euler("xyz")[2], place[2]))

    @functools.cached_property
    def _world(self) -> World:
        record = running_record()
        return load_world(record["world"], int(record["seed"]))


def _served(answer: Callable[[Any, Any], str | None], request: Any, response: Any) -> Any:
    try:
        result = Result(result=Result.RESULT_OK, error_message=answer(request, response) or "")
    except RefusedError as error:
        result = Result(result=error.code, error_message=str(error))
    if hasattr(response, "result"):
        response.result = result
    return response


def _vehicles() -> list[str]:
    return sorted(path.parent.stem for path in session_folder().glob(f"*.vehicle/{STANCE}"))


def _simulate(process: Process) -> None:
    Simulation(process)
    process.spin()


def main() -> int:
    return run("simulation", _simulate)
