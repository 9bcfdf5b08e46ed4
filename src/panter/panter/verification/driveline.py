"""The motors, the driveline, the brakes and the battery."""

import math

from scipy.integrate import solve_ivp

from panter import rigs
from panter.manoeuvres.trace import traced
from panter.simulation import Simulation
from panter.verification.check import Check, within
from panter.verification.energy import centre_heights
from panter.verification.sheet import Sheet
from panter_control.control.commands import Torque, Velocity
from panter_description.vehicle_file import load_vehicle

_PAVED = "dry_asphalt"


def spin_up_checks(engine: str) -> list[Check]:
    sheet, torque, seconds = Sheet(), 50.0, 2.0
    with rigs.on_stand(load_vehicle(), engine=engine) as sim:
        speed = sim.run(Torque(torque), seconds).wheel_speeds[0]
    viscous = sheet["driveline.viscous_friction"]
    final = (torque - sheet["driveline.coulomb_friction"]) / viscous
    time = seconds - sheet["motors.lag"]
    expected = final * -math.expm1(-viscous / sheet.spin_inertias[0] * time)
    return [within("wheel_spin_up", speed, expected, 1, "rad/s")]


def motor_checks(engine: str) -> list[Check]:
    """Full torque from rest, with motors whose power runs out before their speed does."""
    sheet = Sheet({"motors.nominal_power": 10_000})
    with Simulation(load_vehicle(overrides=sheet.changes), surface=_PAVED, engine=engine) as sim:
        states = traced(sim, Torque(1e4), 20)
    most = sheet["motors.nominal_torque"] * sheet["motors.gear_ratio"]
    rising, lag = states[5], sheet["motors.lag"]
    # A state's torque is the mean over the last 5 ms.
    risen = most * -math.expm1(-(rising.time - 0.0025) / lag)
    fast = next(state for state in states if state.speed > 11)
    # The torque tapers to nothing over the 5 % above the top speed.
    available = sheet["motors.nominal_power"] / states[-1].speed
    spare = 1 - sheet.resistance(_PAVED, states[-1].speed) / 4 / available
    top_speed = sheet["motors.top_speed"] * (1 + 0.05 * spare)
    power = fast.wheel_torques[2] * fast.wheel_speeds[2]
    return [
        within("motor_lag", rising.wheel_torques[2], risen, 1, "Nm"),
        within("motor_torque", states[50].wheel_torques[2], most, 0.1, "Nm"),
        within("motor_power", power, sheet["motors.nominal_power"], 1, "W"),
        within("top_speed", states[-1].speed, top_speed, 1, "m/s"),
    ]


def coast_down_checks(engine: str) -> list[Check]:
    sheet = Sheet()
    checks = []
    for name, brake, seconds in (("coast_down", 0.0, 30), ("gentle_braking", 0.15, 3)):
        with Simulation(surface=_PAVED, engine=engine) as sim:
            rigs.set_motion(sim, 14)
            start, end = (sim.run(Torque(0, brake=brake), time) for time in (1, seconds))
        braking = 2 * brake * (sheet["brakes.front"] + sheet["brakes.rear"]) / sheet.radius
        expected = solve_ivp(
            lambda _, speed, force: (
                -(sheet.resistance(_PAVED, speed[0]) + force) / sheet.moving_mass
            ),
            (0, seconds),
            [start.speed],
            args=(braking,),
            rtol=1e-8,
        ).y[0, -1]
        checks.append(within(name, start.speed - end.speed, start.speed - expected, 3, "m/s lost"))
    return checks


def battery_checks(engine: str) -> list[Check]:
    """From rest up a slope, and then down it backward with the motors regenerating."""
    sheet, grade, speed, surface = Sheet(), 20.0, 3.0, "dry_dirt"
    with Simulation(world=f"slope:{grade}", surface=surface, engine=engine) as sim:
        start, top = sim.state, sim.run(Velocity(speed), 30)
        turned, bottom = sim.run(Velocity(-speed), 5), sim.run(Velocity(-speed), 25)
    efficiency, slope = sheet["motors.efficiency"], math.atan(grade / 100)

    checks = []
    for name, first, last in (("uphill", start, top), ("downhill", turned, bottom)):
        rise = last.position[2] - first.position[2]
        work = sheet.weight * rise + sheet.moving_mass * (last.speed**2 - first.speed**2) / 2
        losses = sheet.resistance(surface, speed, grade) - sheet.weight * math.sin(slope)
        # A tyre that passes on a force F slips by F over its stiffness, and loses that share.
        slip = math.tan(slope) / sheet["tyres.slip_stiffness"]
        work += (losses + slip * sheet.weight * math.sin(slope)) * abs(rise) / math.sin(slope)
        expected = work / efficiency if work > 0 else work * efficiency
        drawn = last.energy - first.energy
        checks.append(within(f"battery_{name}", drawn / 1000, expected / 1000, 2, "kJ"))
    used = (start.state_of_charge - top.state_of_charge) * sheet["battery.capacity_kwh"]
    checks.append(within("battery_charge", used, top.energy / 3.6e6, 0.1, "kWh"))

    empty = load_vehicle(overrides={"battery.state_of_charge": 0})
    with Simulation(empty, world="slope:30", engine=engine) as sim:
        heights = centre_heights(sheet, traced(sim, Torque(480), 10))
    note = "the most that it rises in 10 s at full torque on 30 %"
    return [
        *checks,
        Check("battery_empty", float(1000 * (heights.max() - heights[0])), 1, "mm", note),
    ]
