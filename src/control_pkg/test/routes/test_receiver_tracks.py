"""Tracks as a GNSS receiver records them."""

import math

import numpy as np
import pytest

from panter_common.errors import InputError, PanterWarning
from panter_control.routes.route_file import read_route
from panter_worlds.world import load_world

pytestmark = pytest.mark.filterwarnings("error::panter_common.errors.PanterWarning")

# The length (m) of a degree at 36.715° N, on WGS 84.
NORTH, EAST = 110_972, 89_345
# 40 m east and then 30 m north, a point each 2 m.
WALK = np.r_[np.arange(0, 40, 2), 40 + 1j * np.arange(0, 31, 2)]


@pytest.fixture
def route_of(tmp_path):
    def read(text):
        (tmp_path / "track").write_text(text, encoding="utf-8")
        return read_route(tmp_path / "track", load_world("flat"))

    return read


def gpx(places):
    degrees = ((36.715 + each.imag / NORTH, -4.49 + each.real / EAST) for each in places)
    points = "".join(f'<trkpt lat="{lat:.7f}" lon="{lon:.7f}"/>\n' for lat, lon in degrees)
    return f"<gpx><trk><trkseg>\n{points}</trkseg></trk></gpx>"


def noise(seed, count, size):
    return np.random.default_rng(seed).normal(0, size, (count, 2)) @ [1, 1j]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("index", [0, 10, 20, len(WALK) - 1], ids=["start", "leg", "bend", "end"])
@pytest.mark.parametrize("kind", ["30 s", "10 min", "fine", "drift"])
def test_scatter_at_a_standstill_is_one_point(route_of, kind, index, seed):
    scatter = {
        "30 s": noise(seed, 30, 1.0),
        "10 min": noise(seed, 600, 1.5),
        "fine": noise(seed, 100, 0.1),
        "drift": np.cumsum(noise(seed, 120, 0.1)),
    }[kind]
    with pytest.warns(PanterWarning, match="scatters about one place"):
        route = route_of(gpx(np.insert(WALK, index, WALK[index] + scatter)))

    # The points that the scatter hides are lost, which cuts the bend a little.
    assert route.length == pytest.approx(70, abs=3.5)
    assert route.points[[0, -1]] == pytest.approx([0, 40 + 30j], abs=2)
    assert all(min(abs(each.imag), abs(each.real - 40)) < 2 for each in route.points)


@pytest.mark.parametrize("seed", range(5))
def test_a_noisy_track_keeps_its_course_and_loses_its_halt(route_of, seed):
    moving = np.arange(100.0)
    places = np.insert(moving, 50, np.full(300, 50.0)) + noise(seed, 400, 0.5)
    with pytest.warns(PanterWarning):
        route = route_of(gpx(places))

    # Noise of 0.5 m makes a step of 1 m some 1.3 m long. With its halt, the track is near 400 m.
    assert 97 < route.length < 145
    assert route.points[[0, -1]] == pytest.approx([0, 99], abs=2.5)


@pytest.mark.parametrize(
    "places",
    [[0, 10] * 5, [0, 12, 12 + 12j, 12j] * 4, 2 * np.exp(0.2j * np.arange(100)), WALK],
    ids=["shuttle", "laps", "tight circle", "walk"],
)
def test_a_route_that_stays_in_one_area_is_kept(route_of, places):
    places = np.array(places, dtype=complex)
    assert route_of(gpx(places)).points == pytest.approx(places, abs=0.02)


GOOD = "36.715,-4.49", "36.716,-4.489"


@pytest.mark.parametrize(
    "text",
    [
        "lat,lon\n0,0\n{}\n{}\n",
        "n,lat,lon\n1,,\n2,{}\n3,NaN,NaN\n4,{}\n",
        "lat,lon,fix\n36.9,-4.1,0\n{},1\n{},2\n",
        "lat,lon,status\n36.9,-4.1,V\n{},A\n{},A\n",
        "lat,lon,status\n36.9,-4.1,-1\n{},0\n{},0\n",
        '<gpx>\n<wpt lat="0.0" lon="0.0"/>\n<wpt lat="36.715" lon="-4.49"/>\n'
        '<wpt lat="36.9" lon="-4.1"><fix>none</fix></wpt><wpt lat="36.716" lon="-4.489"/></gpx>',
    ],
)
def test_points_with_no_fix_are_left_out(route_of, text):
    with pytest.warns(PanterWarning, match="track:2: this point has no fix"):
        route = route_of(text.format(*GOOD))
    assert route.points == pytest.approx([0, (EAST + 1j * NORTH) / 1000], abs=0.01)


def test_a_route_that_really_starts_at_zero_keeps_that_point(route_of):
    with pytest.warns(PanterWarning, match="is moved there"):
        route = route_of("lat,lon\n0,0\n0,0.001\n")
    assert route.length == pytest.approx(6_378_137 * math.radians(0.001), abs=0.01)


@pytest.mark.parametrize(
    "text",
    [
        "INDEX,LATITUDE,N/S,LONGITUDE,E/W\n1,36.715,N,4.49,W\n2,36.716,N,4.489,W\n",
        "lat;lon;lat_dir;lon_dir\n36,715;4,49;n;w\n36,716;4,489;n;w\n",
        "Latitud,a,Longitud,b\n36.715,Norte,4.49,Oeste\n36.716,Norte,4.489,Oeste\n",
        "lat,,lon,,h\n36.715,N,-4.49,W,1\n36.716,N,-4.489,W,1\n",
        "lat,ns,lon,ew\n3642.9000,N,00429.4000,W\n3642.9600,N,00429.3400,W\n",
        "Latitude (°N),Longitude (°W)\n36.715,4.49\n36.716,4.489\n",
        "lat,lon,heading\n36.715,-4.49,E\n36.716,-4.489,E\n",
        "lat,lon\n036.715N,004.490W\n036.716N,004.489W\n",
    ],
)
def test_the_hemisphere_may_stand_anywhere(route_of, text):
    assert route_of(text).points == pytest.approx([0, (EAST + 1j * NORTH) / 1000], abs=0.01)


def test_a_southern_route_is_not_mirrored(route_of):
    with pytest.warns(PanterWarning, match="is moved there"):
        route = route_of("lat,N/S,lon,E/W\n36.715,S,4.49,E\n36.716,S,4.491,E\n")
    assert route.points[-1] == pytest.approx((EAST - 1j * NORTH) / 1000, abs=0.01)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("lat,lon,side\n36.715,4.49,W\n36.716,4.489,W\n", ':2: column "side" may or may not'),
        ("lat,lon,E/W\n36.715,-4.49,E\n36.716,-4.489,E\n", ':2: .* -4.49, but column "E/W" is "E"'),
        ("lat,lon,E/W\n36.715,4.49,W\n36.716,4.489,\n", ":3: .* every row its hemisphere"),
        ("n,lat,lon\n1,36.715,-4.49\n2,,-4.489\n", ':3: column "lat": it has no value'),
        ("n,lat,lon\n1,,\n2,,\n", "no point has a fix"),
    ],
)
def test_a_doubtful_place_is_refused(route_of, text, message):
    with pytest.raises(InputError, match=message):
        route_of(text)
