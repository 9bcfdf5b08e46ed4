from collections.abc import Mapping, Sequence
from typing import Any, Protocol, TypedDict, type_check_only

# The fields of a struct in parameters/, by name.
_Settings = Mapping[str, Any]

# Every class that pybind11 makes has its metaclass.
@type_check_only
class _Pybind11Type(type): ...

@type_check_only
class _Demand(TypedDict):
    torques: tuple[float, ...]
    steering: tuple[float, ...]
    brakes: tuple[float, ...]

@type_check_only
class _PursuitState(TypedDict):
    progress: float
    error: float
    finished: bool
    has_started: bool
    last_position: complex
    last_speed: float

@type_check_only
class _MeasuredMotion(Protocol):
    @property
    def speed(self) -> float: ...
    @property
    def yaw_rate(self) -> float: ...
    @property
    def left(self) -> float: ...
    @property
    def right(self) -> float: ...

class Ackermann(metaclass=_Pybind11Type):
    def __init__(self, wheelbase: float, kingpin_width: float, max_angle: float, /) -> None: ...
    @property
    def wheelbase(self) -> float: ...
    @property
    def kingpin_width(self) -> float: ...
    @property
    def max_angle(self) -> float: ...
    @property
    def max_curvature(self) -> float: ...
    @property
    def max_centre_angle(self) -> float: ...
    def wheel_angles(self, curvature: float, /) -> tuple[float, float]: ...
    def curvature_of_angle(self, angle: float, /) -> float: ...
    def curvature_of_wheels(self, left: float, right: float, /) -> float: ...

class Driver(metaclass=_Pybind11Type):
    def __init__(self, settings: _Settings, /) -> None: ...
    def by_torque(
        self,
        torques: Sequence[float],
        steering: Sequence[float],
        is_centre_angle: bool,
        brakes: Sequence[float],
        /,
    ) -> _Demand: ...
    def by_velocity(
        self,
        speed: float,
        yaw_rate: float,
        curvature: float | None,
        wheel_speeds: Sequence[float],
        motion: _MeasuredMotion | None,
        dt: float,
        /,
    ) -> _Demand: ...

class PurePursuit(metaclass=_Pybind11Type):
    def __init__(self, settings: _Settings, /) -> None: ...
    @staticmethod
    def initial_state() -> _PursuitState: ...
    def command(
        self, state: _PursuitState, x: float, y: float, yaw: float, speed: float, /
    ) -> tuple[tuple[float, float], _PursuitState]: ...
