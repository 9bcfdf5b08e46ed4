"""GeoTIFFs, ASCII grids, pictures and meshes become the ground that they describe."""

import contextlib
import math
import os
import warnings
from pathlib import Path

import numpy as np
import pyproj
import pytest
import rasterio
import trimesh
from elevation_files import EAST, NORTH, ascii_grid_text, geotiff, plane
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image
from rasterio.transform import Affine

from panter import InputError, PanterWarning, load_terrain
from panter_worlds.world import load_world
from panter_worlds.world_folder import write_world_folder

pytestmark = pytest.mark.filterwarnings("error::panter.PanterWarning")
US_FOOT = 1200 / 3937


def assert_is_the_plane(terrain, size=(120, 80), within=1e-3):
    assert terrain.size == pytest.approx(size, rel=1e-4)
    for x, y in ((0, 0), (31, -17), (-50.5, 33)):
        assert terrain.height(x, y) == pytest.approx(500 + 0.1 * x + 0.2 * y, abs=within)


@pytest.mark.parametrize(
    ("name", "size", "extremes", "corners"),
    [
        ("dem_squared.tif", (3148, 3977), (65.36, 318.44), (215.8, 216.0, 142.2, 209.1)),
        ("mongon_utm17s.tif", (117 * 30.85, 117 * 30.85), (238, 1094), (1067, 606, 400, 243)),
        ("kootenai.asc", (50, 37), (537.36, 543.81), (543.34, 539.19, 538.24, 539.56)),
    ],
)
def test_published_files_have_their_listed_sizes_and_heights(name, size, extremes, corners):
    if "PANTER_REFERENCE_DATA" not in os.environ:
        pytest.skip("PANTER_REFERENCE_DATA does not name the folder of reference files")
    terrain = load_terrain(Path(os.environ["PANTER_REFERENCE_DATA"], "terrain", name))
    assert terrain.size == pytest.approx(size, abs=0.5)
    assert (terrain.heights.min(), terrain.heights.max()) == pytest.approx(extremes, abs=0.006)
    x, y = np.array(terrain.size) / 2
    assert terrain.heights_at([-x, x, -x, x], [y, y, -y, -y]) == pytest.approx(corners, abs=0.06)


def test_a_geotiff_has_x_east_and_y_north_of_its_centre(tmp_path):
    assert_is_the_plane(load_terrain(geotiff(tmp_path / "cañada del río.TIF", plane())))


def test_a_geotiff_stored_south_row_first_is_the_same_ground(tmp_path):
    upwards = Affine(2, 0, EAST, 0, 2, NORTH - 80)
    assert_is_the_plane(load_terrain(geotiff(tmp_path / "a.tif", plane()[::-1], transform=upwards)))


def test_scaled_integers_become_metres(tmp_path):
    stored = np.rint((plane() - 400) * 100).astype(np.int16)
    path = geotiff(tmp_path / "a.tif", stored, tags={"scales": [0.01], "offsets": [400]})
    assert_is_the_plane(load_terrain(path))


@pytest.mark.parametrize(
    ("crs", "tags", "height_unit"),
    [
        ("EPSG:2227+6360", None, US_FOOT),
        ("EPSG:2227+5703", None, 1),
        ("EPSG:2227", {"units": ["ft"]}, 0.3048),
    ],
)
def test_feet_become_metres(tmp_path, crs, tags, height_unit):
    path = geotiff(
        tmp_path / "a.tif", plane() / height_unit, 2 / US_FOOT, crs, (6.06e6, 2.1e6), tags
    )
    assert_is_the_plane(load_terrain(path), within=1e-4)


def test_a_map_in_feet_that_names_no_height_unit_says_what_was_assumed(tmp_path):
    path = geotiff(tmp_path / "a.tif", plane() / US_FOOT, 2 / US_FOOT, "EPSG:2227", (6.06e6, 2.1e6))
    with pytest.warns(PanterWarning, match="US survey foot.*--height-unit"):
        assert_is_the_plane(load_terrain(path))
    assert load_terrain(path, height_unit="m").height(0, 0) == pytest.approx(500 / US_FOOT)


def test_web_mercator_is_shrunk_to_true_metres(tmp_path):
    path = geotiff(tmp_path / "a.tif", plane(), 4.0, "EPSG:3857", (0, 8_399_818))
    assert load_terrain(path).size == pytest.approx((120, 80), rel=0.003)  # cos 60° is a half


@pytest.mark.parametrize(
    ("crs", "corner", "cell"),
    [("EPSG:32630", (EAST, NORTH), 20.0), ("EPSG:4326", (-4.5, 36.72), 0.0002)],
)
def test_latitude_and_longitude_land_on_the_files_own_cell(tmp_path, crs, corner, cell):
    world = load_world(load_terrain(geotiff(tmp_path / "a.tif", plane(), cell, crs, corner)))
    to_degrees = pyproj.Transformer.from_crs(crs, 4326, always_xy=True)
    longitude, latitude = to_degrees.transform(corner[0] + 2.5 * cell, corner[1] - 3.5 * cell)
    x, y = world.ground.nodes()
    assert world.to_xy(latitude, longitude) == pytest.approx((x[2], y[-4]), abs=0.2)


def test_a_map_too_large_for_a_flat_world_says_how_far_it_is_out(tmp_path):
    path = geotiff(tmp_path / "a.tif", np.zeros((300, 300)), 0.001, "EPSG:4326", (10, 70))
    with pytest.warns(PanterWarning, match="distances to its corners are up to"):
        load_terrain(path)


SAVINGS = {
    "plain": lambda text: text.encode(),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "decimal commas": lambda text: text.replace(".", ",").encode(),
    "tabs and capitals": lambda text: (
        text.upper().replace(" ", "\t").replace("\n", "\t\n\n").encode()
    ),
    "wrapped": lambda text: text.replace("00 5", "00\n5").encode(),
    "centres": lambda text: text.replace(f"xllcorner {EAST}", f"xllcenter {EAST + 1}").encode(),
    "no nodata": lambda text: text.replace("NODATA_value -9999\n", "").encode(),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_an_ascii_grid_is_read_however_it_was_saved(tmp_path, saving):
    path = tmp_path / "a.asc"
    path.write_bytes(SAVINGS[saving](ascii_grid_text(plane())))
    assert_is_the_plane(load_terrain(path))
    crop = load_terrain(path, centre=(EAST + 80, NORTH - 20), size=(20, 12))
    assert crop.heights[::-1] == pytest.approx(plane()[7:13, 35:45])


def test_an_ascii_grid_is_placed_by_its_prj_file_or_by_the_given_system(tmp_path):
    path = tmp_path / "a.asc"
    path.write_text(ascii_grid_text(plane()))
    fraction = pyproj.Transformer.from_crs(25829, 4326).transform(EAST + 60, NORTH - 40)
    given_geo = load_terrain(path, crs="EPSG:25829").geo
    assert (given_geo.latitude, given_geo.longitude) == pytest.approx(fraction, abs=1e-8)
    path.with_suffix(".prj").write_text(pyproj.CRS(25829).to_wkt("WKT1_ESRI"))
    assert load_terrain(path).geo.longitude == pytest.approx(fraction[1], abs=1e-8)


def test_tiny_cells_with_no_system_are_taken_as_degrees(tmp_path):
    path = geotiff(tmp_path / "a.tif", plane(), 1 / 3600, None, (0, 0))
    with pytest.warns(PanterWarning, match="degrees"):
        # A second of arc at the equator.
        assert load_terrain(path).cell == pytest.approx((30.92, 30.72), abs=0.01)


@pytest.mark.parametrize("mode", ["I;16", "L", "RGB", "P", "LA"])
def test_a_grey_picture_spans_the_given_size_and_heights(tmp_path, mode):
    shades = (plane(41, 61) - 480) / 40
    if mode == "I;16":
        picture, step = Image.fromarray(np.rint(shades * 65535).astype(np.uint16)), 40 / 65535
    else:
        picture, step = Image.fromarray(np.rint(shades * 255).astype(np.uint8)), 40 / 255
        picture = picture.quantize(256) if mode == "P" else picture.convert(mode)
    picture.save(tmp_path / "a.png")
    terrain = load_terrain(tmp_path / "a.png", extent=120, heights=(480, 520))
    assert_is_the_plane(terrain, within=step)


def ground_mesh():
    corners = [
        (x, y, 500 + 0.1 * x + 0.2 * y) for x, y in ((-60, -40), (60, -40), (60, 40), (-60, 40))
    ]
    return trimesh.Trimesh(np.add(corners, (7, 900, 0)), [(0, 1, 3), (1, 2, 3)], process=False)


@pytest.mark.parametrize("kind", ["stl", "stl_ascii", "obj", "dae"])
def test_a_mesh_becomes_its_own_surface(tmp_path, kind):
    data = ground_mesh().export(file_type=kind)
    data = data if isinstance(data, bytes) else data.encode()
    path = tmp_path / f"a.{kind[:3]}"
    path.write_bytes(data.replace(b"Y_UP", b"Z_UP"))
    assert_is_the_plane(load_terrain(path, cell=2))


def test_a_mesh_with_y_up_is_stood_upright(tmp_path):
    mesh = ground_mesh()
    mesh.vertices = mesh.vertices[:, [0, 2, 1]] * (1, 1, -1)
    mesh.export(tmp_path / "a.obj")
    with pytest.warns(PanterWarning, match="y is taken as up"):
        assert_is_the_plane(load_terrain(tmp_path / "a.obj", cell=2))
    mesh.vertices *= 100
    in_centimetres = b'<unit name="cm" meter="0.01"/><up_axis>'
    (tmp_path / "a.dae").write_bytes(
        mesh.export(file_type="dae").replace(b"<up_axis>", in_centimetres)
    )
    assert_is_the_plane(load_terrain(tmp_path / "a.dae", cell=2))


def test_a_solid_gives_its_top(tmp_path):
    dome = trimesh.creation.icosphere(4, radius=10)
    (trimesh.creation.box((30, 30, 2)) + dome).export(tmp_path / "a.stl")
    terrain = load_terrain(tmp_path / "a.stl")
    assert terrain.heights_at([0, 6, 14], 0) == pytest.approx([10, 8, 1], abs=0.03)


def test_a_crop_of_a_huge_file_reads_only_its_window(tmp_path):
    # Ten thousand million cells: reading them all would take 40 GB.
    path, side = tmp_path / "huge.tif", 100_000
    profile = {"tiled": True, "sparse_ok": True, "transform": Affine(2, 0, 4e5, 0, -2, NORTH)}
    with rasterio.open(
        path, "w", "GTiff", side, side, 1, "EPSG:32630", dtype="float32", **profile
    ) as file:
        file.write(plane(), 1, window=((70_000, 70_040), (30_000, 30_060)))
    centre = (4e5 + 60_060, NORTH - 140_040)
    assert_is_the_plane(load_terrain(path, centre=centre, size=(120, 80)))
    fraction = pyproj.Transformer.from_crs(32630, 4326).transform(*centre)
    assert_is_the_plane(load_terrain(path, centre=fraction, size=(120, 80)))
    with pytest.raises(InputError, match=r"past the limit of 100 km.*--size"):
        load_terrain(path)
    with pytest.raises(InputError, match=r"past the limit of 4,198,401 cells.*--cell"):
        load_terrain(path, size=4200)


def test_a_crop_past_the_edge_says_so(tmp_path):
    with pytest.warns(PanterWarning, match="only 80 m north"):
        assert load_terrain(geotiff(tmp_path / "a.tif", plane()), size=100).size == (100, 80)


def test_a_fine_raster_can_be_thinned(tmp_path):
    terrain = load_terrain(geotiff(tmp_path / "a.tif", plane(200, 300, 0.4), 0.4), cell=2)
    assert terrain.cell == pytest.approx((2, 2))
    assert_is_the_plane(terrain)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    rough = plane(12, 16) + np.random.RandomState(0).rand(12, 16)
    geotiff(folder / "a.tif", rough)
    (folder / "a.asc").write_text(ascii_grid_text(rough))
    Image.fromarray((rough * 1000 % 65536).astype(np.uint16)).save(folder / "a.png")
    for kind in ("stl", "obj", "dae"):
        trimesh.creation.box((9, 8, 2)).export(folder / f"a.{kind}")
    return folder


def load_bytes(folder, kind, data):
    path = folder / f"changed.{kind}"
    path.write_bytes(data)
    return load_terrain(path, **({"extent": 30, "heights": (0, 5)} if kind == "png" else {}))


@pytest.mark.parametrize("kind", ["tif", "asc", "png", "stl", "dae"])
@pytest.mark.parametrize("kept", [0, 0.05, 0.5, 0.8])
def test_a_truncated_file_is_refused(samples, kind, kept):
    data = (samples / f"a.{kind}").read_bytes()
    with pytest.raises(InputError, match=rf"changed\.{kind}.*(cut short|header|give)"):
        load_bytes(samples, kind, data[: int(len(data) * kept)])


@pytest.mark.parametrize("kind", ["tif", "asc", "png", "stl", "obj", "dae"])
@settings(
    max_examples=12,
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(
    edits=st.lists(
        st.tuples(st.floats(0, 1), st.binary(min_size=1, max_size=3)), min_size=1, max_size=3
    )
)
def test_a_mutated_file_gives_finite_ground_or_an_input_error(samples, kind, edits):
    data = bytearray((samples / f"a.{kind}").read_bytes())
    for fraction, new in edits:
        start = int(fraction**2 * len(data))  # headers come first, and matter most
        data[start : start + len(new)] = new
    with warnings.catch_warnings(), contextlib.suppress(InputError):
        warnings.simplefilter("ignore", PanterWarning)
        assert np.isfinite(load_bytes(samples, kind, data).heights).all()


@pytest.mark.parametrize("name", ["photo.png", "photo.tif"])
def test_a_colour_picture_is_not_elevation(tmp_path, name):
    Image.fromarray(np.random.RandomState(0).randint(0, 255, (9, 9, 3), np.uint8)).save(
        tmp_path / name
    )
    with pytest.raises(InputError, match=r"colour \(RGB\) picture"):
        load_terrain(tmp_path / name)


def test_a_flat_drawing_is_not_a_mesh(tmp_path):
    (tmp_path / "a.obj").write_text("v 0 0\nv 9 0\nv 0 9\nf 1 2 3\n")
    with pytest.raises(InputError, match="no triangles"):
        load_terrain(tmp_path / "a.obj")


def test_a_word_among_the_heights_is_named_with_its_line(tmp_path):
    (tmp_path / "a.asc").write_text(ascii_grid_text(plane()).replace("507.700", "#N/A", 1))
    with pytest.raises(InputError, match=r'a\.asc:7: "#N/A" is not a number'):
        load_terrain(tmp_path / "a.asc")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.png", {}, "--extent.*--heights"),
        ("a.tif", {"extent": 50}, "use --size"),
        ("a.tif", {"heights": (0, 1)}, "Leave out --heights"),
        ("a.tif", {"centre": (1, 2), "size": 10}, "outside.*x from 366900 to 366932"),
        ("a.tif", {"centre": (EAST, NORTH)}, "--size"),
        ("a.tif", {"size": math.nan}, "--size is nan"),
        ("a.tif", {"size": 1}, "too few"),
        ("a.tif", {"crs": "UTM-ish"}, "EPSG:25830"),
        ("a.tif", {"crs": "EPSG:4326"}, "not a place on the Earth"),
        ("a.tif", {"height_unit": "fot"}, 'Did you mean "ft"'),
        ("b.tif", {}, "no such file"),
        (".", {}, "no world.json"),
        (__file__, {}, "GeoTIFF"),
    ],
)
def test_a_request_that_cannot_be_met_names_the_fix(samples, name, options, message):
    with pytest.raises(InputError, match=message):
        load_terrain(samples / name, **options)


@pytest.mark.parametrize("crs", ["EPSG:25830", "EPSG:3857", "EPSG:4326"])
def test_latitude_and_longitude_land_on_the_files_own_cells_at_a_large_maps_corners(tmp_path, crs):
    to_map = pyproj.Transformer.from_crs(4326, crs, always_xy=True)
    west, north = to_map.transform(-4.51, 36.73)
    cell = 1e-3 if crs == "EPSG:4326" else 100
    grid = Affine(cell, 0, west, 0, -cell, north)
    with rasterio.open(tmp_path / "a.tif", "w", "GTiff", 37, 37, 1, crs, grid, "float32") as file:
        file.write(np.full((1, 37, 37), 900, np.float32))
    write_world_folder(load_terrain(tmp_path / "a.tif"), tmp_path / "site")
    world = load_world(tmp_path / "site")
    x, y = world.ground.nodes()
    longitude, latitude = to_map.transform(west + cell / 2, north - cell / 2, direction="INVERSE")
    assert world.to_xy(latitude, longitude) == pytest.approx((x[0], y[-1]), abs=0.001)
    assert world.to_geographic(x[0], y[-1]) == pytest.approx((latitude, longitude), abs=1e-8)
