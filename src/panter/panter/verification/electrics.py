"""Checks the battery, and the motors' losses and heating."""

import math

from panter.manoeuvres.trace import trace_run
from panter.verification.bench import IDEAL_BATTERY, PAVED, Bench
from panter.verification.check import Check, within
from panter.verification.energy import centre_heights
from panter.verification.reference_vehicle import ReferenceVehicle
from panter_control.control.commands import Torque, Velocity


def battery_checks(bench: Bench) -> list[Check]:
    """Checks the power balance at a steady speed up a slope, and back down with regeneration.

    It also checks that the charge used includes the I²R loss, and that an empty battery cannot
    drive.
    """
    reference, surface = bench.reference, "dry_dirt"
    grade = _test_grade(reference)
    speed = min(
        0.3 * reference.nominal_wheel_speed * reference.rolling_radius, 3 * bench.speed_scale
    )
    slope, checks = math.atan(grade / 100), []
    with bench.simulation(world=f"slope:{grade}%", surface=surface) as sim:
        for name, direction in (("uphill", 1), ("downhill", -1)):
            first, last = (sim.run(Velocity(direction * speed), seconds) for seconds in (8, 20))
            grade_force = reference.weight * math.sin(slope)
            other_resistance = reference.resistance(surface, speed, grade) - grade_force
            torque = (grade_force + direction * other_resistance) * reference.rolling_radius / 4
            # In the linear range, the slip ratio is the tyre's force divided by its slip stiffness.
            slip = math.tan(slope) / reference["tyres.slip_stiffness"]
            wheel_speed = speed / reference.rolling_radius * (direction + slip)
            power = 4 * (torque * wheel_speed + sum(reference.motor_losses(torque, wheel_speed)))
            battery_power = (last.energy - first.energy) / 20 - reference["battery.auxiliary_power"]
            checks.append(within(f"battery_{name}", battery_power, power, 2, "W"))
    cell_energy = (
        (first.state_of_charge - last.state_of_charge) * reference["battery.capacity_kwh"] * 3.6e6
    )
    heat = last.current**2 * reference["battery.resistance"] * 20
    checks.append(
        within("battery_charge", cell_energy, last.energy - first.energy + heat, 0.1, "J")
    )

    with bench.with_keys({"battery.state_of_charge": 0}).simulation(world="slope:30") as sim:
        heights = centre_heights(reference, trace_run(sim, Torque(reference.wheel_torque), 10))
    note = "the most that it rises in 10 s at full torque on 30 %"
    return [
        *checks,
        Check("battery_empty", float(1000 * (heights.max() - heights[0])), 1, "mm", note),
    ]


def limit_checks(bench: Bench) -> list[Check]:
    """Checks the battery's current limits, and its voltage sag by Ohm's law.

    The battery can give a tenth of the motors' power, and can be charged at half of that.
    """
    reference, c_rate = bench.reference, 2
    volts = reference["battery.voltage"]
    watt_hours = 0.4 * reference.wheel_torque * reference.nominal_wheel_speed / c_rate
    weak_battery = bench.with_keys(
        {"battery.capacity_kwh": watt_hours / 1000, "chassis.mass": reference["chassis.mass"]}
        | {"battery.max_c_rate": c_rate, "battery.max_charge_c_rate": c_rate / 2}
        | {"battery.sag": 0.05 / c_rate, "battery.auxiliary_power": 0}
    )
    speed = 0.5 * reference.nominal_wheel_speed * reference.rolling_radius
    with weak_battery.simulation(surface=PAVED, world=f"slope:{_test_grade(reference)}%") as sim:
        at_rest = sim.state
        driven = sim.run(Velocity(speed), 3)
        charging = min(state.current for state in trace_run(sim, Velocity(-speed), 20))
    max_current = c_rate * watt_hours / volts
    return [
        within("current_limit", driven.current, max_current, 1, "A"),
        within("charging_limit", -charging, max_current / 2, 1, "A"),
        within("voltage_sag", at_rest.voltage - driven.voltage, 0.05 * volts, 2, "V"),
    ]


def heating_checks(bench: Bench) -> list[Check]:
    """Checks the windings' temperature against a first-order (lumped) thermal model.

    The wheels are on a stand and work against the brakes: first stalled, and then near the nominal
    point.
    """
    reference, thermal = bench.reference, "motors.thermal"
    if reference["motors.efficiency"] == 1 or not reference["motors.losses.copper"]:
        return []
    torque, ambient = reference.wheel_torque, reference[f"{thermal}.rated_ambient"]
    bench = bench.with_keys(
        {"brakes.front": 2 * torque, "brakes.rear": 2 * torque, **IDEAL_BATTERY}
        | {"driveline.viscous_friction": 0, "driveline.coulomb_friction": 0}
        | {f"{thermal}.time_constant": 10, f"{thermal}.ambient": ambient}
    )
    reference = bench.reference
    with bench.on_stand() as sim:
        stalled = sim.run(Torque(torque, brake=1), 10)
        sim.run(
            Torque(torque, brake=0.25),
            60,
            lambda s: s.wheel_speeds[0] > reference.nominal_wheel_speed,
        )
        continuous = sim.run(Torque(torque, brake=0.499), 70)
    heat = reference.motor_losses(torque, 0)[0]
    stall_rise = reference.temperature_rise(heat, 10 - 1.5 * reference["motors.lag"])
    steady_rise = reference.temperature_rise(
        reference.motor_losses(torque, reference.nominal_wheel_speed)[0], math.inf
    )
    return [
        within(
            "stall_power", stalled.power - reference["battery.auxiliary_power"], 4 * heat, 1, "W"
        ),
        within("motor_heating", stalled.motor_temperatures[0] - ambient, stall_rise, 2, "K"),
        within(
            "lasting_temperature", continuous.motor_temperatures[0] - ambient, steady_rise, 2, "K"
        ),
        within("lasting_torque", continuous.wheel_torques[0], torque, 0.5, "Nm"),
    ]


def _test_grade(reference: ReferenceVehicle) -> float:
    """Returns a grade (%) that needs at most half of the motors' torque."""
    return float(
        min(20.0, 50 * 4 * reference.wheel_torque / reference.rolling_radius / reference.weight)
    )
