"""The simulation node, which serves the standard services of simulation_interfaces."""

import contextlib
import functools
import re
import time
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import PoseStamped
from rclpy.time import Time
from scipy.spatial.transform import Rotation
from simulation_interfaces import srv
from simulation_interfaces.msg import EntityState, Result, SimulationState, SimulatorFeatures
from std_msgs.msg import String

from panter_common.names import WORLD_FRAME
from panter_common.topics import PLACED, RESET
from panter_control.nodes.gazebo_client import (
    MAX_MAGNITUDE,
    REPLY_TIMEOUT,
    GazeboClient,
    RefusedError,
    checked_pose,
    refused_as,
)
from panter_control.nodes.process import NodeProcess, run, xyz
from panter_control.nodes.spawner import Spawner
from panter_worlds.placement import start_pose
from panter_worlds.running import running_record, session_folder
from panter_worlds.running_vehicles import RunningVehicle, running_vehicles
from panter_worlds.world import World, load_world

_FEATURES = """SIMULATION_RESET SIMULATION_RESET_STATE SIMULATION_RESET_SPAWNED ENTITY_STATE_GETTING
ENTITY_STATE_SETTING SIMULATION_STATE_GETTING SIMULATION_STATE_SETTING SIMULATION_STATE_PAUSE
STEP_SIMULATION_SINGLE STEP_SIMULATION_MULTIPLE SPAWNING DELETING"""
_TIMEOUT_PER_STEP = 0.1  # s of wall time
# A service waits this long (s of wall time) for a vehicle's nodes to receive its new pose.
_DELIVERY_TIME = 0.3
# A vehicle that would be deeper than this (m) in the ground is placed on the ground instead.
_MAX_PENETRATION = 0.1
_MAX_STEPS = 2**32 - 1


class Simulation:
    def __init__(self, process: NodeProcess) -> None:
        self._process, self._gazebo = process, GazeboClient(process)
        self.spawner = Spawner(process, self._gazebo, lambda: self._world)
        self._is_stopped = False
        self._publishers = {
            topic: process.node.create_publisher(PoseStamped, topic, 10)
            for topic in (PLACED, RESET)
        }
        for name, service_type, answer in (
            ("get_simulator_features", srv.GetSimulatorFeatures, self._features),
            ("reset_simulation", srv.ResetSimulation, self._reset),
            ("spawn_entity", srv.SpawnEntity, self.spawner.spawn),
            ("delete_entity", srv.DeleteEntity, self._delete),
            ("get_entities", srv.GetEntities, self._get_entities),
            ("get_entity_state", srv.GetEntityState, self._get_entity),
            ("set_entity_state", srv.SetEntityState, self._set_entity),
            ("get_simulation_state", srv.GetSimulationState, self._get_state),
            ("set_simulation_state", srv.SetSimulationState, self._set_state),
            ("step_simulation", srv.StepSimulation, self._step),
        ):
            process.node.create_service(service_type, f"/{name}", functools.partial(_serve, answer))
        process.node.create_subscription(
            String, "/_plant/control/gazebo_resets", self._on_gazebo_reset, 1
        )

    def _features(self, _: Any, response: Any) -> None:
        response.features.features = [
            getattr(SimulatorFeatures, name) for name in _FEATURES.split()
        ]
        response.features.spawn_formats = ["yaml"]

    def _reset(self, request: Any, _: Any) -> str:
        scope = request.scope or request.SCOPE_ALL
        if scope != request.SCOPE_ALL and scope & request.SCOPE_TIME:
            raise RefusedError(
                Result.RESULT_FEATURE_UNSUPPORTED,
                "The time cannot be reset: gz_ros2_control would stop until the clock reached its "
                "old value.",
            )
        state, spawned = (
            int(bool(scope & bit)) for bit in (request.SCOPE_STATE, request.SCOPE_SPAWNED)
        )
        self._gazebo.request("reset", state, spawned)
        if state:
            self._announce_reset()
        return "The time goes on." * bool(scope & request.SCOPE_TIME)

    def _on_gazebo_reset(self, _: String) -> None:
        """Tells the vehicles' nodes that a user has reset Gazebo through its own service."""
        log = self._process.node.get_logger()
        try:
            self._announce_reset()
            log.info("Gazebo has been reset. The time goes on.")
        except RefusedError as error:
            log.error(f"The vehicles' nodes were not told of Gazebo's reset. {error}")

    def _announce_reset(self) -> None:
        for name in self._gazebo.models():
            if name in _vehicles():
                self._publish_pose(name, self._request_state("get", name), RESET, PLACED)

    def _delete(self, request: Any, _: Any) -> None:
        self._request_for_model("remove", request.entity)

    def _get_entities(self, request: Any, response: Any) -> None:
        filters = request.filters
        if filters.categories or filters.tags.tags or filters.bounds.points:
            raise RefusedError(Result.RESULT_FEATURE_UNSUPPORTED, "Filter by name only.")
        try:
            pattern = re.compile(filters.filter)
        except re.error as error:
            message = f'"{filters.filter}" is not a regular expression: {error}.'
            raise RefusedError(Result.RESULT_OPERATION_FAILED, message) from None
        response.entities = sorted(filter(pattern.search, self._gazebo.models()))

    def _get_entity(self, request: Any, response: Any) -> None:
        response.state = self._request_state("get", request.entity)

    def _set_entity(self, request: Any, response: Any) -> str:
        state, name = request.state, request.entity
        position, orientation = checked_pose(state.header, state.pose, response.INVALID_POSE)
        motion = [*xyz(state.twist.linear), *xyz(state.twist.angular)]
        if not all(abs(each) < MAX_MAGNITUDE for each in motion):
            raise RefusedError(response.INVALID_POSE, "Give finite numbers for the velocity.")
        note = ""
        if vehicle := _vehicles().get(name):
            yaw = Rotation.from_quat(orientation).as_euler("xyz")[2]
            with refused_as(response.INVALID_POSE):
                x, y, z, *angles = start_pose(
                    vehicle.stance, self._world, (*position[:2], yaw, position[2])
                )
                vehicle.check_room(vehicle.start_box.at((x, y, z, yaw)), is_start=False)
            if z > position[2] + _MAX_PENETRATION:
                position, orientation = (
                    (x, y, z),
                    Rotation.from_euler("xyz", angles).as_quat().tolist(),
                )
                note = f"That is under the ground, so it is set down there, at z = {z:.2f} m."
        placed = self._request_state("set", *map(float, (*position, *orientation, *motion)), name)
        if name in _vehicles():
            self._publish_pose(name, placed, PLACED)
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
            self._gazebo.request("play" if wanted == SimulationState.STATE_PLAYING else "pause")
            if wanted == SimulationState.STATE_STOPPED:
                self._reset(srv.ResetSimulation.Request(), None)
            self._is_stopped = wanted == SimulationState.STATE_STOPPED

    def _step(self, request: Any, _: Any) -> None:
        if self._state() != SimulationState.STATE_PAUSED or request.steps > _MAX_STEPS:
            message = f"Pause the simulation first, and take at most {_MAX_STEPS} steps."
            raise RefusedError(Result.RESULT_OPERATION_FAILED, message)
        self._gazebo.request(
            "step", request.steps, timeout=REPLY_TIMEOUT + _TIMEOUT_PER_STEP * request.steps
        )

    def _state(self) -> int:
        is_paused = self._gazebo.is_paused()
        self._is_stopped &= is_paused
        if self._is_stopped:
            return int(SimulationState.STATE_STOPPED)
        return int(SimulationState.STATE_PAUSED if is_paused else SimulationState.STATE_PLAYING)

    def _request_for_model(self, *words: object) -> list[str]:
        """Returns the rest of Gazebo's reply. The last word is the model's name."""
        outcome, *rest = self._gazebo.request(*words).split()
        if outcome == "unknown":
            message = (
                f'The world has no model "{words[-1]}". Its vehicles are: {", ".join(_vehicles())}.'
            )
            raise RefusedError(Result.RESULT_NOT_FOUND, message)
        if outcome == "fixed":
            message = f'"{words[-1]}" is static, and the tyres would still feel it where it was.'
            raise RefusedError(Result.RESULT_OPERATION_FAILED, message)
        return rest

    def _request_state(self, *words: object) -> EntityState:
        """Sends a "get" or a "set" request, and returns the model's state from the reply."""
        seconds, *values = map(float, self._request_for_model(*words))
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

    def _publish_pose(self, name: str, state: EntityState, *topics: str) -> None:
        """Publishes a vehicle's new pose on `topics`, for that vehicle's nodes."""
        message = PoseStamped(pose=state.pose)
        message.header.stamp, message.header.frame_id = state.header.stamp, name
        for topic in topics:
            self._publishers[topic].publish(message)
        time.sleep(_DELIVERY_TIME)

    @functools.cached_property
    def _world(self) -> World:
        record = running_record()
        return load_world(record["world"], int(record["seed"]))


def _serve(answer: Callable[[Any, Any], str | None], request: Any, response: Any) -> Any:
    """Runs one service. `answer` fills in the response, and may return a note for the user."""
    try:
        result = Result(result=Result.RESULT_OK, error_message=answer(request, response) or "")
    except RefusedError as error:
        result = Result(result=error.code, error_message=str(error))
    if hasattr(response, "result"):
        response.result = result
    return response


def _vehicles() -> dict[str, RunningVehicle]:
    return {vehicle.name: vehicle for vehicle in running_vehicles(session_folder())}


def _simulate(process: NodeProcess) -> None:
    with contextlib.closing(Simulation(process).spawner):
        process.spin()


def main() -> int:
    return run("simulation", _simulate)
