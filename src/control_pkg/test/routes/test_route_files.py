import contextlib
import math
import warnings

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from panter_common.errors import InputError, PanterWarning
from panter_control.routes import route_file
from panter_control.routes.route_file import read_route
from panter_worlds.world import load_world

# The length (m) of a thousandth of a degree at 36.715° N, on WGS 84.
NORTH, EAST = 110.972, 89.345


def gpx(body):
    return f'<?xml version="1.0"?>\n<gpx xmlns="http://www.topografix.com/GPX/1/1">\n{body}</gpx>\n'


def points(tag, second='lat="36.716" lon="-4.489"'):
    return f'<{tag} lat="36.715" lon="-4.49"><ele>5</ele></{tag}>\n<{tag} {second}/>\n'


def track(**second):
    return f"<trk><name>Peña</name><trkseg>\n{points('trkpt', **second)}</trkseg></trk>\n"


@pytest.fixture
def route_of(tmp_path):
    def read(text, world="flat", encoding="utf-8"):
        (tmp_path / "ruta nº 1").write_bytes(text.encode(encoding) if encoding else text)
        return read_route(tmp_path / "ruta nº 1", load_world(world))

    return read


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n0,0\n12.5,-3\n",
        "0,0\n12.5,-3\n",
        "Ruta\n0;0\n12,5;-3\n",
        "Punto;Norte (m);Este (km)\nA;0;0\nB;-3;0,0125\n",
        "time,position_x,position_y\n0,0,0\n1,0,0\n2,12.5,-3\n",
    ],
)
def test_a_table_of_metres_is_read(route_of, text):
    assert route_of(text).points == pytest.approx([0, 12.5 - 3j])


@pytest.mark.parametrize(
    "text",
    [
        "latitude,longitude\n36.715,-4.49\n36.716,-4.489\n",
        "Longitud\tLatitud\n-4,490\t36,715\n-4,489\t36,716\n",
        "x,y,lat,lon\n366920,4064290,36.715,-4.49\n367011,4064400,36.716,-4.489\n",
        "lat;lon\n36°42'54\"N;4°29'24\"W\n36° 42,96' N;4.489 O\n",
        f"lat (rad),lon (rad)\n{math.radians(36.715)},{math.radians(-4.49)}\n"
        f"{math.radians(36.716)},{math.radians(-4.489)}\n",
        gpx('<wpt lat="1" lon="1"/>' + track()),
        gpx(f"<rte>{points('rtept')}</rte>"),
        "\n" + gpx(points("wpt", 'lat="36,716" lon="-4,489"')),
    ],
    ids=["csv", "spanish", "beside utm", "minutes", "radians", "track", "route", "waypoints"],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_degrees_become_metres_east_and_north(route_of, text, encoding):
    assert route_of(text, encoding=encoding).points == pytest.approx(
        [0, EAST + 1j * NORTH], abs=0.01
    )


def test_a_route_from_elsewhere_is_moved_to_the_origin_of_a_plane(route_of):
    with pytest.warns(PanterWarning, match="is moved there"):
        route = route_of("lat,lon\n-36.715,175.51\n-36.714,175.511\n")
    assert route.points == pytest.approx([0, EAST + 1j * NORTH], abs=0.01)


def test_several_tracks_are_joined_with_a_warning(route_of):
    with pytest.warns(PanterWarning, match="2 <trk> elements are joined"):
        assert len(route_of(gpx(2 * track())).points) == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", ":1: the file is empty"),
        ("# mine\nx,y\n", ":2: the route has no points"),
        ("x,y\n\n1,2\n", ":3: the route has only one point"),
        ("x,y\n0,0\n\n90,0\n", ":4: x = 90 m, y = 0 m is off the terrain of rough"),
        ("x,y\n366920,4064290\n0,0\n", ":2: .*UTM"),
        ("x,y\n-4.49,36.715\n-4.489,36.716\n", ":2: .*If these are degrees"),
        ("a,b\n0,0\n1,1\n", ':1: the columns are "a", "b"'),
        ("1,0,0\n2,5,0\n", ":1: the table has no header"),
        ("lat,lon\n36.715,-4.49\n36.72,-4.49\n", ":3: .*off the terrain.* 555 m from the origin"),
        ("lat,lon\n-4.49,36.715\n-4.49,36.7151\n", ":2: .*Swap the two"),
        ("lat,lon\n-36.715,175.51\n-36.7151,175.51\n", ":2: .*off the terrain"),
        ("lat;lon\n36.715.123;-4,49\n", ":2: .*not on the Earth"),
        (gpx(""), ":2: the route has no points"),
        (gpx('<wpt lat="36.715" lon="-4.49"/>'), ":3: the route has only one point"),
        (gpx(track()), ":5: .*off the terrain"),
        (gpx(track(second='lat="36.715"')), ":5: this point has no lon"),
        (gpx(track(second='lat="nan" lon="0"')), ':5: lat: "nan" is not a number'),
        (gpx(track())[:-20], ":6: the XML is cut short"),
        ("<svg/>", "this is <svg>, not GPX or KML"),
        ('<!DOCTYPE gpx [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><gpx>&b;</gpx>', "<!ENTITY>"),
        (gpx("<a>" * 300 + "</a>" * 300), "Excessive depth"),
        (gpx('<wpt lat="1" lon="1"/>\n' * 100_001), ":10000[34]: more than the limit of 100000"),
        ("x,y\n" + "0,0\n" * 100_001, ":100002: more than the limit of 100000"),
        (" " * (route_file.MAX_BYTES + 1), "larger than the limit of 20 MB"),
    ],
    ids=lambda text: text[:25],
)
def test_a_bad_route_is_refused_with_its_line(route_of, text, message):
    with pytest.raises(InputError, match=message):
        route_of(text, "rough")


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
@given(
    st.sampled_from([gpx(track()), "x,y\n0,0\n5,1.5\n", "lat;lon\n36°42'54\"N;4,49W\n36,716;-4,4"]),
    st.lists(st.tuples(st.integers(0, 200), st.integers(0, 4), st.binary(max_size=2)), max_size=3),
)
def test_a_damaged_route_is_read_as_finite_points_or_refused(route_of, text, damage):
    data = text.encode()
    for place, lost, gained in damage:
        data = data[: place % len(data)] + gained + data[place % len(data) + lost :]
    with contextlib.suppress(InputError), warnings.catch_warnings():
        warnings.simplefilter("ignore", PanterWarning)
        assert np.isfinite(route_of(data, encoding=None).points).all()


@pytest.mark.parametrize(
    "text",
    [
        "x,y,speed limit (km/h)\n0,0,7.2\n20,0,\n40,0,3.6\n",
        "lat,lon,speed_limit\n36.715,-4.49,2\n36.716,-4.49,\n36.717,-4.49,1\n",
    ],
)
def test_speed_limits_are_read_beside_metres_and_beside_degrees(route_of, text):
    assert route_of(text).speed_limits == pytest.approx([2, math.inf, 1])


@pytest.mark.parametrize("title", ["speed_limt", "max_speed", "Velocidad máxima"])
def test_a_misnamed_speed_limit_gets_a_warning(route_of, title):
    with pytest.warns(PanterWarning, match="head it speed_limit"):
        route_of(f"x,y,{title}\n0,0,2\n20,0,2\n")
