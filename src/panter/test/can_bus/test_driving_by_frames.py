"""What the vehicle does for the frames that its own software sends."""

import csv
import math

import can
import pytest
from pytest import approx
from vehicle_computer import Computer

from panter import Batch, InputError, Simulation, load_vehicle
from panter.can import Drives

# A demand of 253 is 6541.9 rpm, through a gear of 15. A stock wheel rolls on 0.335 m.
WHEEL_SPEED_PER_DEMAND = 6541.9 / 60 * math.tau / 15 / 253
RADIUS, WHEELBASE, TRACK = 0.335, 2.20486, 1.36356
# The inner wheel's lock gives the rear axle's middle this turning radius (m).
TIGHTEST_RADIUS = 5.906


def wheel_speeds(*demands):
    return approx([demand * WHEEL_SPEED_PER_DEMAND for demand in demands], rel=0.01, abs=0.02)


@pytest.mark.parametrize("engine", ["fast", "gazebo"])
def test_frames_alone_start_drive_turn_reverse_spin_and_stop_it(connect, engine):
    computer, drives = connect({"motors.rating": "peak"})
    vehicle = load_vehicle(overrides={"motors.rating": "peak"})
    with Simulation(vehicle, surface="gravel", engine=engine) as sim:
        computer.drive(40, 40)
        assert sim.run(drives, 1).distance < 0.001, "it has not been started"

        computer.start()
        assert sim.run(drives, 1).distance < 0.005 and sim.state.brake == 0

        computer.drive(40, 40)
        state = sim.run(drives, 4)
        assert state.wheel_speeds == wheel_speeds(40, 40, 40, 40)
        assert state.speed == approx(40 * WHEEL_SPEED_PER_DEMAND * RADIUS, rel=0.02)

        # The turn stick is half to the left, and the computer slows the inner side to match.
        radius = WHEELBASE / math.tan(math.atan(WHEELBASE / TIGHTEST_RADIUS) * 64 / 127)
        computer.send("186#007F003F00000000")
        computer.drive(round(40 * (radius - TRACK / 2) / (radius + TRACK / 2)), 40)
        state = sim.run(drives, 4)
        assert state.speed / state.yaw_rate == approx(radius, rel=0.06)

        computer.send("186#007F007F00000000")
        computer.drive(-20, -20)
        state = sim.run(drives, 4)
        assert state.wheel_speeds == wheel_speeds(-20, -20, -20, -20)
        assert state.speed < -1.1 and abs(state.yaw_rate) < 0.005

        # The spin switch is on, and the turn stick is to the right.
        computer.send("286#0100000000C00000", "186#007F00A000000000")
        computer.drive(25, -25)
        state = sim.run(drives, 4)
        assert state.steering == approx((0, 0), abs=0.002)
        assert state.wheel_speeds == wheel_speeds(25, -25, 25, -25)
        # With no slip it would turn at this rate. A skid turn always slips.
        no_slip = 2 * 25 * WHEEL_SPEED_PER_DEMAND * RADIUS / TRACK
        assert 0.15 * no_slip < -state.yaw_rate < no_slip
        assert abs(state.speed / state.yaw_rate) < TRACK / 2, "it turns about a point under itself"

        computer.drive(0, 0)
        sim.run(drives, 2)
        computer.stop()
        state = sim.run(drives, 2)
        assert abs(state.speed) < 0.005 and state.wheel_torques == approx([0] * 4, abs=0.01)
    assert [drive.state for drive in drives.drives] == ["pre-operational"] * 2


@pytest.mark.parametrize(
    "overrides",
    [
        {},
        {"payload.mass": 400, "payload.position": [0.6, 0, 1.5]},
        {"chassis.mass": 250},
        {"motors.layout": "rear"},
    ],
    ids=["stock", "tall and laden", "light", "rear-driven"],
)
def test_a_drive_holds_its_last_demand_when_the_computer_goes_quiet(started, overrides):
    sim, computer, drives = started(overrides)
    computer.drive(50, 50)
    state = sim.run(drives, 60)
    assert state.wheel_speeds[2:] == wheel_speeds(50, 50)
    assert state.distance > 0.9 * 60 * 50 * WHEEL_SPEED_PER_DEMAND * RADIUS


def test_the_stop_gives_no_braking_so_the_vehicle_coasts(started):
    sim, computer, drives = started()
    computer.drive(50, 50)
    moving = sim.run(drives, 5)
    computer.stop()
    end = sim.run(drives, 30, until=lambda state: state.speed < 0.01)
    mass_with_wheels, resistance = 842.55 + 14.4 / RADIUS**2, 0.035 * 8265 + 4 * 1.2 / RADIUS
    coast = mass_with_wheels * moving.speed**2 / 2 / resistance
    assert end.distance - moving.distance == approx(coast, rel=0.05)


def test_on_a_slope_it_is_parked_until_the_start_and_then_rolls_back_in_neutral(connect):
    computer, drives = connect()
    with Simulation(world="slope:20", engine="fast") as sim:
        assert sim.run(drives, 2).distance < 0.005
        computer.start()
        assert sim.run(drives, 1).speed < -1


@pytest.mark.parametrize("overrides", [{}, {"can.neutral": "hold"}])
def test_the_motors_and_not_the_brake_hold_a_demand_of_zero(started, overrides):
    sim, computer, drives = started(overrides, world="slope:20")
    computer.drive(*[None if overrides else 0] * 2)
    state = sim.run(drives, 6)
    assert abs(state.speed) < 0.005 and state.brake == 0
    # Rolling resistance may take a part of the slope's pull, in either direction.
    pull = 8265 * math.sin(math.atan(0.2))
    assert sum(state.wheel_torques) / RADIUS == approx(pull, abs=0.04 * 8265)


def test_an_empty_battery_neither_drives_it_nor_holds_it(started):
    empty = {"battery.state_of_charge": 0}
    sim, computer, drives = started(empty)
    computer.drive(100, 100)
    assert sim.run(drives, 3).distance < 0.01
    sim, computer, drives = started(empty, world="slope:20")
    computer.drive(0, 0)
    assert sim.run(drives, 5).speed < -0.05


def test_a_drive_in_neutral_is_pulled_along_by_the_other(started):
    sim, computer, drives = started()
    computer.drive(None, 30)
    state = sim.run(drives, 6)
    assert state.wheel_speeds[1::2] == wheel_speeds(30, 30)
    assert state.wheel_torques[::2] == (0, 0)
    assert state.wheel_speeds[::2] == approx(state.wheel_speeds[1::2], rel=0.05)


def test_with_a_drive_for_each_wheel_each_takes_its_own_share_of_the_torque(started):
    keys = {"can.drives": "per_wheel", "can.demand": "torque", "can.full_demand": 0.5}
    sim, computer, drives = started(keys)
    computer.drive(253, 100, -50, None)
    full = 0.5 * 32 * 15
    expected = [full, full * 100 / 253, -full * 50 / 253, 0]
    assert sim.run(drives, 1).wheel_torques == approx(expected, abs=0.1)


def test_the_keys_say_what_the_steering_and_the_parking_brake_do(connect):
    keys = {"can.steering": "straight", "can.parking_brake": False}
    computer, drives = connect(keys)
    computer.send("186#007F00FE00000000")
    with Simulation(load_vehicle(overrides=keys), world="slope:20", engine="fast") as sim:
        state = sim.run(drives, 1)
    assert state.speed < -1 and state.steering == approx((0, 0), abs=0.002)


def test_with_no_vehicle_given_the_drives_take_the_simulations():
    vehicle = load_vehicle(overrides={"motors.gear_ratio": 30, "can.drives": "per_wheel"})
    with can.Bus("own", "virtual") as ours, can.Bus("own", "virtual") as theirs:
        computer, drives = Computer(theirs, (1, 2, 3, 4)), Drives(ours)
        computer.start()
        computer.drive(60, 60, 60, 60)
        state = Simulation(vehicle, engine="fast").run(lambda state: drives(state), 4)
    assert state.wheel_speeds == wheel_speeds(30, 30, 30, 30) and drives.counts.unknown == 0


def test_drives_for_another_vehicle_or_for_a_batch_are_refused(connect):
    _, drives = connect({"motors.gear_ratio": 30})
    with pytest.raises(InputError, match="for another vehicle"):
        Simulation(engine="fast").run(drives, 1)
    with pytest.raises(InputError, match="not a Batch"):
        Batch([load_vehicle()] * 2).run(drives, 1)


def test_a_reset_switches_the_drives_off_and_on(started):
    sim, computer, drives = started()
    computer.drive(50, 50)
    sim.run(drives, 1)
    sim.reset()
    assert sim.run(drives, 1).distance < 0.001 and drives.is_parked


def test_a_recording_holds_the_torques_that_the_drives_chose(started, panter_cli, tmp_path):
    sim, computer, drives = started(record=tmp_path / "run.csv")
    computer.drive(30, None)
    sim.run(drives, 2)
    computer.drive(20, 30)
    sim.run(drives, 2)
    sim.close()
    assert len(list(csv.DictReader((tmp_path / "run.csv").read_text().splitlines()))) == 400
    rows = panter_cli("compare", "run.csv", "--engine", "fast", "--json").json["rows"]
    (speed,) = (row for row in rows if row["signal"] == "speed")
    assert speed["l2"] < 1e-4
