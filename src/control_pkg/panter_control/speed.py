"""Speed control: one torque for every driven wheel, and the brake that holds on a hill."""

from panter_description.vehicle import Vehicle

# The loop's bandwidth (rad/s), well inside the motors' lag and the tyres' wind-up.
BANDWIDTH = 6.0
# Below this speed (m/s) a stop is handed to the brake.
HOLD_SPEED = 0.15
# Rolling against the command by this much (m/s) applies the brake, which then lets go over
# RELEASE_TIME (s) while the torque builds.
ROLLBACK_SPEED = 0.05
RELEASE_TIME = 0.6


class SpeedControl:
    """A PI loop whose gains follow from the vehicle's inertia."""

    def __init__(self, vehicle: Vehicle) -> None:
        radius = vehicle.rolling_radius
        inertia = vehicle.mass * radius + sum(vehicle.wheel_inertias) / radius
        self._gain = BANDWIDTH * inertia / sum(vehicle.driven)
        self._limit = vehicle.max_wheel_torque
        self._power = vehicle.motors.power * radius
        self._top_speed = vehicle.motors.top_speed
        self.reset()

    def reset(self) -> None:
        self._integral = 0.0
        self._brake = 0.0
        self._holding = False
        # The way that it last moved because it was told to: slowing from that is no rollback.
        self._driven_way = 0.0

    def update(self, target: float, speed: float, dt: float) -> tuple[float, float]:
        """The torque (Nm a wheel) and the brake (0 to 1) that bring `speed` to `target`."""
        if target == 0 and (self._holding or abs(speed) < HOLD_SPEED):
            self.reset()
            self._holding = True
            return 0.0, 1.0
        self._holding = False

        error = max(-self._top_speed, min(self._top_speed, target)) - speed
        limit = min(self._limit, self._power / max(abs(speed), 1e-6))
        wanted = self._gain * error + self._integral
        # Anti-windup: the integral rests while it would only push further into the limit.
        if abs(wanted) < limit or wanted * error < 0:
            self._integral += self._gain * BANDWIDTH / 4 * error * dt

        if abs(speed) < ROLLBACK_SPEED:
            self._driven_way = 0.0
        elif speed * target > 0 or abs(speed) > 1:
            self._driven_way = speed
        if speed * target < 0 and abs(speed) > ROLLBACK_SPEED and speed * self._driven_way <= 0:
            self._brake = 1.0
        else:
            self._brake = max(0.0, self._brake - dt / RELEASE_TIME)
        return max(-limit, min(limit, wanted)), self._brake
