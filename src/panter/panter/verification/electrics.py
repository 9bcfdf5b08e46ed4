"""The battery, and the motors' losses and heat."""

import math

from panter.manoeuvres.trace import trace_run
from panter.verification.bench import ENDLESS_BATTERY, PAVED, Bench
from panter.verification.check import Check, within
from panter.verification.energy import centre_heights
from panter.verification.reference_vehicle import ReferenceVehicle
from panter_control.control.commands import Torque, Velocity


def battery_checks(bench: Bench) -> list[Check]:
    """Steadily up a slope, and then down it backward with the motors regenerating."""
    sheet, surface = bench.sheet, "dry_dirt"
    grade, speed = _grade(sheet), min(0.3 * sheet.nominal_spin * sheet.radius, 3 * bench.pace)
    slope, checks = math.atan(grade / 100), []
    with bench.simulation(world=f"slope:{grade}%", surface=surface) as sim:
        for name, way in (("uphill", 1), ("downhill", -1)):
            first, last = (sim.run(Velocity(way * speed), seconds) for seconds in (8, 20))
            resisting = sheet.resistance(surface, speed, grade) - sheet.weight * math.sin(slope)
            torque = (sheet.weight * math.sin(slope) + way * resisting) * sheet.radius / 4
            # A tyre that passes on a force slips by that force over its stiffness.
            spin = speed / sheet.radius * (way + math.tan(slope) / sheet["tyres.slip_stiffness"])
            power = 4 * (torque * spin + sum(sheet.motor_losses(torque, spin)))
            drawn = (last.energy - first.energy) / 20 - sheet["battery.auxiliary_power"]
            checks.append(within(f"battery_{name}", drawn, power, 2, "W"))
    used = (first.state_of_charge - last.state_of_charge) * sheet["battery.capacity_kwh"] * 3.6e6
    heat = last.current**2 * sheet["battery.resistance"] * 20
    checks.append(within("battery_charge", used, last.energy - first.energy + heat, 0.1, "J"))

    with bench.with_keys({"battery.state_of_charge": 0}).simulation(world="slope:30") as sim:
        heights = centre_heights(sheet, trace_run(sim, Torque(sheet.wheel_torque), 10))
    note = "the most that it rises in 10 s at full torque on 30 %"
    return [
        *checks,
        Check("battery_empty", float(1000 * (heights.max() - heights[0])), 1, "mm", note),
    ]


def limit_checks(bench: Bench) -> list[Check]:
    """With a battery that gives a tenth of what the motors could take, and takes half of that."""
    sheet, rate = bench.sheet, 2
    volts, watt_hours = (
        sheet["battery.voltage"],
        0.4 * sheet.wheel_torque * sheet.nominal_spin / rate,
    )
    weak = bench.with_keys(
        {"battery.capacity_kwh": watt_hours / 1000, "chassis.mass": sheet["chassis.mass"]}
        | {"battery.max_c_rate": rate, "battery.max_charge_c_rate": rate / 2}
        | {"battery.sag": 0.05 / rate, "battery.auxiliary_power": 0}
    )
    speed = 0.5 * sheet.nominal_spin * sheet.radius
    with weak.simulation(surface=PAVED, world=f"slope:{_grade(sheet)}%") as sim:
        rested = sim.state
        driven = sim.run(Velocity(speed), 3)
        charging = min(state.current for state in trace_run(sim, Velocity(-speed), 20))
    most = rate * watt_hours / volts
    return [
        within("current_limit", driven.current, most, 1, "A"),
        within("charging_limit", -charging, most / 2, 1, "A"),
        within("voltage_sag", rested.voltage - driven.voltage, 0.05 * volts, 2, "V"),
    ]


def heating_checks(bench: Bench) -> list[Check]:
    """On a stand, against the brakes: stalled, and then near the nominal point in hot air."""
    sheet, thermal = bench.sheet, "motors.thermal"
    if sheet["motors.efficiency"] == 1 or not sheet["motors.losses.copper"]:
        return []
    torque, air = sheet.wheel_torque, sheet[f"{thermal}.rated_ambient"]
    bench = bench.with_keys(
        {"brakes.front": 2 * torque, "brakes.rear": 2 * torque, **ENDLESS_BATTERY}
        | {"driveline.viscous_friction": 0, "driveline.coulomb_friction": 0}
        | {f"{thermal}.time_constant": 10, f"{thermal}.ambient": air}
    )
    sheet = bench.sheet
    with bench.on_stand() as sim:
        stalled = sim.run(Torque(torque, brake=1), 10)
        sim.run(Torque(torque, brake=0.25), 60, lambda s: s.wheel_speeds[0] > sheet.nominal_spin)
        lasting = sim.run(Torque(torque, brake=0.499), 70)
    heat = sheet.motor_losses(torque, 0)[0]
    risen = sheet.warming(heat, 10 - 1.5 * sheet["motors.lag"])
    settled = sheet.warming(sheet.motor_losses(torque, sheet.nominal_spin)[0], math.inf)
    return [
        within("stall_power", stalled.power - sheet["battery.auxiliary_power"], 4 * heat, 1, "W"),
        within("motor_heating", stalled.motor_temperatures[0] - air, risen, 2, "K"),
        within("lasting_temperature", lasting.motor_temperatures[0] - air, settled, 2, "K"),
        within("lasting_torque", lasting.wheel_torques[0], torque, 0.5, "Nm"),
    ]


def _grade(sheet: ReferenceVehicle) -> float:
    """One that takes at most half of the motors' torque (%)."""
    return float(min(20.0, 50 * 4 * sheet.wheel_torque / sheet.radius / sheet.weight))
