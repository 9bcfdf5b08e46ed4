"""KML, KMZ, workbooks and Nav2's waypoint files."""

import zipfile

import openpyxl
import pytest

from panter_common.errors import InputError, PanterWarning
from panter_control.routes.route_file import MAX_UNPACKED, read_route
from panter_worlds.world import load_world

pytestmark = pytest.mark.filterwarnings("error::panter_common.errors.PanterWarning")

# A thousandth of a degree east and north, at 36.715° N on WGS 84.
STEP = 89.345 + 110.972j
PATH = "<LineString><coordinates>\n-4.49,36.715,0\n-4.489,36.716,0\n</coordinates></LineString>"
PIN = "<Point><coordinates>{}</coordinates></Point>"


def kml(*shapes):
    spaces = 'xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2"'
    marks = "".join(f"<Placemark><name>Peña</name>{shape}</Placemark>" for shape in shapes)
    return f'<?xml version="1.0"?>\n<kml {spaces}><Document>{marks}</Document></kml>\n'


def read(path):
    return read_route(path, load_world("flat"))


def saved(path, text, encoding="utf-8"):
    path.write_text(text, encoding=encoding, newline="\r\n")
    return path


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        kml(PIN.format("-4,37"), PATH),
        kml("<LineString><coordinates>-4.49, 36.715 -4.489, 36.716</coordinates></LineString>"),
        kml(
            "<gx:Track><gx:coord>-4.49 36.715 5</gx:coord><gx:coord>-4.489 36.716 5</gx:coord>"
            "</gx:Track>"
        ),
        kml(PIN.format("-4.49,36.715,0"), PIN.format("-4.489,36.716,0")),
    ],
    ids=["path", "spaces", "track", "placemarks"],
)
def test_kml_and_kmz_give_longitude_first(tmp_path, text, encoding):
    files = {"files/icon.png": b"\x89PNG", "other.kml": kml(), "doc.kml": text.encode(encoding)}
    for path in (saved(tmp_path / "a.kml", text, encoding), zipped(tmp_path / "a.kmz", files)):
        assert read(path).points == pytest.approx([0, STEP], abs=0.01)


def test_a_fault_in_kml_is_named_by_its_line(tmp_path):
    with pytest.raises(InputError, match=r'a.kml:4: "-4,489,36,716,0" is not a point'):
        read(saved(tmp_path / "a.kml", kml(PATH.replace("-4.489,36.716", "-4,489,36,716"))))


def test_a_kmz_that_is_cut_short_or_too_large_is_refused(tmp_path):
    path = zipped(tmp_path / "a.kmz", {"doc.kml": kml(PATH)})
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match=r"a.kmz: it is cut short or damaged"):
        read(path)
    with pytest.raises(InputError, match=r"a.kmz: it unpacks to more than the limit of 50 MB"):
        read(zipped(path, {"doc.kml": b" " * (MAX_UNPACKED + 1)}))


def test_a_workbook_is_a_route(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Ruta")
    for row in (["Ruta 1"], [], [None, "Punto", "X (m)", "Y (m)"], [None, "#1", 0, 0]):
        sheet.append(row)
    sheet.append([None, "Peña, 2,5 km", 1.234, "-3,5"])
    book.save(tmp_path / "a.xlsx")

    route = read(tmp_path / "a.xlsx")
    assert route.points == pytest.approx([0, 1.234 - 3.5j])
    assert route.source_near(9).endswith("a.xlsx:5")


def poses(*numbers):
    entry = "  waypoint{0}:\n    pose: [{0}.0, -1.5, 0.0]\n    orientation: [1.0, 0.0, 0.0, 0.0]\n"
    return "waypoints:\n" + "".join(map(entry.format, numbers))


@pytest.mark.parametrize(
    "text",
    [
        poses(*range(12)),
        poses(0, 11).replace("  ", "\t").upper(),
        "waypoints:\n- {x: 0, y: -1.5}\n- x: 11\n  y: -1,5\n",
        "waypoints: [[0, -1.5], [11, -1.5]]",
        "poses:\n- pose: {position: {x: 0, y: -1.5}}\n- pose: {position: {x: 11, y: -1.5}}\n---\n",
    ],
)
def test_nav2_poses_are_metres(tmp_path, text):
    route = read(saved(tmp_path / "a.yaml", text, "utf-16"))
    assert (route.points[0], route.length) == pytest.approx((-1.5j, 11))


def test_nav2_gps_waypoints_are_degrees(tmp_path):
    entry = "- latitude: {}\n  longitude: {}\n  yaw: 0.0\n"
    text = "waypoints:\n" + entry.format(36.715, -4.49) + entry.format(36.716, -4.489)
    assert read(saved(tmp_path / "a.txt", text)).points == pytest.approx([0, STEP], abs=0.01)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (poses(0, 1, 10, 2), ":11: waypoint2 stands after number 10"),
        (poses(0, 0), ":5: .*duplicate key"),
        (poses(0, 1).replace(".", ","), ":2: this waypoint has no position"),
        (poses(0, 1)[:-50], ":6: "),
        ("waypoints:\n- {x: 0, y: 0}\n- {lat: 1, lon: 1}\n", ":3: metres and degrees are mixed"),
        ("payload.mass: 5\n", "the route has no points"),
    ],
)
def test_doubtful_waypoints_are_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(saved(tmp_path / "a.yaml", text))


@pytest.mark.parametrize(
    "text",
    [
        "name,x,y\nStart,0,0\n#2,10,5\n#3,20,0\nEnd,30,0\n",
        'name;x;y\n#1;0;0\n"#2";10,0;5\n# a remark\n#3 gate;20;0\n#4;30;0',
        "n,x,y\n1,0,0\n#9,99,99\n2,10,5\n3,20,0\n4,30,0\n",
        "x,y\n#99,99\n0,0\n10,5\n20,0\n30,0\n#9,9",
    ],
)
def test_a_hash_starts_a_name_only_among_names(tmp_path, text):
    assert read(saved(tmp_path / "a.csv", text)).points == pytest.approx([0, 10 + 5j, 20, 30])


def test_a_named_row_that_is_commented_out_gets_a_warning(tmp_path):
    with pytest.warns(PanterWarning, match=":3: this row is left out as a comment"):
        route = read(saved(tmp_path / "a.csv", "name,x,y\nA,0,0\n#B,10,5\nC,30,0\n"))
    assert route.length == 30
