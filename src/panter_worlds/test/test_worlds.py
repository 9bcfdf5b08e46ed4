import math
import pickle

import numpy as np
import pytest

from panter_common.errors import InputError
from panter_common.geodesy.geography import GeoOrigin
from panter_common.names import SURFACES
from panter_worlds.generated.ramps import RAMPS, STEEP_RAMPS
from panter_worlds.generated.rescue import ROUTE_FILE
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world import load_world


def test_a_cell_is_two_triangles_on_its_south_west_to_north_east_diagonal():
    terrain = Terrain([[0, 0], [0, 4]], origin=(10, 20), cell=(2, 1))
    assert terrain.height(11, 20.5) == 2  # the other diagonal would give 0, and bilinear 1
    assert terrain.height(11.5, 20.25) == terrain.height(10.5, 20.75) == 1


def test_beyond_the_edge_the_height_is_that_of_the_edge():
    terrain = Terrain([[0, 1], [2, 3]], origin=(0, 0), cell=(1, 1), margin=(0.5, 0.5))
    assert terrain.bounds == (-0.5, -0.5, 1.5, 1.5)
    assert terrain.contains(1.4, -0.4) and not terrain.contains(1.6, 0)
    assert terrain.height(9, 0.5) == 2


@pytest.mark.parametrize(
    "changes",
    [
        {"heights": [[0, 1]]},
        {"heights": [[0, 1], [math.nan, 1]]},
        {"cell": (1, 0)},
        {"surfaces": [[0, 0]]},
        {"surfaces": [[0, 0], [0, 99]]},
    ],
)
def test_an_impossible_grid_is_refused(changes):
    with pytest.raises(InputError):
        Terrain(**{"heights": [[0, 1], [2, 3]], "origin": (0, 0), "cell": (1, 1), **changes})


@pytest.mark.parametrize("name", ["slope:12.5", "slope:12,5", "slope:12.5%"])
def test_a_slope_rises_along_x_without_end(name):
    ground = load_world(name).ground
    assert ground.height(8e4, -3e4) == 1e4
    assert ground.contains(8e4, -3e4)


@pytest.mark.parametrize("seed", range(5))
def test_rough_has_the_hills_of_the_thesis_and_a_level_start(seed):
    ground = load_world("rough", seed).ground
    assert ground.size == (175, 175)
    assert (ground.heights.min(), ground.heights.max()) == pytest.approx((-1.6, 2.3), abs=0.06)
    hills = np.hypot(*np.gradient(ground.heights[::8, ::8], 4.0))
    assert 0.15 < hills.max() < 0.32
    assert not ground.heights_at([-1, -1, 3, 3], [-1, 1, -1, 1]).any()


def test_rough_has_bumps_that_a_wheel_feels():
    heights = load_world("rough").ground.heights
    above_neighbours_a_metre_off = heights[:, 2:-2] - (heights[:, :-4] + heights[:, 4:]) / 2
    assert 0.005 < above_neighbours_a_metre_off.std() < 0.05


def test_the_seed_chooses_the_hills():
    one = load_world("rough", 1)
    copy = pickle.loads(pickle.dumps(one))
    assert np.array_equal(copy.ground.heights, one.ground.heights)
    assert np.abs(load_world("rough", 2).ground.heights - one.ground.heights).max() > 1


@pytest.mark.parametrize(
    ("name", "layout", "grades", "width", "approach", "plateau"),
    [
        ("ramps", RAMPS, range(25, 65, 5), 12.5, 50, 12.5),
        ("steep_ramps", STEEP_RAMPS, (65, 70, 75), 25, 87.5, 25),
    ],
)
def test_the_ramps_are_those_of_the_thesis(name, layout, grades, width, approach, plateau):
    world = load_world(name)
    assert world.ground.size == (175, 175)
    assert world.start == (0, 0, 0)
    for lane, grade in enumerate(grades):
        assert layout.foot(grade) == (approach, lane * width)
        x = approach + np.array([-approach, 0, 5, 12.5, 12.5 + plateau, 25 + plateau])
        rise = np.array([0, 0, 5, 12.5, 12.5, 0]) * grade / 100
        for across in (-width / 2, 0, width / 2 - 0.25):
            assert world.ground.heights_at(x, lane * width + across) == pytest.approx(rise)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("ruogh", 'Did you mean "rough".*steep_ramps'),
        ("", "flat, slope:GRADE"),
        ("slope", "slope:30"),
        ("slope:steep", "grade in percent"),
        ("slope:nan", "grade in percent"),
        ("missing.sdf", "missing.sdf: no such world"),
        (3, "a name, a path or a terrain"),
    ],
)
def test_an_unknown_world_is_refused_with_the_choices(spec, message):
    with pytest.raises(InputError, match=message):
        load_world(spec)


@pytest.mark.parametrize("seed", [-1, 1.5, 2**32])
def test_an_impossible_seed_is_refused(seed):
    with pytest.raises(InputError, match="seed"):
        load_world("rough", seed)


def test_generated_worlds_lie_at_malaga_with_y_to_the_north():
    world = load_world("flat")
    assert world.to_geographic(0, 0) == pytest.approx((36.715, -4.490), abs=1e-9)
    # The lengths of a degree on WGS 84, from the usual cosine series.
    phi = math.radians(36.715)
    north = 111132.92 - 559.82 * math.cos(2 * phi) + 1.175 * math.cos(4 * phi)
    east = 111412.84 * math.cos(phi) - 93.5 * math.cos(3 * phi) + 0.118 * math.cos(5 * phi)
    assert world.to_xy(36.716, -4.491) == pytest.approx((-east / 1e3, north / 1e3), abs=0.002)


def test_coordinates_convert_there_and_back_on_high_ground():
    geo = GeoOrigin(-33.0, 179.999, heading=0.03)
    world = load_world(Terrain(np.full((2, 2), 3000), (-5e3, -5e3), (1e4, 1e4), geo=geo))
    assert world.to_xy(*world.to_geographic(4000, -3000)) == pytest.approx((4000, -3000), abs=0.002)


@pytest.mark.parametrize("seed", range(3))
def test_the_rescue_route_is_clear_and_mostly_on_gravel(seed):
    world = load_world("rescue", seed)
    route = np.loadtxt(ROUTE_FILE, delimiter=",", skiprows=1)
    assert {each.kind for each in world.obstacles} == {"rock", "brick", "concrete", "pine", "oak"}
    for obstacle in world.obstacles:
        reach = math.hypot(*obstacle.size[:2]) / 2
        assert np.hypot(*(route - obstacle.centre[:2]).T).min() > reach + 3
        assert world.ground.contains(*obstacle.centre[:2])
    on_gravel = world.ground.surfaces[world.ground.nearest_node(*route.T)] == SURFACES.index(
        "gravel"
    )
    assert 0.7 < on_gravel.mean() < 0.9


def test_the_rescue_route_starts_at_the_vehicle_and_is_within_its_turning_circle():
    route = np.loadtxt(ROUTE_FILE, delimiter=",", skiprows=1)
    east, north = np.diff(route, axis=0).T
    headings = np.unwrap(np.arctan2(north, east))
    assert (*route[0], headings[0]) == load_world("rescue").start
    assert np.abs(np.diff(headings) / np.hypot(east, north)[1:]).max() < 1 / (2 * 5.9)
