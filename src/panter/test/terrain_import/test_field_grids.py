"""SRTM tiles, XYZ grids, GDAL's other rasters, and ASCII grids as people save them."""

import zipfile

import numpy as np
import pytest
import rasterio.shutil
from elevation_files import EAST, NORTH, geotiff, plane
from PIL import Image

from panter import InputError, load_terrain
from panter_common.errors import PanterWarning

pytestmark = pytest.mark.filterwarnings("error::panter_common.errors.PanterWarning")


def assert_is_the_plane(terrain):
    assert terrain.size == pytest.approx((120, 80))
    heights = [terrain.height(x, y) for x, y in ((0, 0), (50, 0), (0, -30))]
    assert heights == pytest.approx([500, 505, 494], abs=0.01)


@pytest.mark.parametrize("name", ["N36W005.hgt", "n36w005.HGT", "N36W005.hgt.zip"])
def test_an_srtm_tile_lies_where_its_name_says(tmp_path, name):
    # 100 m at 36° N, and a metre higher with each 3" to the north, which are 92.48 m.
    data = (100 + np.mgrid[1200:-1:-1, 0:1201][0]).astype(">i2").tobytes()
    (tmp_path / name).write_bytes(data)
    if name.endswith(".zip"):
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            archive.writestr("N36W005.hgt", data)
    terrain = load_terrain(tmp_path / name, centre=(36.72, -4.48), size=2000)

    assert terrain.height(*terrain.geo.to_xy(36.72, -4.48)) == pytest.approx(964, abs=0.01)
    assert (terrain.height(0, 500) - terrain.height(0, 0)) / 500 == pytest.approx(1 / 92.48, 1e-3)


@pytest.mark.parametrize(("name", "size"), [("N36W005.hgt", 2_000_000), ("tile.hgt", 2 * 1201**2)])
def test_a_cut_or_renamed_srtm_tile_is_refused(tmp_path, name, size):
    (tmp_path / name).write_bytes(bytes(size))
    with pytest.raises(InputError, match=f"{name}: cut short, or renamed"):
        load_terrain(tmp_path / name)


def converted(tmp_path, driver, name):
    source = geotiff(tmp_path / "source.tif", plane().astype("float32"))
    rasterio.shutil.copy(source, tmp_path / name, driver=driver)
    return tmp_path / name


RASTERS = {"HFA": "a.img", "EHdr": "a.bil", "ENVI": "a.dat", "netCDF": "a.nc", "GSAG": "a.grd"}


@pytest.mark.parametrize(
    ("driver", "name"),
    {**RASTERS, "GS7BG": "a.grd", "GPKG": "a.gpkg", "VRT": "a.vrt", "XYZ": "a.xyz"}.items(),
)
def test_what_gdal_writes_is_read(tmp_path, driver, name):
    assert_is_the_plane(load_terrain(converted(tmp_path, driver, name)))


@pytest.mark.parametrize(("driver", "name"), RASTERS.items())
def test_a_raster_that_is_cut_short_is_refused(tmp_path, driver, name):
    path = converted(tmp_path, driver, name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match=f"{name}: .*cut short"):
        load_terrain(path)


def test_a_mosaic_may_name_only_files(tmp_path):
    path = converted(tmp_path, "VRT", "a.vrt")
    path.write_text(path.read_text().replace("source.tif", "/vsimem/source.tif"))
    with pytest.raises(InputError, match=r'"/vsimem/source\.tif" is not a file on this machine'):
        load_terrain(path)


def points():
    rows, columns = np.mgrid[0:40, 0:60]
    return np.c_[(EAST + 2 * columns + 1.0).flat, (NORTH - 2 * rows - 1.0).flat, plane().flat]


def xyz(path, rows, header="", separator=" ", mark=".", encoding="utf-8"):
    lines = (separator.join(f"{value:.2f}" for value in row).replace(".", mark) for row in rows)
    path.write_text(header + "".join(f"{line}\n" for line in lines), encoding, newline="\r\n")
    return path


@pytest.mark.parametrize(
    ("name", "header", "separator", "mark", "encoding"),
    [
        ("a.xyz", "", " ", ",", "utf-8"),
        ("a.txt", "", "\t", ".", "utf-16"),
        ("a.XYZ", "X,Y,Z\n", ",", ".", "utf-8-sig"),
        ("a.csv", "Málaga\n\nEste;Norte;Cota (m)\n", ";", ",", "cp1252"),
    ],
)
def test_an_xyz_grid_is_read_in_any_order(tmp_path, name, header, separator, mark, encoding):
    rows = np.random.default_rng(0).permutation(points())
    assert_is_the_plane(load_terrain(xyz(tmp_path / name, rows, header, separator, mark, encoding)))


def test_points_that_an_xyz_grid_lacks_are_voids(tmp_path):
    rows = np.delete(points(), np.s_[7::60], axis=0)
    with pytest.warns(PanterWarning, match="40 of 2400 cells are voids"):
        assert_is_the_plane(load_terrain(xyz(tmp_path / "a.xyz", rows)))


def test_an_xyz_grid_may_be_in_rounded_degrees(tmp_path):
    cells = [(row, column) for row in range(3) for column in range(900)]
    lines = [f"{36.715 + r / 3600:.6f},{-4.49 + c / 3600:.6f},{c}\n" for r, c in cells]
    (tmp_path / "a.csv").write_text("lat,lon,elevation\n" + "".join(lines))
    terrain = load_terrain(tmp_path / "a.csv", centre=(36.7152, -4.29), size=(500, 90))
    assert terrain.height(*terrain.geo.to_xy(36.7152, -4.29)) == pytest.approx(720, abs=0.01)


def test_scattered_or_repeated_points_are_no_grid(tmp_path):
    scattered = points() + np.random.default_rng(0).uniform(-1, 1, (2400, 3))
    with pytest.raises(InputError, match="Make a grid of scattered points first"):
        load_terrain(xyz(tmp_path / "a.xyz", scattered))
    with pytest.raises(InputError, match=r"a\.xyz:1: a later line gives this point another height"):
        load_terrain(xyz(tmp_path / "a.xyz", [*points(), points()[0] + [0, 0, 9]]))


@pytest.fixture
def grid_of(tmp_path):
    def read(body, more="", between=" ", title=""):
        entries = ("ncols 3", "nrows 2", "xllcorner 0", "yllcorner 0", "cellsize 20")
        header = "".join(entry.replace(" ", between) + "\n" for entry in entries)
        (tmp_path / "a.asc").write_text(title + header + more + body)
        return load_terrain(tmp_path / "a.asc").heights

    return read


@pytest.mark.parametrize(
    ("row", "between", "heights"),
    [
        ("100,102,104", " ", [100, 102, 104]),
        ("100, 102, 104,", ",", [100, 102, 104]),
        ("100.5,102.5,104.5", ",", [100.5, 102.5, 104.5]),
        ('"100,5";"102,5";104', ";", [100.5, 102.5, 104]),
        ("100,500 102,500 104,500", "\t", [100.5, 102.5, 104.5]),
        ("998.5 1,002.5 1,004.5", " ", [998.5, 1002.5, 1004.5]),
        ("0.998 1.002 1.004", " ", [0.998, 1.002, 1.004]),
        ("1.000 1.002 1.004", " ", [1, 1.002, 1.004]),
    ],
)
def test_an_ascii_grid_may_have_any_separator(grid_of, row, between, heights):
    read = grid_of(f"{row}\n\n{row}\n", between=between, title="Site 4\n\n")
    assert read == pytest.approx(np.array([heights] * 2))


@pytest.mark.parametrize("row", ["998 1,002 1,004", "998 1.002 1.004", "1,000 1,002 1,004"])
def test_heights_that_may_have_thousands_are_refused(grid_of, row):
    with pytest.raises(InputError, match=r"a\.asc:6: in .* could mark decimals or thousands"):
        grid_of(f"{row}\n{row}\n")


@pytest.mark.parametrize("word", ["null", "NA", "*", "-1.#IND", "nodata"])
def test_the_no_data_value_may_be_a_word(grid_of, word):
    with pytest.warns(PanterWarning, match="1 of 6 cells are voids"):
        heights = grid_of(f"7 {word.upper()} 7\n7 7 7\n", f"NODATA_value {word}\n")
    assert heights == pytest.approx(np.full((2, 3), 7))


def test_a_last_height_that_may_have_lost_digits_gets_a_warning(grid_of, tmp_path):
    assert grid_of("100 102 104\n100 102 104").min() == 100
    with pytest.warns(PanterWarning, match=r'a\.asc:7: the file ends in "1" .* may be cut short'):
        grid_of("100 102 104\n100 102 1")
    path = xyz(tmp_path / "a.xyz", points())
    path.write_bytes(path.read_bytes()[:-6])
    with pytest.warns(PanterWarning, match=r"a\.xyz:2400: .* may be cut short"):
        load_terrain(path)


@pytest.mark.parametrize("name", ["a.png", "a.bmp"])
def test_a_picture_that_is_grey_but_for_rounding_is_a_heightmap(tmp_path, name):
    shades = np.tile(np.linspace(0, 255, 52, dtype=np.uint8), (52, 1))
    pixels = np.dstack([shades] * 3)
    pixels[5, 5, 0] += 1
    pixels[9, 7, 2] -= 2
    Image.fromarray(pixels).save(tmp_path / name)
    terrain = load_terrain(tmp_path / name, extent=102, heights=(0, 5))
    assert terrain.heights == pytest.approx(shades / 51)


def test_a_binary_file_is_not_reported_as_bad_text(tmp_path, caplog):
    noise = np.random.default_rng(0).integers(0, 256, (40, 40), dtype=np.uint8)
    Image.fromarray(noise).save(tmp_path / "a.png")
    load_terrain(tmp_path / "a.png", extent=400, heights=(0, 1))
    assert caplog.text == ""
