"""The whole vehicle on soil."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

import panter
from panter import InputError, Simulation, Torque, Velocity, load_vehicle
from panter.manoeuvres.judge import Judge
from panter.manoeuvres.verdict import Ending
from panter.simulation.engines.choice import ENGINES
from panter_common.names import SURFACES
from panter_worlds.ground.terrain import OWN_SURFACES, Terrain
from panter_worlds.world_folder import read_world_folder, write_world_folder

SOILS = ("dry_sand", "sandy_loam", "clay", "mud", "soft_snow")
BEACH = """
surfaces:
  beach:
    soil: {n: 0.8, kc: 5000, kphi: 900000, cohesion: 500, friction_angle: 0.55, shear_modulus: 0.02}
"""


def fast(vehicle=None, **settings):
    return Simulation(vehicle, engine="fast", **settings)


@pytest.fixture
def beach(tmp_path):
    (tmp_path / "beach.yaml").write_text(BEACH)
    return load_vehicle(tmp_path / "beach.yaml")


@pytest.mark.parametrize("surface", SOILS)
@pytest.mark.parametrize(("world", "brake"), [("flat", 0), ("slope:15", 1), ("rough", 1)])
def test_parked_it_does_not_creep(surface, world, brake):
    sim = fast(
        load_vehicle(overrides={"payload.mass": 200}), world=world, surface=surface, pose=(20, 9, 1)
    )
    start = sim.state.position
    first, second = (sim.run(Torque(0, brake=brake), 60).position for _ in range(2))
    # It settles a little once, when the brake is released.
    assert math.dist(start, first) < (0.001 if brake else 0.01)
    assert math.dist(first, second) < (0.001 if sim.state.chassis_contact else 0.0001)


def test_after_a_stop_it_stays_where_it_stopped():
    sim = fast(surface="dry_sand")
    sim.run(Velocity(4), 6)
    stopped = sim.run(Torque(0, brake=1), 4, until=lambda state: state.speed < 0.01).position
    rocked = sim.run(Torque(0, brake=1), 3).position
    assert abs(stopped[0] - rocked[0]) < 0.03
    assert math.dist(rocked, sim.run(Torque(0, brake=1), 60).position) < 0.001


def test_the_rear_wheels_run_in_the_ruts_and_in_a_tight_turn_leave_them():
    vehicle = load_vehicle(overrides={"wheels.rear.width": 0.23, "wheels.rear.mass": 20.75})

    def force(yaw_rate):
        state = fast(vehicle, surface="dry_sand").run(Velocity(1, yaw_rate), 15)
        return sum(np.divide(state.wheel_torques, state.rolling_radii)), state.sinkage

    straight, sinkage = force(0)
    # A front wheel climbs its sinkage in the length of its contact, whose flat patch is 0.167 m.
    first_pass = sum(2129 * depth / math.sqrt(0.686 * depth + 0.167**2) for depth in sinkage[:2])
    flexing = 0.015 * 8265
    assert first_pass < straight - flexing < 1.3 * first_pass
    assert force(0.16)[0] - flexing > 1.8 * first_pass


def test_spinning_wheels_dig_in_until_the_chassis_is_aground():
    # The sand can resist a wheel that has half of the weight with 4130 N × tan 28° × 0.343 m, or
    # 750 Nm. With less torque, such a wheel would stall and hold the chassis up.
    strong = load_vehicle(overrides={"motors.rating": "peak"})
    state = fast(strong, world="slope:35", surface="dry_sand").run(Torque(1200), 20)
    assert abs(state.speed) < 0.01
    assert state.chassis_contact > 0.5 * 8265
    assert min(state.sinkage) > 0.3


def test_soil_gives_no_energy_back():
    sim = fast(surface="clay")
    sim.run(Velocity(5), 8)
    speeds = []
    sim.run(Torque(0), 35, until=lambda state: speeds.append(state.speed))
    assert np.diff(speeds[::50])[np.array(speeds[::50][1:]) > 0.2].max() < 0
    assert abs(speeds[-1]) < 0.001


def test_a_surface_map_mixes_soil_of_the_users_own_with_hard_ground(beach, tmp_path):
    codes = np.full((3, 61), SURFACES.index("gravel"), dtype=np.uint8)
    codes[:, 20:35] = OWN_SURFACES
    ground = Terrain(
        np.zeros(codes.shape), (-5, -20), (1, 20), codes, start=(0, 0, 0), own_surfaces=("beach",)
    )
    write_world_folder(ground, tmp_path / "site")
    sim = fast(beach, world=read_world_folder(tmp_path / "site"))
    depths = [
        sim.run(Velocity(2), 30, until=lambda state, x=x: state.position[0] > x).sinkage
        for x in (10, 24, 40)
    ]
    assert depths[0] == depths[2] == (0, 0, 0, 0)
    assert min(depths[1]) > 0.02
    with pytest.raises(InputError, match='unknown surface "beach"'):
        fast(world=replace(ground, name="site"))


def test_two_surfaces_meet_along_the_x_axis():
    state = fast(world="split:dry_sand,dry_asphalt").state
    assert np.greater(state.sinkage, 0).tolist() == [True, False, True, False]
    assert state.roll == approx(
        -np.mean(state.sinkage[::2]) / load_vehicle().geometry.track, rel=0.3
    )


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"surfaces.bog.soil.n": 1}, "new soil, so it needs soil.kc, soil.kphi"),
        ({"surfaces.gravl.peak_friction": 1}, 'Did you mean "surfaces.gravel.peak_friction"'),
        ({"surfaces.mud.soil.friction_angle": 28}, "at most 1.5 rad"),
        ({"surfaces.mud.soil.kc": -1e6, "surfaces.mud.soil.kphi": 1e5}, "bears nothing"),
        ({"surfaces.Beach Sand.soil.n": 1}, "lower-case"),
        ({"surfaces.mud.soil.kfi": 1}, 'Did you mean "surfaces.mud.soil.kphi"'),
    ],
)
def test_an_impossible_soil_is_refused_with_the_cause(keys, message):
    with pytest.raises(InputError, match=message):
        load_vehicle(overrides=keys)


def test_an_ignored_key_or_a_wrong_unit_is_reported():
    with pytest.warns(panter.PanterWarning, match="peak_friction is not used"):
        load_vehicle(overrides={"surfaces.mud.peak_friction": 0.3})
    in_kilonewtons = {"surfaces.dry_sand.soil.kphi": 1528, "surfaces.dry_sand.soil.kc": 1}
    with pytest.warns(panter.PanterWarning, match="kN"):
        fast(load_vehicle(overrides=in_kilonewtons), surface="dry_sand")
    with pytest.raises(InputError, match="cannot sink"):
        Simulation(load_vehicle(overrides={"tyres.model": "contact"}), surface="mud")


@pytest.mark.parametrize(
    ("world", "surface"),
    [
        ("rough", "dry_sand"),
        ("split:clay,ice", "ice"),
        ("rubble:0.2", "sandy_loam"),
        ("step:0.12", "dry_dirt"),
        ("ditch:0.4", "mud"),
        ("log:0.15", "gravel"),
    ],
)
def test_the_engines_agree_on_soil_and_obstacles(world, surface):
    ends = []
    for engine in ENGINES:
        with Simulation(world=world, surface=surface, pose=(4, 0, 0.2), engine=engine) as sim:
            ends.append(sim.run(Velocity(2, -0.05), 7))
    gazebo, fast_end = ends
    assert fast_end.distance > 10
    assert math.dist(gazebo.position, fast_end.position) < 0.01 * fast_end.distance
    assert fast_end.energy == approx(gazebo.energy, rel=0.01)
    assert fast_end.sinkage == approx(gazebo.sinkage, rel=0.02, abs=1e-4)


@pytest.mark.parametrize(("pressure", "strikes"), [(10e3, True), (100e3, False)])
def test_too_little_pressure_lets_the_rim_strike_a_step(pressure, strikes):
    vehicle = load_vehicle(overrides={"tyres.pressure": pressure, "payload.mass": 200})
    with fast(vehicle, world="step:0.12") as sim:
        judge = Judge(sim)
        judge.run(Velocity(5), 6)
    assert (Ending.RIM_STRIKE in judge.verdict.incidents) == strikes
