"""One wheel in a soil bin, against Bekker's, Janosi and Hanamoto's and Coulomb's forms."""

import math

import numpy as np
import panter_dynamics as dynamics
import pytest
from pytest import approx

from panter_description.export.model_settings import vehicle_settings
from panter_description.vehicle_file.reader import load_vehicle
from panter_worlds.ground_settings import ground_settings
from panter_worlds.world import load_world

RADIUS, WIDTH, LOAD, DT = 0.343, 0.23, 2100.0, 0.001
KEYS = ("n", "kc", "kphi", "cohesion", "friction_angle", "shear_modulus")
# These are from the table in Wong's Theory of Ground Vehicles, in its kN, kPa and degrees.
WONG = {
    "dry_sand": (1.1, 0.99, 1528.43, 1.04, 28, 0.025),
    "sandy_loam": (0.7, 5.27, 1515.04, 1.72, 29, 0.015),
    "clay": (0.5, 13.19, 692.15, 4.14, 13, 0.01),
    "mud": (0.11, 1.84, 103.27, 20.69, 6, 0.01),
    "soft_snow": (1.6, 4.37, 196.72, 1.03, 19.7, 0.04),
    "lete_sand": (0.79, 102, 5301, 1.3, 31.1, 0.012),
    "lean_clay": (0.2, 16.43, 1724.69, 68.95, 20, 0.006),
    "swedish_snow": (1.44, 10.55, 66.08, 6, 20.7, 0.03),
}


def in_si(name):
    n, kc, kphi, cohesion, angle, modulus = WONG[name]
    return n, 1000 * kc, 1000 * kphi, 1000 * cohesion, math.radians(angle), modulus


class SoilBin:
    def __init__(self, name, stiffness=1e7, load=LOAD):
        keys = {f"surfaces.bin.soil.{key}": x for key, x in zip(KEYS, in_si(name), strict=True)}
        vehicle = load_vehicle(overrides={"tyres.vertical_stiffness": stiffness, **keys})
        settings = vehicle_settings(vehicle, [], DT)
        ground = dynamics.Ground(ground_settings(load_world("flat"), "bin"), settings)
        self.wheel, self.load = dynamics.Wheel(settings, ground, 3.5), load
        self.position, self.vertical_speed = np.array([0, 0, RADIUS]), 0.0

    def run(self, seconds, speed, rim_speed, sideways=0.0):
        for _ in range(round(seconds / DT)):
            velocity = np.array([speed, sideways, self.vertical_speed])
            result = self.wheel.step(self.position, velocity, rim_speed / RADIUS, DT)
            self.vertical_speed += DT * (
                9.81 * (result[0][2] / self.load - 1) - 40 * self.vertical_speed
            )
            self.position += DT * np.array([speed, sideways, self.vertical_speed])
        return result

    def tow(self, seconds):
        """Tows the wheel at 1 m/s, while it is free to turn."""
        rim_speed = 1.0
        for _ in range(round(seconds / DT)):
            result = self.run(DT, 1, rim_speed)
            rim_speed -= result[1] / 3.5 * RADIUS * DT
        return result


@pytest.mark.parametrize("name", WONG)
@pytest.mark.parametrize("load", [700, LOAD])
def test_a_stiff_wheel_sinks_as_bekker_has_it_and_climbs_the_face_of_its_rut(name, load):
    n, kc, kphi, *_ = in_si(name)
    modulus = kc + WIDTH * kphi
    depth = (3 * load / ((3 - n) * modulus * math.sqrt(2 * RADIUS))) ** (2 / (2 * n + 1))
    force, torque, sinkage = SoilBin(name, load=load).tow(8)
    # Where a rigid wheel sinks under 5 mm, even this tyre's flattening makes it sink less.
    if depth < 0.005:
        assert sinkage <= depth * 1.001
        return
    assert sinkage == approx(depth, rel=0.02)
    assert abs(torque) < 0.002 * load
    # The soil pushes at the middle of the arc, so the resistance is the load times √(z / D). That
    # is more than the work of compaction, which is all that Bekker counts.
    assert -force[0] == approx(load * math.sqrt(depth / (2 * RADIUS)), rel=0.06)
    assert -force[0] > modulus * depth ** (n + 1) / (n + 1)


@pytest.mark.parametrize("name", WONG)
def test_no_slip_pulls_past_coulombs_bound_and_none_makes_energy(name):
    *_, cohesion, angle, _ = in_si(name)
    for slip in (0.05, 0.3, 0.7):
        force, torque, sinkage = SoilBin(name).run(4, 1 - slip, 1)
        # Even this stiff tyre has a flat patch, which is 15 mm long.
        area = WIDTH * math.hypot(math.sqrt(2 * RADIUS * sinkage), 0.015)
        assert (
            force[0]
            < torque / (RADIUS - 0.001)
            <= 1.003 * (cohesion * area + LOAD * math.tan(angle))
        )


def test_thrust_grows_with_slip_as_janosi_and_hanamoto_have_it():
    *_, cohesion, angle, modulus = in_si("dry_sand")
    for slip in (0.1, 0.3):
        _, torque, sinkage = SoilBin("dry_sand").run(4, 1 - slip, 1)
        length = math.sqrt(sinkage * (2 * RADIUS - sinkage))
        # Wong and Reece's shear at the wheel's lowest point.
        entry = math.asin(length / RADIUS)
        sheared = RADIUS * (entry - (1 - slip) * math.sin(entry)) / modulus
        uniform = (cohesion * WIDTH * length + LOAD * math.tan(angle)) * (
            1 + math.expm1(-sheared) / sheared
        )
        # The closed form assumes a uniform pressure.
        assert torque / RADIUS == approx(uniform, rel=0.1)


def test_a_soft_tyre_on_firm_soil_flattens_and_sinks_less():
    stiff, usual, soft = (SoilBin("sandy_loam", k).run(3, 1, 1)[2] for k in (1e7, 83_000, 40_000))
    assert stiff > 1.5 * usual > 2 * soft
    # A flat plate of the patch's size, 0.166 m long, would sink a little more. The round part of
    # the tyre carries some of the load.
    plate = (LOAD / 0.166 / (5270 + WIDTH * 1515040)) ** (1 / 0.7)
    assert 0.8 * plate < usual < plate


@pytest.mark.parametrize("name", ["dry_sand", "clay", "mud"])
def test_the_sinkage_has_no_cliff_between_a_soft_tyre_and_a_rigid_wheel(name):
    # Each tyre is 1.26 times as stiff as the one before.
    depths = [SoilBin(name, k).run(2, 1, 1)[2] for k in np.geomspace(50e3, 500e3, 11)]
    assert np.diff(depths).min() > 0
    assert np.diff(depths).max() < 0.004


def test_a_slipping_wheel_sinks_deeper_and_a_spinning_one_digs_without_end():
    depths = [SoilBin("dry_sand").run(5, 1 - slip, 1)[2] for slip in (0, 0.3, 0.6)]
    assert depths == sorted(depths)
    # Reece's slip sinkage is the tread's depth times i / (1 - i).
    assert depths[2] - depths[0] > 0.015 * 0.6 / 0.4
    spinning = SoilBin("dry_sand")
    assert spinning.run(2, 0, 1)[2] + 0.05 < spinning.run(2, 0, 1)[2]


def test_side_force_opposes_the_drift_and_shares_the_soils_strength():
    rolling, spinning = (SoilBin("dry_sand").run(3, speed, 1, 0.1 * speed)[0] for speed in (1, 0.4))
    assert rolling[1] < -0.15 * LOAD
    assert rolling[1] < 1.5 * spinning[1] < 0
