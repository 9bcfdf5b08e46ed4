"""The motors, the driveline and the battery."""

import math

from scipy.integrate import solve_ivp

from panter import rigs
from panter.proving.point_mass import PointMass
from panter.proving.trace import steered_straight
from panter.simulation import Simulation
from panter.verification.check import Check, within
from panter_control.commands import Torque, Velocity
from panter_description.names import DEFAULT_SURFACE, GRAVITY
from panter_description.vehicle_file import load_vehicle


def spin_up_checks() -> list[Check]:
    vehicle, torque, seconds = load_vehicle(), 50.0, 2.0
    with rigs.on_stand(vehicle) as sim:
        speed = sim.run(Torque(torque), seconds).wheel_speeds[0]
    motors, friction = vehicle.motors, vehicle.driveline
    inertia = vehicle.wheels.front.mass * vehicle.wheels.radius**2 / 2
    inertia += motors.rotor_inertia * motors.gear_ratio**2
    final = (torque - friction.coulomb_friction) / friction.viscous_friction
    expected = final * -math.expm1(-friction.viscous_friction / inertia * (seconds - motors.lag))
    return [within("wheel_spin_up", speed, expected, 1, "rad/s")]


def coast_down_checks() -> list[Check]:
    with Simulation(surface="dry_asphalt") as sim:
        theory = PointMass.of(sim.vehicle, sim.surface)
        rigs.set_motion(sim, 14)
        start, end = sim.run(Torque(0), 1), sim.run(Torque(0), 30)
    expected = solve_ivp(
        lambda _, speed: -theory.resistance(speed[0]) / theory.effective_mass,
        (0, 30),
        [start.speed],
        rtol=1e-8,
    ).y[0, -1]
    return [within("coast_down", start.speed - end.speed, start.speed - expected, 3, "m/s lost")]


def battery_checks() -> list[Check]:
    """From rest up a slope, and then down it backward with the motors regenerating."""
    grade, speed = 20.0, 3.0
    with Simulation(world=f"slope:{grade}") as sim:
        vehicle, start = sim.vehicle, sim.state
        top = sim.run(steered_straight(Velocity(speed), vehicle.geometry.wheelbase), 30)
        turned, bottom = sim.run(Velocity(-speed), 5), sim.run(Velocity(-speed), 25)
    theory, efficiency = PointMass.of(vehicle, DEFAULT_SURFACE), vehicle.motors.efficiency

    checks = []
    for name, first, last in (("uphill", start, top), ("downhill", turned, bottom)):
        rise = last.position[2] - first.position[2]
        work = vehicle.mass * GRAVITY * rise
        work += theory.effective_mass * (last.speed**2 - first.speed**2) / 2
        slope = math.atan(grade / 100)
        losses = theory.resistance(speed, grade) - theory.weight * math.sin(slope)
        # A tyre that passes on a force F slips by F over its stiffness, and loses that share.
        slip = math.tan(slope) / vehicle.tyres.slip_stiffness
        work += (losses + slip * theory.weight * math.sin(slope)) * abs(rise) / math.sin(slope)
        expected = work / efficiency if work > 0 else work * efficiency
        drawn = last.energy - first.energy
        checks.append(within(f"battery_{name}", drawn / 1000, expected / 1000, 2, "kJ"))
    return checks
