"""Under `WheelSpeeds`, each motor holds the speed of its own wheel, within its limits."""

import math

import numpy as np
import pytest
from pytest import approx
from trial_engine import ENGINE

from panter import Batch, InputError, Simulation, Torque, Velocity, WheelSpeeds, load_vehicle, rigs
from panter.manoeuvres.trace import trace_run
from panter_description.mechanics.model_limits import longest_stable_step

WEIGHT, RADIUS, MAX_TORQUE = 842.55 * 9.81, 0.343 - 842.55 * 9.81 / 4 / 83_000 / 3, 32 * 15
LIGHT_WHEELS = {"wheels.front.mass": 8, "wheels.rear.mass": 8, "motors.rotor_inertia": 0}
VEHICLES = {
    "stock": {},
    "tall": {"payload.mass": 200, "payload.position": [1.1, 0, 2.0]},
    "laden": {"payload.mass": 400},
    "light wheels": LIGHT_WHEELS,
    "light wheels on quick motors": {**LIGHT_WHEELS, "motors.lag": 0},
    "slow motors": {"motors.lag": 0.15},
    "rear-driven": {"motors.layout": "rear"},
}
EACH_VEHICLE = pytest.mark.parametrize("keys", VEHICLES.values(), ids=VEHICLES)


def simulation(keys, **options):
    vehicle = load_vehicle(overrides=keys)
    return Simulation(vehicle, step=longest_stable_step(vehicle), engine=ENGINE, **options)


def driven(sim, states, field="wheel_speeds"):
    return np.array([getattr(state, field) for state in states])[:, list(sim.vehicle.driven)]


@EACH_VEHICLE
@pytest.mark.parametrize("surface", ["dry_asphalt", "ice"])
def test_the_wheels_settle_at_their_speed_and_the_vehicle_rolls_on_them(keys, surface):
    with simulation(keys, surface=surface) as sim:
        states = trace_run(sim, WheelSpeeds(6), 10)
    assert driven(sim, states).max() < 1.3 * 6
    assert driven(sim, states[-100:]) == approx(6, rel=0.005)
    assert np.ptp(driven(sim, states[-100:], "wheel_torques"), axis=0).max() < 0.02 * MAX_TORQUE
    assert states[-1].speed == approx(6 * RADIUS, rel=0.02)


@EACH_VEHICLE
def test_on_a_stand_each_wheel_takes_its_own_speed_and_only_its_friction(keys):
    vehicle, speeds = load_vehicle(overrides=keys), np.array([12, -7, 0.5, 30])
    with rigs.on_stand(vehicle, longest_stable_step(vehicle), engine=ENGINE) as sim:
        state = sim.run(WheelSpeeds(speeds), 4)
    speeds = speeds * vehicle.driven
    assert state.wheel_speeds == approx(speeds, abs=0.01)
    assert state.wheel_torques == approx(0.05 * speeds + 1.0 * np.sign(speeds), abs=0.1)


@pytest.mark.parametrize("surface", ["gravel", "ice"])
def test_it_follows_speeds_that_change_20_times_a_second(surface):
    def command(state):
        phase = 2 * math.floor(20 * state.time) / 20
        return WheelSpeeds([3 - 3 * math.cos(phase), 2 - 2 * math.cos(phase)] * 2)

    with simulation({}, surface=surface) as sim:
        states = trace_run(sim, command, 6)
    errors = [np.subtract(state.wheel_speeds, command(state).wheels) for state in states]
    # The command's own steps are up to 0.3 rad/s.
    assert np.sqrt(np.mean(np.square(errors))) < 0.3


def test_a_skid_turn_is_slower_than_its_wheels_and_has_no_traction_control():
    with simulation({}, surface="hard_snow") as sim:
        state = sim.run(WheelSpeeds((-4, 4, -4, 4)), 5)
    assert state.wheel_speeds == approx((-4, 4, -4, 4), rel=0.01)
    # Four equal Coulomb frictions have no moment about the middle at this yaw rate.
    track, wheelbase = 1.36356, 2.20486
    assert state.yaw_rate == approx(8 * RADIUS / (track + wheelbase**2 / track), rel=0.1)


def test_traction_control_acts_if_it_is_asked_for():
    with simulation({"motors.traction_control": True}, surface="ice") as sim:
        assert max(sim.run(WheelSpeeds(20), 1).wheel_slips) < 0.3


def test_the_steering_turns_it_as_ackermanns_geometry_says():
    turning_radius, half_track = 2.20486 / math.tan(0.2), 1.36356 / 2
    radii = [math.hypot(x, turning_radius + y) for x in (2.2, 0) for y in (-half_track, half_track)]
    with simulation({}, surface="dry_asphalt") as sim:
        state = sim.run(WheelSpeeds(0.1 * np.array(radii) / RADIUS, steering=0.2), 5)
    assert state.yaw_rate == approx(0.1, rel=0.02)


def test_the_motors_keep_their_limits_of_torque_and_speed():
    with simulation({}, surface="dry_asphalt") as sim:
        states = trace_run(sim, WheelSpeeds(1e308), 12)
    assert driven(sim, states, "wheel_torques").max() == approx(MAX_TORQUE, rel=0.001)
    assert driven(sim, states[-1:]) * RADIUS == approx(55 / 3.6, rel=0.01)


def test_the_loops_do_not_wind_up_while_the_battery_limits_them():
    with simulation({"battery.max_c_rate": 0.4}, surface="dry_asphalt") as sim:
        states = trace_run(sim, WheelSpeeds(20), 12)
    assert max(state.current for state in states) == approx(0.4 * 15_000 / 48, rel=0.02)
    assert driven(sim, states).max() == approx(20, rel=0.02)


@pytest.mark.parametrize("charge", [0.9, 1.0])
@pytest.mark.parametrize("speed", [3, -3])
def test_on_a_slope_the_speed_holds_up_and_down_even_with_a_full_battery(speed, charge):
    with simulation({"battery.state_of_charge": charge}, world="slope:25") as sim:
        state = sim.run(WheelSpeeds(speed), 5)
    assert state.wheel_speeds == approx([speed] * 4, rel=0.01)
    if speed > 0:
        angle = math.atan(0.25)
        pull = WEIGHT * (math.sin(angle) + 0.035 * math.cos(angle))
        assert sum(state.wheel_torques) == approx(pull * RADIUS, rel=0.03)


@pytest.mark.parametrize(
    "keys",
    [*VEHICLES.values(), {"motors.nominal_torque": 3}, {"battery.state_of_charge": 0}],
    ids=[*VEHICLES, "weak", "empty"],
)
def test_zero_stops_it_on_a_slope_and_holds_it_with_no_torque(keys):
    with simulation(keys, world="slope:30", pose=(0, 0, math.pi), surface="dry_asphalt") as sim:
        sim.run(Torque(0), 1)
        stopped = sim.run(WheelSpeeds(0), 10)
        later = sim.run(WheelSpeeds(0), 20)
    assert math.dist(stopped.position, later.position) < 0.005
    assert later.wheel_torques == approx([0] * 4, abs=1e-6)


def test_an_empty_battery_moves_nothing():
    with simulation({"battery.state_of_charge": 0}) as sim:
        assert sim.run(WheelSpeeds(10), 3).distance < 0.001


def test_a_wheel_with_no_working_motor_rolls_freely():
    with simulation({"motors.layout": "rear"}, surface="dry_asphalt") as sim:
        sim.fail("motor.rear_left")
        state = sim.run(WheelSpeeds((0, -5, 20, 6)), 6)
    assert state.wheel_speeds == approx([6] * 4, rel=0.02)
    assert state.wheel_torques[:3] == (0, 0, 0)


def test_it_takes_over_from_another_command_with_no_jolt():
    with simulation({}, world="slope:20") as sim:
        sim.run(WheelSpeeds(-3), 1)
        before = sim.run(Velocity(2), 8)
        states = trace_run(sim, WheelSpeeds(before.wheel_speeds), 1)
    assert [state.speed for state in states] == approx([2] * len(states), rel=0.01)


def test_a_snapshot_holds_the_loops():
    command = WheelSpeeds((4, 8, 4, 8), steering=0.1)
    with Simulation(engine="fast") as sim:
        sim.run(command, 0.3)
        moment, first = sim.snapshot(), sim.run(command, 1)
        sim.restore(moment)
        assert sim.run(command, 1) == first


@pytest.mark.parametrize("steering", [0.1, [0.1, -0.2], [[0.1, 0.12], [0, -0.1]]])
@pytest.mark.parametrize("wheels", [[[3], [-5]], [[3, 4, 5, 6], [0, 0, 0, 0]]])
def test_each_vehicle_of_a_batch_runs_as_it_would_alone(wheels, steering):
    vehicles = [load_vehicle(), load_vehicle(overrides=VEHICLES["laden"])]
    states = Batch(vehicles).run(lambda _: WheelSpeeds(wheels, steering), 1)
    for i, vehicle in enumerate(vehicles):
        own = WheelSpeeds(np.squeeze(wheels[i]), steering[i] if np.ndim(steering) else steering)
        assert states[i] == Simulation(vehicle, engine="fast").run(own, 1)


def test_the_two_engines_agree():
    ends = []
    for engine in ("fast", "gazebo"):
        with Simulation(surface="gravel", engine=engine) as sim:
            sim.run(WheelSpeeds((5, 9, 5, 9), steering=0.1), 3)
            ends.append(sim.run(WheelSpeeds(0), 2))
    assert ends[0].position == approx(ends[1].position, abs=0.01 * ends[0].distance)
    assert ends[0].energy == approx(ends[1].energy, rel=0.02)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: WheelSpeeds(math.nan), "wheels is NaN"),
        (lambda: WheelSpeeds("fast"), "Give a finite number"),
        (lambda: WheelSpeeds((1, 2)), "wheels has 2 values. Give one number, or 4"),
        (lambda: WheelSpeeds(1, steering=math.inf), "steering is inf"),
        (lambda: WheelSpeeds([[1, 2, 3, math.nan]]), r"wheels\[0, 3\] is NaN"),
        (lambda: Batch([load_vehicle()] * 2).run(WheelSpeeds(np.ones((3, 4))), 1), "has 3 rows"),
        (lambda: simulation({}).run(WheelSpeeds(np.ones((3, 4))), 1), "use a panter.Batch"),
    ],
)
def test_a_bad_command_is_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()
