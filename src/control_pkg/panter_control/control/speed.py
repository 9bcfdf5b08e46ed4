"""Speed control: one torque for every driven wheel, and the brake where motors are not enough."""

import math

from panter_description.vehicle import Vehicle

# The loop's bandwidth (rad/s), well inside the tyres' wind-up. It also keeps within this share of
# the motors' own.
BANDWIDTH, MOTOR_SHARE = 6.0, 0.5
# An error that closes this fast (m/s²) needs no more effort. Even ice allows more.
CLOSING_RATE = 0.6
# The measured acceleration is smoothed over this long (s).
SMOOTHING = 0.1
# Below this speed (m/s) a stop is handed to the brake.
HOLD_SPEED = 0.15
# Rolling against the command by this much (m/s) applies the brake, which then lets go over
# RELEASE_TIME (s) while the torque builds.
ROLLBACK_SPEED = 0.05
RELEASE_TIME = 0.6


class SpeedControl:
    """A PI loop whose gains follow from the vehicle's inertia."""

    def __init__(self, vehicle: Vehicle) -> None:
        radius, driven = vehicle.rolling_radius, sum(vehicle.driven)
        inertia = vehicle.mass * radius + sum(vehicle.wheel_inertias) / radius
        self._bandwidth = min(BANDWIDTH, MOTOR_SHARE / max(vehicle.motors.lag, 1e-6))
        self._gain = self._bandwidth * inertia / driven
        self._limit = vehicle.max_wheel_torque
        self._power = vehicle.motors.power * radius
        self._top_speed = vehicle.motors.top_speed
        self._full_brake = max(1.0, sum(corner.brake_torque for corner in vehicle.corners) / driven)
        self.reset()

    def reset(self) -> None:
        self._integral = 0.0
        self._speed: float | None = None
        self._acceleration = 0.0
        self._retarder = self._short_for = self._catch = 0.0
        self._holding = False
        # The way that it last moved because it was told to: slowing from that is no rollback.
        self._driven_way = 0.0

    def update(
        self, target: float, speed: float, dt: float, slip: float = 0.0
    ) -> tuple[float, float]:
        """The torque (Nm per wheel) and the brake (0 to 1) that bring `speed` to `target`.

        The wheels run `slip` faster. Learning that must not look like a loss of acceleration.
        """
        if target == 0 and (self._holding or abs(speed) < HOLD_SPEED):
            self.reset()
            self._holding = True
            return 0.0, 1.0
        self._holding = False
        change = 0.0 if self._speed is None else speed + slip - self._speed
        self._acceleration += (change - self._acceleration * dt) / (SMOOTHING + dt)
        self._speed = speed + slip

        error = max(-self._top_speed, min(self._top_speed, target)) - speed
        limit = min(self._limit, self._power / max(abs(speed), 1e-6))
        wanted = self._gain * error + self._integral
        # Traction control cuts the torque unseen, so the integral also rests while the error is
        # closing anyway.
        closing = self._acceleration * math.copysign(1, error) / CLOSING_RATE
        more = self._gain * self._bandwidth / 4 * error * dt
        needed = more * max(0.0, min(1.0, 1 - closing))
        is_short = abs(wanted) >= limit and wanted * speed < 0
        self._short_for = self._short_for + dt if is_short else 0.0
        if self._retarder > 0 or self._short_for > 2 * SMOOTHING:
            # The motors cannot hold it back, so the integral goes on in the brake.
            share = abs(needed) if error * speed < 0 else -abs(more)
            self._retarder = max(0.0, min(1.0, self._retarder + share / self._full_brake))
        elif abs(wanted) < limit or wanted * error < 0:
            self._integral += needed
        self._catch_rollback(target, speed, dt)
        return max(-limit, min(limit, wanted)), max(self._retarder, self._catch)

    def _catch_rollback(self, target: float, speed: float, dt: float) -> None:
        if abs(speed) < ROLLBACK_SPEED:
            self._driven_way = 0.0
        elif speed * target > 0 or abs(speed) > 1:
            self._driven_way = speed
        if speed * target < 0 and abs(speed) > ROLLBACK_SPEED and speed * self._driven_way <= 0:
            self._catch = 1.0
        else:
            self._catch = max(0.0, self._catch - dt / RELEASE_TIME)
