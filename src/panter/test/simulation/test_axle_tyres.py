"""Tests each axle's own cornering stiffness and side grip."""

import math

from pytest import approx

from panter import Simulation, Torque, load_vehicle, rigs
from panter.experiments import circle
from panter.manoeuvres.conditions import Conditions


def test_softer_front_tyres_add_their_slip_angle_to_the_steering():
    def gentle_turn(factor):
        # The closed form below has no camber thrust.
        changes = {"wheels.front.cornering_factor": factor, "tyres.camber_stiffness": 0}
        vehicle = load_vehicle(overrides=changes)
        rows = circle.run(Conditions(vehicle, "dry_asphalt", engine="fast")).rows
        return min(rows, key=lambda row: abs(row["lateral_acceleration"] - 1.5))

    stock, soft = gentle_turn(1), gentle_turn(0.5)
    extra_slip_angle = math.degrees(stock["lateral_acceleration"] / 9.81 / 14)
    assert soft["steering"] - stock["steering"] == approx(extra_slip_angle, rel=0.12)
    # The report's own theory must know of the factor too.
    assert soft["theory_steering"] - stock["theory_steering"] == approx(extra_slip_angle, rel=0.12)


def test_the_side_grip_factor_sets_where_it_slides_on_a_tilting_table():
    def slides(grade):
        sides = dict.fromkeys((f"wheels.{a}.side_grip_factor" for a in ("front", "rear")), 1.4)
        with Simulation(load_vehicle(overrides=sides), surface="hard_snow", engine="fast") as sim:
            for step in range(1, 41):
                rigs.tilt(sim, math.atan(grade) * step / 40)
                sim.run(Torque(0, brake=1), 0.25)
            return abs(sim.run(Torque(0, brake=1), 3).position[1]) > 0.2

    assert (slides(0.9 * 1.4 * 0.2), slides(1.1 * 1.4 * 0.2)) == (False, True)
