"""The relief that a map hides: its estimate, and the grounds that are drawn from it."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from panter_planning.hidden_relief.drawing import draw_ground
from panter_planning.hidden_relief.estimate import HiddenRelief
from panter_planning.hidden_relief.risk import RELIABILITY, reliable_grade
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world import load_world


def relief_of(heights, cell=(10, 10), **layers):
    return HiddenRelief.of(load_world(Terrain(heights, (-70.5, 13.25), cell, **layers)))


def rugged(shape=(20, 30), seed=0):
    return np.random.default_rng(seed).normal(500, 0.4, shape)


@pytest.mark.parametrize("name", ["flat", "rough", "rescue", "ramps", "split:ice,gravel"])
def test_a_generated_world_is_exact(name):
    assert load_world(name).map_cell is None and HiddenRelief.of(load_world(name)) is None


def test_a_map_of_one_metre_hides_nothing():
    assert relief_of(rugged(), cell=(1, 1)) is None


def test_a_plane_stays_a_plane_up_to_its_edges():
    rows, columns = np.indices((6, 9))
    relief = relief_of(2.0 * rows - 1.5 * columns)
    ground = draw_ground(relief, 1, relief.terrain.bounds)
    x, y = np.meshgrid(*ground.nodes())
    assert ground.heights == approx(0.2 * (y - 13.25) - 0.15 * (x + 70.5), abs=1e-6)


@pytest.mark.parametrize("cell", [(1.5, 1.5), (2, 2), (10, 10), (24.8, 30.9), (0.8, 3)])
@pytest.mark.parametrize("shape", [(2, 2), (12, 9)])
def test_every_ground_passes_through_the_points_of_its_map(cell, shape):
    relief = relief_of(rugged(shape), cell)
    ground = draw_ground(relief, 7, relief.terrain.bounds)
    x, y = np.meshgrid(*relief.terrain.nodes())
    assert ground.heights_at(x, y) == approx(relief.terrain.heights, abs=1e-9)


def test_a_window_has_the_same_ground_however_it_is_cut_and_each_seed_has_its_own():
    relief = relief_of(rugged())
    whole = draw_ground(relief, 3, relief.terrain.bounds)
    for window in ((-20, 50, 13, 71), (-200, -200, -60, 30), (200, 190, 400, 400)):
        part = draw_ground(relief, 3, window)
        assert part.heights == approx(whole.heights_at(*np.meshgrid(*part.nodes())), abs=1e-9)
    assert np.std(draw_ground(relief, 4, relief.terrain.bounds).heights - whole.heights) > 0.05


def test_a_window_is_no_larger_on_a_larger_map():
    for shape in ((20, 20), (400, 400)):
        ground = draw_ground(relief_of(rugged(shape), (30, 30)), 0, (29.5, 113.25, 79.5, 153.25))
        assert ground.heights.shape == (41, 51)


def test_a_drawn_ground_keeps_the_surfaces_of_its_map():
    surfaces = np.random.default_rng(0).integers(0, 5, (20, 30), np.uint8)
    relief = relief_of(rugged(), (5, 5), surfaces=surfaces)
    ground = draw_ground(relief, 0, (-50, 30, 0, 60))
    x, y = np.meshgrid(*ground.nodes())
    assert (ground.surfaces == surfaces[relief.terrain.nearest_node(x, y)]).all()


def test_it_hides_more_where_the_map_is_rough_than_where_it_is_smooth():
    heights = rugged((20, 60))
    heights[:, 30:] = 500 + 0.1 * (heights[:, 30:] - 500)
    slopes = relief_of(heights).slopes
    assert slopes[:, :15].mean() > 5 * slopes[:, 45:].mean() > 0


@pytest.mark.parametrize("cell", [5, 10, 25])
def test_the_drawn_slopes_have_the_estimated_size(cell):
    level = relief_of(np.zeros((9, 9)), (cell, cell))
    relief = replace(level, slopes=level.slopes + 0.1)
    grounds = [draw_ground(relief, seed, level.terrain.bounds).heights for seed in range(30)]
    north, east = np.gradient(np.array(grounds), axis=(1, 2))
    assert np.sqrt(np.mean(north**2 + east**2)) == approx(0.1, rel=0.2)


@pytest.mark.parametrize("grade", [0, 0.05, 0.1, 0.3, 1])
def test_the_reliable_grade_is_the_quantile_of_a_normal_hidden_gradient(grade):
    hidden = np.random.default_rng(0).normal(0, 0.1 / np.sqrt(2), (100_000, 2)) @ (1, 1j)
    within = np.abs(grade + hidden) <= reliable_grade(np.array(grade), np.array(0.1))
    assert within.mean() == approx(RELIABILITY, abs=0.025)
