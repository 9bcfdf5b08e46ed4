from collections.abc import Mapping, Sequence

_Demand = tuple[tuple[float, ...], tuple[float, ...], float]
_Memory = tuple[float, float, bool, tuple[complex, float] | None]

class Ackermann:
    wheelbase: float
    kingpin_width: float
    max_angle: float
    max_curvature: float
    max_centre_angle: float
    def __init__(self, wheelbase: float, kingpin_width: float, max_angle: float, /) -> None: ...
    def wheel_angles(self, curvature: float, /) -> tuple[float, float]: ...
    def curvature_of_angle(self, angle: float, /) -> float: ...
    def curvature_of_wheels(self, left: float, right: float, /) -> float: ...

class Driver:
    def __init__(self, values: Mapping[str, str], /) -> None: ...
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
        course: Sequence[float] | None,
        dt: float,
        /,
    ) -> _Demand: ...

class Pursuit:
    def __init__(
        self,
        points: Sequence[complex],
        stations: Sequence[float],
        speeds: Sequence[float],
        look_aheads: Sequence[float],
        spacing: float,
        sideways: float,
        along: float,
        turning_radius: float,
        corner_speed: float,
        goal_radius: float,
        final_bearing: float,
        /,
    ) -> None: ...
    def command(
        self, memory: _Memory, x: float, y: float, yaw: float, speed: float, /
    ) -> tuple[tuple[float, float], _Memory]: ...
