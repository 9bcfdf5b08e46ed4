"""Steps, ditches, logs and stones, on the fast engine."""

import math

import numpy as np
import pytest
from pytest import approx

from panter import InputError, Simulation, Torque, Velocity, rigs
from panter_worlds.ground.obstacle import Obstacle
from panter_worlds.ground.terrain import Plane
from panter_worlds.world import World, load_world

RADIUS, WHEELBASE, HALF_TRACK = 0.343, 2.20486, 0.68178


def fast(world, **settings):
    return Simulation(world=world, engine="fast", **settings)


def yard(*obstacles):
    return World("yard", Plane(), obstacles=obstacles)


@pytest.mark.parametrize(("world", "z"), [("step:0.12", 0.12), ("ditch:0.25", 0), ("log:0.15", 0)])
@pytest.mark.parametrize("speed", [0.3, 2])
def test_the_stock_vehicle_crosses(world, z, speed):
    state = fast(world).run(Velocity(speed), 16 / speed)
    assert state.position[0] > 14
    assert state.position[2] == approx(z, abs=0.01)


@pytest.mark.parametrize("speed", [0.5, 3, 8])
def test_a_wall_of_a_step_stops_it_with_its_tyres_against_the_face(speed):
    sim = fast("step:0.7")
    farthest = []
    sim.run(Velocity(speed), 30, until=lambda state: farthest.append(state.position[0]))
    assert max(farthest) < 10
    if speed < 1:
        assert farthest[-1] == approx(10 - WHEELBASE - RADIUS, abs=0.06)


def test_the_tyre_meets_an_edge_where_its_circle_does():
    sim = fast("step:0.2", pose=(6, 0, 0))
    rigs.set_motion(sim, 1)
    state = sim.run(Torque(0), 5, until=lambda state: max(state.wheel_loads[:2]) > 2500)
    # The ring stands on the ground, and the spring lets the hub come a little nearer.
    reach = math.sqrt(RADIUS**2 - (RADIUS - 0.2) ** 2)
    assert 10 - WHEELBASE - state.position[0] == approx(reach, abs=0.02)


@pytest.mark.parametrize(("offset", "touches"), [(0, True), (0.14, True), (0.26, False)])
def test_a_stone_loads_the_tyre_under_its_shoulder_and_not_beside_it(offset, touches):
    stone = Obstacle("rock", (6, HALF_TRACK + offset, 0.05), (0.2, 0.2, 0.2))
    loads = []
    fast(yard(stone)).run(Velocity(2), 6, until=lambda state: loads.append(state.wheel_loads))
    assert (np.max(loads[150:]) > 2700) == touches


def test_the_chassis_grounds_on_a_rock_between_the_wheels():
    state = fast(yard(Obstacle("rock", (6, 0, 0.2), (0.7, 0.7, 0.7)))).run(Velocity(1), 15)
    assert state.position[0] < 4
    assert state.chassis_contact > 1000


def test_it_rests_on_its_belly_on_a_block_and_its_wheels_hang():
    block = Obstacle("concrete", (1.1, 0, 0.3), (1.2, 0.8, 0.6))
    sim = fast(yard(block), pose=(0, 0, 0, 0.3))
    state = sim.run(Torque(0, brake=1), 3)
    assert state.chassis_contact == approx(8265, rel=0.03)
    assert state.position[2] == approx(0.6 - 0.351 + 0.024, abs=0.01)
    assert math.dist(state.position, sim.run(Torque(100), 5).position) < 0.002


def test_it_stops_at_a_wall_and_passes_one_that_it_clears():
    def end(y):
        return fast(yard(Obstacle("brick", (10, y, 1), (2, 2, 2)))).run(Velocity(2), 10).position[0]

    assert end(1.4) < 9 - WHEELBASE
    # The rear tyres reach 0.824 m to each side.
    assert end(1.9) > 15


def test_rubble_is_seeded_and_gives_no_energy():
    assert load_world("rubble:0.2", 1).obstacles != load_world("rubble:0.2", 2).obstacles
    sim = fast("rubble:0.2", pose=(6, 0, 0))
    rigs.set_motion(sim, 4)
    speeds = []
    sim.run(Torque(0), 20, until=lambda state: speeds.append(math.hypot(*state.velocity)))
    assert max(speeds) < 4.05 and speeds[-1] < 0.05


@pytest.mark.parametrize(
    ("world", "message"),
    [
        ("step:high", "size in metres"),
        ("ditch:-1", "size in metres"),
        ("log", "log:0.15"),
        ("split:ice", "two surfaces"),
        ("split:ice,mudd", 'Did you mean "mud"'),
    ],
)
def test_a_badly_written_world_is_refused(world, message):
    with pytest.raises(InputError, match=message):
        fast(world)


def test_a_start_inside_something_is_refused():
    with pytest.raises(InputError, match="inside something"):
        fast(yard(Obstacle("pine", (1, 0, 1), (0.4, 0.4, 3))))


def test_a_stone_in_soil_stays_hard():
    slab = Obstacle("concrete", (0, 0, -0.45), (10, 10, 1))
    assert fast(yard(slab), surface="soft_snow").state.sinkage == (0,) * 4
