"""Layers in each format and coordinate system must give the same features."""

import http.server
import json
import shutil
import threading
import zipfile
from pathlib import Path

import fiona
import numpy as np
import pytest
from made_up_sites import CENTRE, CRS, X, box, degrees, layer, line, write_site
from pytest import approx

from panter import InputError, PanterWarning
from panter.layer_import.layers import read_layer
from panter_common.names import SURFACES
from panter_worlds.features import Kind
from panter_worlds.layers.areas import Areas
from panter_worlds.world import load_world

TRACK = [(-30, -10), (0, 5), (30, 5)]
NAME = "Cañada Real"


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    world = load_world(write_site(0 * X))
    return lambda text: read_layer(text, world, SURFACES)


def write_track(path, driver, crs=CRS, **options):
    schema = {"geometry": "LineString", "properties": {"NAME": "str", "WIDTH": "float"}}
    geometry = {"type": "LineString", "coordinates": np.add(TRACK, CENTRE).tolist()}
    with fiona.open(path, "w", driver, schema, crs, encoding="utf-8", **options) as file:
        file.write({"geometry": geometry, "properties": {"NAME": NAME, "WIDTH": 2.5}})
    return path


def zipped_shapefile():
    Path("parts").mkdir()
    write_track("parts/track.shp", "ESRI Shapefile")
    return shutil.make_archive("track", "zip", ".", "parts")


def geojson(encoding):
    layer("road", line(*TRACK, name=NAME, width="2,5 m"))
    text = json.dumps(json.loads(Path("road.geojson").read_text()), ensure_ascii=False)
    Path("road.geojson").write_text(text, encoding=encoding)
    return "road.geojson"


def kml(attributes):
    points = " ".join(f"{longitude},{latitude},0" for longitude, latitude in degrees(TRACK))
    Path("doc.kml").write_text(
        '<kml xmlns="http://www.opengis.net/kml/2.2"><Document><Folder><Folder><Placemark>'
        f"<name>{NAME}</name>{attributes}<LineString><coordinates>{points}</coordinates>"
        "</LineString></Placemark></Folder></Folder></Document></kml>",
        encoding="utf-8",
    )
    return "doc.kml"


def kmz():
    with zipfile.ZipFile("track.kmz", "w") as archive:
        archive.write(kml("<description>Rough.\nwidth: 250 cm</description>"))
    return "track.kmz"


def osm(*ways):
    """Each way is its points and its tags. The numbers are negative, as an editor saves them."""
    nodes, texts = {}, []
    for number, (points, tags) in enumerate(ways, start=1):
        members = "".join(f'<nd ref="{nodes.setdefault(p, -1 - len(nodes))}"/>' for p in points)
        members += "".join(f'<tag k="{key}" v="{value}"/>' for key, value in tags.items())
        texts.append(f'<way id="{number}">{members}</way>')
    places = zip(nodes.values(), degrees(nodes), strict=True)
    texts[:0] = [f'<node id="{n}" lon="{lon:.7f}" lat="{lat:.7f}"/>' for n, (lon, lat) in places]
    Path("map.osm").write_text(f'<osm version="0.6">{"".join(texts)}</osm>', encoding="utf-8")
    return "map.osm"


FILES = {
    "GeoJSON": lambda: geojson("utf-8"),
    "GeoJSON from Notepad": lambda: geojson("utf-16"),
    "GeoJSON in Windows-1252": lambda: geojson("cp1252"),
    "GeoJSON in UTM": lambda: write_track("a.geojson", "GeoJSON"),
    "GeoPackage": lambda: write_track("a.gpkg", "GPKG"),
    "shapefile": lambda: write_track("a.shp", "ESRI Shapefile"),
    "zipped shapefile": zipped_shapefile,
    "KML": lambda: kml('<ExtendedData><Data name="width"><value>2.5</value></Data></ExtendedData>'),
    "KMZ": kmz,
    "OSM": lambda: osm((TRACK, {"highway": "service", "name": NAME, "width": "2.5"})),
}


@pytest.mark.parametrize("kind", FILES)
def test_every_format_gives_the_same_road(read, kind):
    (road,) = read(f"road={FILES[kind]()}")
    assert (road.name, road.width, road.surface) == (NAME, 2.5, "gravel")
    assert road.lines[0] == approx(np.array(TRACK) @ (1, 1j), abs=0.02)


def test_openstreetmaps_tags_give_the_kinds(read):
    def square(x):
        return [(x, 0), (x + 5, 0), (x + 5, 5), (x, 5), (x, 0)]

    file = osm(
        (TRACK, {"highway": "track", "name": "track", "surface": "sand", "width": "narrow"}),
        (TRACK, {"highway": "path"}),
        (TRACK, {"highway": "primary", "tunnel": "yes"}),
        (TRACK, {"waterway": "stream", "name": "stream"}),
        (TRACK, {"barrier": "fence", "name": "fence"}),
        (square(0), {"building": "yes", "name": "house"}),
        (square(10), {"landuse": "forest", "name": "forest"}),
        (square(20), {"natural": "water", "name": "pond"}),
        (square(30), {"landuse": "meadow"}),
    )
    with pytest.warns(PanterWarning, match='"narrow" is not a length'):
        features = {feature.name: feature for feature in read(f"osm={file}")}
    assert {name: feature.kind.value for name, feature in features.items()} == {
        "track": "road",
        "stream": "water",
        "pond": "water",
        "forest": "woods",
        "fence": "no_go",
        "house": "no_go",
    }
    assert (features["track"].width, features["track"].surface) == (3, "dry_sand")


def test_an_outline_that_runs_clockwise_or_crosses_itself_is_still_an_area(read):
    bow_tie = box(0, 0, 1, 1)
    bow_tie["geometry"]["coordinates"] = [degrees([(0, 0), (20, 10), (20, 0), (0, 10), (0, 0)])]
    areas = Areas(read(layer("water", bow_tie, box(-30, 30, -900, -30))[1]))
    points = np.array([3 + 5j, 17 + 5j, -50, 10 + 9j, -20])
    assert areas.contains(points).tolist() == [True, True, True, False, False]


def test_a_geopackage_with_several_layers_needs_a_name(read):
    for name in ("tracks", "rivers"):
        write_track("site.gpkg", "GPKG", layer=name)
    with pytest.raises(InputError, match=r"Name one of them, as in site\.gpkg:"):
        read("water=site.gpkg")
    assert read("water=site.gpkg:rivers")[0].kind is Kind.WATER


def with_points(points):
    feature = line()
    feature["geometry"]["coordinates"] = points
    return layer("road", feature)[1].partition("=")[2]


def cut_short(path, size):
    Path(path).write_bytes(Path(path).read_bytes()[:size])
    return path


REFUSALS = {
    "Put its .prj file beside it": lambda: write_track("a.shp", "ESRI Shapefile", crs=None),
    "no coordinate system, so": lambda: write_track("a.gpkg", "GPKG", crs=None),
    "no coordinate system that fits": lambda: with_points(np.add(TRACK, CENTRE).tolist()),
    "Swap its latitudes": lambda: with_points([point[::-1] for point in degrees(TRACK)]),
    "off the terrain.* 5.0 km": lambda: with_points(degrees([(5000, 0), (5010, 0)])),
    "cut short": lambda: cut_short(write_track("a.shp", "ESRI Shapefile"), 150),
    "GDAL cannot read it": lambda: cut_short(geojson("utf-8"), 200),
    "is a TIFF picture": lambda: "site.tif",
    "cannot read it: No such file": lambda: "missing.gpkg",
    "feature 0: width: .* is not a length": lambda: layer("road", line(*TRACK, width="wide"))[1][
        5:
    ],
    'Did you mean "gravel"': lambda: layer("road", line(*TRACK, surface="gravell"))[1][5:],
    "A road is a line": lambda: layer("road", box(0, 0, 5, 5))[1][5:],
}


@pytest.mark.parametrize("message", REFUSALS)
def test_a_file_that_cannot_be_placed_or_read_is_refused_with_the_fix(read, message):
    with pytest.raises(InputError, match=message):
        read(f"road={REFUSALS[message]()}")


def test_a_damaged_shape_closes_the_rectangle_round_it(read):
    data = bytearray(Path(write_track("a.shp", "ESRI Shapefile")).read_bytes())
    # This byte is the first record's count of points.
    data[148] = 99
    Path("a.shp").write_bytes(data)
    with pytest.warns(PanterWarning, match="1 of its shapes cannot be read"):
        areas = Areas(read("water=a.shp"))
    assert areas.contains(np.array([25 - 8j, 25 + 8j])).tolist() == [True, False]


def test_a_file_that_names_a_server_makes_no_request(read):
    requests = []

    class Recorder(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    with http.server.HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/x"
        source = f"<OGRVRTLayer name='x'><SrcDataSource>{url}</SrcDataSource></OGRVRTLayer>"
        Path("a.vrt").write_text(f"<OGRVRTDataSource>{source}</OGRVRTDataSource>")
        linked = {"type": "FeatureCollection", "features": [line(*TRACK)]}
        linked["crs"] = {"type": "link", "properties": {"href": url}}
        Path("a.geojson").write_text(json.dumps(linked))
        with pytest.raises(InputError):
            read("road=a.vrt")
        assert len(read("road=a.geojson")) == 1
        server.shutdown()
    assert requests == []


def test_the_sea_is_on_the_right_of_a_coastline_and_round_an_island(read):
    coast = [line(*ends, natural="coastline") for ends in ([(0, -90), (0, 0)], [(0, 0), (9, 90)])]
    layer("osm", *coast, box(30, -10, 50, 10, natural="coastline"))
    water = Areas(read("osm=osm.geojson"))
    assert water.contains(np.array([-20, 20, 40, 40 + 30j])).tolist() == [False, True, False, True]


def test_a_closed_line_is_a_lake_but_only_a_fence(read):
    ring, middle = line((-9, -9), (9, -9), (9, 9), (-9, 9), (-9, -9)), np.array([0j])
    layer("water", ring)
    assert Areas(read("water=water.geojson")).contains(middle)[0]
    with pytest.warns(PanterWarning, match="draw it as a polygon"):
        assert not Areas(read("no_go=water.geojson")).contains(middle)[0]


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"Feature"', '"feature"', "is misspelt"),
        ('"LineString"', '"Line"', "is misspelt"),
        ("]]}", "], [NaN, 36.7]]}", "not a number"),
        ("]]}", "], [-4.49, null]]}", "geojson:1: a coordinate is null or text"),
        ("]]}", '], ["-4.49", "36.7"]]}', "geojson:1: a coordinate is null or text"),
    ],
)
def test_a_feature_that_cannot_be_read_is_not_left_out_in_silence(read, old, new, message):
    layer("water", line(*TRACK), line(*TRACK))
    file = Path("water.geojson")
    file.write_text(file.read_text().replace(old, new, 1))
    with pytest.raises(InputError, match=message):
        read("water=water.geojson")


def test_a_layer_is_placed_on_a_world_that_has_no_map_projection(tmp_path):
    """Such a world's origin is at Málaga, and 0.001° of latitude is 111 m."""
    file = tmp_path / "road.geojson"
    file.write_text('{"type": "LineString", "coordinates": [[-4.49, 36.715], [-4.49, 36.716]]}')
    (road,) = read_layer(f"road={file}", load_world("flat"), SURFACES)
    assert road.lines[0] == approx([0, 111j], abs=0.1)
