from pathlib import Path

import numpy as np
import pytest

from panter_common.names import KNUCKLE_LINKS, WHEEL_LINKS
from panter_description.bodywork.parts import vehicle_parts
from panter_description.export.urdf import robot_urdf
from panter_description.vehicle_file.reader import load_vehicle


def triangles(uri):
    lines = [line.split() for line in Path(uri.removeprefix("file://")).read_text().splitlines()]
    vertices = np.array([words[1:] for words in lines if words[0] == "v"], dtype=float)
    faces = [[int(each.split("/")[0]) - 1 for each in w[1:]] for w in lines if w[0] == "f"]
    return vertices[faces]


def points(parts):
    return np.vstack([triangles(part["uri"]) for part in parts]).reshape(-1, 3)


def test_every_moving_link_is_drawn_in_colours_that_rviz_can_tell_apart(tmp_path):
    urdf = robot_urdf(load_vehicle(), tmp_path)
    colours = {}
    for name in ("CH", "front_left_strut", *KNUCKLE_LINKS, *WHEEL_LINKS):
        visuals = urdf.findall(f"link[@name='{name}']/visual")
        assert visuals
        for visual in visuals:
            # RViz takes a colour from the material file that the mesh names.
            mesh = Path(visual.find(".//mesh").get("filename").removeprefix("file://"))
            paint = mesh.with_name(mesh.read_text().split()[1]).read_text()
            assert colours.setdefault(visual.find(".//color").get("rgba"), paint) == paint
            assert len(triangles(str(mesh))) > 0
    assert len(set(colours.values())) > 5


def test_no_mesh_is_inside_out(tmp_path):
    for parts in vehicle_parts(load_vehicle(), tmp_path).values():
        for part in parts:
            assert np.linalg.det(triangles(part["uri"])).sum() > 0, part


def test_the_drawing_follows_the_vehicle_file(tmp_path):
    stock = vehicle_parts(load_vehicle(), tmp_path)
    changes = {"wheels.radius": 0.4, "geometry.wheelbase": 2.20486 * 1.2}
    larger = vehicle_parts(load_vehicle(overrides=changes), tmp_path)
    x, y, z = points(larger["rear_right_wheel"]).T
    assert np.hypot(x, z).max() == pytest.approx(0.4, rel=0.01)
    assert np.ptp(y) == pytest.approx(0.285, rel=0.04)
    lengths = [np.ptp(points(parts["chassis"])[:, 0]) for parts in (stock, larger)]
    assert lengths[1] / lengths[0] == pytest.approx(1.2, abs=1e-4)


@pytest.mark.parametrize(("name", "side"), [("left", 1), ("right", -1)])
def test_the_linkage_reaches_the_hard_points(tmp_path, name, side):
    drawn = points(vehicle_parts(load_vehicle(), tmp_path)[f"rear_{name}_strut"])
    drawn = drawn * (1, side, 1) + (0, 0.583, 0.343)
    for point in ((0.15, 0.19, 0.487), (-0.15, 0.178, 0.377), (0, 0.549, 0.275), (0, 0.328, 0.826)):
        assert np.linalg.norm(drawn - point, axis=1).min() < 0.03
