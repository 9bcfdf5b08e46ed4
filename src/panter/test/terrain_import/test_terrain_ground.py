"""Voids, the start and surfaces on imported ground, and driving on it."""

import math
import os
from pathlib import Path

import numpy as np
import pyproj
import pytest
from elevation_files import EAST, NORTH, ascii_grid_text, geotiff, plane
from PIL import Image

import panter
from panter import InputError, PanterWarning, load_terrain
from panter_common.names import SURFACES
from panter_worlds.ground.terrain import RUN_SURFACE

pytestmark = pytest.mark.filterwarnings("error::panter.PanterWarning")
ICE, GRAVEL = SURFACES.index("ice"), SURFACES.index("gravel")


@pytest.mark.parametrize(
    ("value", "declared"),
    [
        (-9999, -9999),
        (480, 480),
        (math.nan, None),
        (-math.inf, None),
        (-32768, None),
        (-9999, None),
        (-9999, -32768),
        (9999, None),
        (-3.4028235e38, None),
        (0, None),
    ],
)
def test_voids_are_counted_and_filled_from_their_rim(tmp_path, value, declared):
    heights = plane().astype(np.float32)
    heights[10:16, 20:27] = heights[30, 5] = value
    with pytest.warns(PanterWarning, match="43 of 2400 cells are voids"):
        terrain = load_terrain(geotiff(tmp_path / "a.tif", heights, nodata=declared))
    assert terrain.heights[::-1] == pytest.approx(plane(), abs=0.01)


def test_an_ascii_grids_own_no_data_value_is_a_void(tmp_path):
    heights = plane()
    heights[5, 5] = 470
    (tmp_path / "a.asc").write_text(ascii_grid_text(heights, nodata=470))
    with pytest.warns(PanterWarning, match="1 of 2400"):
        assert load_terrain(tmp_path / "a.asc").heights[::-1] == pytest.approx(plane())


@pytest.mark.parametrize("heights", [plane().round() - 500, plane() * 0, plane().round() - 1499])
def test_real_ground_at_a_usual_fill_value_is_kept(tmp_path, heights):
    assert np.array_equal(load_terrain(geotiff(tmp_path / "a.tif", heights)).heights[::-1], heights)


def test_a_large_void_on_a_plateau_is_no_pit(tmp_path):
    heights = np.full((200, 200), 100.0)
    heights[49:151, 49:151], heights[50:150, 50:150] = 130, np.nan
    with pytest.warns(PanterWarning):
        terrain = load_terrain(geotiff(tmp_path / "a.tif", heights))
    assert terrain.heights[50:150, 50:150] == pytest.approx(130)


def test_a_file_of_nothing_but_voids_is_refused(tmp_path):
    with pytest.raises(InputError, match="no cell has a height"):
        load_terrain(geotiff(tmp_path / "a.tif", np.full((5, 5), -9999.0)))


def test_the_start_is_on_measured_gentle_ground(tmp_path):
    # A void in the middle, steep ground round it, and a level bench along the north edge.
    heights = 300 + 0.5 * np.minimum(np.arange(100.0), 85)[::-1, None] * np.ones(100)
    heights[30:70, 30:70] = heights[:15, :55] = np.nan
    with pytest.warns(PanterWarning):
        x, y, yaw = load_terrain(geotiff(tmp_path / "a.tif", heights, cell=1.0)).start
    for ahead in (0, 2.5):
        assert x + ahead * math.cos(yaw) > 5 and y + ahead * math.sin(yaw) > 36


def test_on_even_ground_the_start_is_the_centre_facing_east(tmp_path):
    assert load_terrain(geotiff(tmp_path / "a.tif", plane())).start == (0, 0, 0)


def test_a_coarser_raster_in_degrees_gives_each_cell_its_surface(tmp_path):
    to_degrees = pyproj.Transformer.from_crs(32630, 4326, always_xy=True)
    longitude, latitude = to_degrees.transform(EAST + 60, NORTH - 40)
    codes = np.array([[ICE, 255], [GRAVEL, 99]], dtype=np.uint8)
    corner = (longitude - 0.01, latitude + 0.01)
    raster = geotiff(tmp_path / "s.tif", codes, 0.01, "EPSG:4326", corner, nodata=99)
    terrain = load_terrain(geotiff(tmp_path / "a.tif", plane()), surfaces=raster)
    found = terrain.surfaces[terrain.nearest_node([-4, 4, -4, 4], [4, 4, -4, -4])]
    assert found.tolist() == [ICE, RUN_SURFACE, GRAVEL, RUN_SURFACE]


def test_a_bare_picture_of_codes_lies_over_the_whole_file(tmp_path):
    Image.fromarray(np.array([[20, 30], [40, 40]], dtype=np.uint8)).save(tmp_path / "s.png")
    ground = geotiff(tmp_path / "a.tif", plane())
    with pytest.raises(InputError, match=r"unknown surface codes 20, 30, 40.*4=gravel"):
        load_terrain(ground, surfaces=tmp_path / "s.png")
    with pytest.warns(PanterWarning, match="codes 40 are not in"):
        terrain = load_terrain(
            ground, surfaces=tmp_path / "s.png", surface_codes={20: "ice", 30: "gravel"}
        )
    assert (terrain.surfaces[20:, :30] == ICE).all() and (
        terrain.surfaces[20:, 30:] == GRAVEL
    ).all()
    assert (terrain.surfaces[:20] == RUN_SURFACE).all()


def test_a_surface_raster_of_another_place_is_refused(tmp_path):
    raster = geotiff(tmp_path / "s.tif", np.zeros((4, 4), np.uint8), corner=(EAST + 900, NORTH))
    with pytest.raises(InputError, match="does not overlap"):
        load_terrain(geotiff(tmp_path / "a.tif", plane()), surfaces=raster)


def test_the_vehicle_slides_only_where_the_raster_says_ice(tmp_path):
    codes = np.array([[ICE, GRAVEL]], dtype=np.uint8).repeat(2, axis=0)
    raster = geotiff(tmp_path / "s.tif", codes, cell=60.0)
    terrain = load_terrain(geotiff(tmp_path / "a.tif", plane()), surfaces=raster)
    moved = []
    for x in (-20, 20):
        with panter.Simulation(world=terrain, pose=(x, 20, 0)) as sim:
            start = sim.state.position
            moved.append(math.dist(start, sim.run(panter.Torque(0, brake=1), seconds=2).position))
    assert moved[0] > 1 and moved[1] < 0.01


@pytest.mark.parametrize("units", ["utm", "degrees"])
def test_the_vehicle_feels_the_grade_of_a_known_plane(tmp_path, units):
    path = geotiff(tmp_path / "a.tif", plane())
    if units == "degrees":
        cell, geodesic = 2e-5, pyproj.Geod(ellps="WGS84")
        east = geodesic.inv(-4.49, 36.715, -4.49 + cell, 36.715)[2] * (np.arange(60) - 29.5)
        north = geodesic.inv(-4.49, 36.715, -4.49, 36.715 + cell)[2] * (19.5 - np.arange(40))
        corner = (-4.49 - 30 * cell, 36.715 + 20 * cell)
        geotiff(path, 500 + 0.1 * east + 0.2 * north[:, None], cell, "EPSG:4326", corner)
    runs, rises = [], []
    for yaw in (0, math.pi / 2):
        with panter.Simulation(world=path, pose=(0, 0, yaw)) as sim:
            start = np.array(sim.run(panter.Velocity(2), seconds=4).position)
            east, north, up = sim.run(panter.Velocity(2), seconds=5).position - start
        runs.append((east, north))
        rises.append(up)
    assert np.linalg.solve(runs, rises) == pytest.approx([0.1, 0.2], rel=0.005)


@pytest.mark.parametrize("name", ["dem_squared.tif", "mongon_utm17s.tif", "kootenai.asc"])
def test_panter_drives_20_m_from_the_start_of_a_published_file(name):
    if "PANTER_REFERENCE_DATA" not in os.environ:
        pytest.skip("PANTER_REFERENCE_DATA does not name the folder of reference files")
    with panter.Simulation(world=Path(os.environ["PANTER_REFERENCE_DATA"], "terrain", name)) as sim:
        start = sim.state.position[:2]
        x, y, z = sim.run(panter.Velocity(2), seconds=11).position
    assert math.dist(start, (x, y)) > 20
    assert z == pytest.approx(sim.world.ground.height(x, y), abs=0.1)


def test_leaving_the_terrain_ends_the_run_and_names_the_place(tmp_path):
    path = geotiff(tmp_path / "a.tif", np.full((10, 10), 50.0))
    with (
        panter.Simulation(world=path, pose=(0, 3, 0)) as sim,
        pytest.raises(panter.SimulationError, match=r"left the terrain.*x = [78]\.\d m, y = 3\.0"),
    ):
        sim.run(panter.Velocity(3), seconds=20)


def test_a_file_that_has_changed_is_read_again(tmp_path):
    for height in (10, 20):
        path = geotiff(tmp_path / "a.tif", np.full((height, height), float(height)))
        with panter.Simulation(world=str(path)) as sim:
            assert sim.state.position[2] == pytest.approx(height, abs=0.01)
