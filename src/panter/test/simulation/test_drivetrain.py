"""Tests the motors and the battery, through a Simulation."""

import math

import numpy as np
import pytest
from pytest import approx

from panter import Batch, Simulation, Torque, Velocity, load_vehicle
from panter.experiments import accelerate, climb
from panter.manoeuvres.conditions import Conditions
from panter.manoeuvres.trace import trace_run

STALL = Torque(1e4, brake=1)
# One stock motor's copper loss at its nominal torque, and its iron loss at its nominal speed (W).
COPPER, IRON = (fraction * 15_000 * (1 / 0.88 - 1) for fraction in (0.6, 0.1))
AUXILIARY_POWER = 200  # W, as in the stock vehicle file


def simulation(changes=None, engine="fast", **settings):
    return Simulation(load_vehicle(overrides=changes), engine=engine, **settings)


@pytest.mark.parametrize("ratio", [10, 20])
def test_the_gear_ratio_sets_the_top_speed(ratio):
    with simulation({"motors.gear_ratio": ratio}, surface="dry_asphalt") as sim:
        state = sim.run(lambda now: Torque(200, -now.yaw), 60)
    assert 1 < np.mean(state.wheel_speeds) * ratio * 60 / math.tau / 6541.9 < 1.05


@pytest.mark.parametrize("engine", ["fast", "gazebo"])
def test_a_small_pack_gives_no_more_than_its_current_limit(engine):
    with simulation({"battery.capacity_kwh": 1}, engine, surface="dry_asphalt") as sim:
        states = trace_run(sim, Torque(480), 10)
    max_current = 6 * 1000 / 48
    assert max(state.current for state in states) == approx(max_current, rel=0.01)
    assert max(state.power for state in states) < max_current * 48 * 1.09
    assert [s.power for s in states] == approx([s.voltage * s.current for s in states])


def test_the_voltage_falls_with_charge_and_its_mean_is_the_nominal_one():
    charges = (np.arange(40) + 0.5) / 40
    vehicles = [load_vehicle(overrides={"battery.state_of_charge": charge}) for charge in charges]
    voltages = Batch(vehicles).state.voltage
    assert (np.diff(voltages) > 0).all()
    assert voltages.mean() == approx(48, rel=1e-3)


def test_a_stalled_motor_draws_its_copper_loss_through_the_batterys_resistance():
    with simulation({"battery.resistance": 0.02}) as sim:
        rest, state = sim.state, sim.run(STALL, 1)
    assert state.power == approx(4 * COPPER + AUXILIARY_POWER, rel=1e-3)
    # At time 0 no current flows yet.
    assert rest.voltage - state.voltage == approx(0.02 * state.current, rel=1e-3)


def test_a_battery_of_great_resistance_gives_at_most_its_matched_power():
    with simulation({"battery.resistance": 0.5}) as sim:
        open_circuit, state = sim.state.voltage, sim.run(Torque(480), 5)
    assert state.power == approx(open_circuit**2 / (4 * 0.5), rel=0.01)


def test_the_auxiliary_load_runs_from_time_zero_until_the_battery_is_empty():
    with simulation({"battery.auxiliary_power": 500, "battery.state_of_charge": 1e-4}) as sim:
        assert sim.run(Velocity(0), 4).energy == approx(2000)
        last = sim.run(Velocity(0), 10)
    assert (last.energy, last.power, last.battery_empty) == (approx(5400, rel=0.01), 0, True)


def test_the_brakes_give_what_the_charging_limit_does_not_allow():
    def descent(rate):
        with simulation({"battery.max_charge_c_rate": rate}, world="slope:-25") as sim:
            return sim.run(Velocity(5), 15)

    free, limited = descent(3), descent(0.1)
    assert free.current < -100
    assert (limited.current, limited.speed) == approx((-0.1 * 15_000 / 48, 5), rel=0.01)


def test_a_stalled_motor_heats_by_the_closed_form_and_holds_its_nominal_torque_for_ever():
    rise = (130 - 40) * COPPER / (COPPER + IRON)
    with simulation() as sim:
        for seconds in (60, 300, 3000):
            state = sim.run(STALL, seconds - sim.state.time)
            expected = rise * (1 - math.exp(-seconds / 300))
            assert np.subtract(state.motor_temperatures, 25) == approx([expected] * 4, rel=0.002)
    assert state.wheel_torques == approx((480,) * 4)


def test_peak_torque_derates_to_what_the_cooling_allows_and_comes_back():
    brakes = {"brakes.front": 3000, "brakes.rear": 3000}
    with simulation({"motors.rating": "peak", "motors.layout": "rear", **brakes}) as sim:
        assert sim.run(STALL, 10).wheel_torques[2] == approx(1800)
        hot = sim.run(STALL, 200)
        sim.run(Velocity(0), 300)
        assert sim.run(STALL, 1).wheel_torques[2] == approx(1800)
    temperature, torque = hot.motor_temperatures[2], hot.wheel_torques[2]
    assert torque == approx(1800 * (150 - temperature) / 20, rel=1e-3)
    assert temperature - 25 == approx(90 * COPPER / (COPPER + IRON) * (torque / 480) ** 2, rel=0.01)
    assert hot.motor_temperatures[:2] == (25, 25)


def test_a_crawl_up_45_percent_heats_the_motors_far_more_than_the_level_does():
    def rise(world):
        with simulation(world=world) as sim:
            return max(sim.run(Velocity(0.5), 300).motor_temperatures) - 25

    torque = 8265 * (0.45 + 0.035) / math.hypot(1, 0.45) * 0.335 / 4
    expected = 90 * COPPER / (COPPER + IRON) * (torque / 480) ** 2 * (1 - 1 / math.e)
    assert rise("slope:45") == approx(expected, rel=0.05)
    assert rise("flat") < 0.5


@pytest.mark.parametrize("engine", ["fast", "gazebo"])
def test_an_efficiency_map_replaces_the_losses(tmp_path, engine):
    (tmp_path / "map.csv").write_text("torque,500,7000\n-40,50,50\n-1,50,50\n1,60,80\n40,60,80\n")
    changes = {"motors.efficiency_map": tmp_path / "map.csv"}
    with simulation(changes, engine, world="slope:10") as sim:
        up, down = sim.run(Velocity(6), 10), sim.run(Velocity(-6), 15)
    rpm = np.mean(up.wheel_speeds) * 15 * 60 / math.tau
    shaft = [np.dot(state.wheel_torques, state.wheel_speeds) for state in (up, down)]
    drawn = [state.power - AUXILIARY_POWER for state in (up, down)]
    assert shaft[0] / drawn[0] == approx(0.6 + 0.2 * (rpm - 500) / 6500, rel=1e-3)
    assert drawn[1] / shaft[1] == approx(0.5, rel=1e-3)


def test_the_experiments_name_a_weak_battery():
    def on(kwh):
        return Conditions(load_vehicle(overrides={"battery.capacity_kwh": kwh}), engine="fast")

    assert "battery power" in accelerate.run(on(2)).answer
    assert "50 % fails for lack of battery power" in climb.run(on(0.15), grades=(10, 50)).answer


@pytest.mark.parametrize("fraction", [0, 0.1])
def test_the_brakes_give_the_slowing_beyond_the_motors_fraction(fraction):
    with simulation({"motors.regeneration": fraction}, world="slope:-25") as sim:
        state = sim.run(Velocity(5), 15)
    assert state.wheel_torques == approx((-480 * fraction,) * 4, abs=0.01)
    assert state.speed == approx(5, rel=0.01)


def test_drag_goes_with_the_airs_density():
    def pull(density):
        with simulation({"air.density": density}, surface="dry_asphalt") as sim:
            state = sim.run(Velocity(12), 20)
        return np.sum(np.divide(state.wheel_torques, state.rolling_radii))

    assert pull(1.2) - pull(0.9) == approx(0.3 * 1.6 / 2 * 12**2, rel=0.02)
