from pytest import approx

from panter_common import names
from panter_description.export.urdf import robot_urdf
from panter_description.vehicle_file.reader import load_vehicle


def test_the_urdf_is_one_tree_with_the_originals_names_and_the_whole_mass(tmp_path):
    urdf = robot_urdf(load_vehicle(overrides={"payload.mass": 100}), tmp_path, visuals=False)
    links = {link.get("name") for link in urdf.findall("link")}
    joints = {joint.get("name"): joint for joint in urdf.findall("joint")}
    assert links - {joint.find("child").get("link") for joint in joints.values()} == {
        "base_footprint"
    }
    assert {"CH", "base_link", "ED_IZQ", "ET_DCH", "MGD_IZQ", "MGD_DCH"} <= links
    assert {joints[name].get("type") for name in names.WHEEL_JOINTS} == {"continuous"}
    assert sum(float(mass.get("value")) for mass in urdf.iter("mass")) == approx(942.55)


def test_a_folders_name_never_reaches_a_xacro_expression(tmp_path):
    folder = tmp_path / "año ${1+1} $(find x)"
    folder.mkdir()
    urdf = robot_urdf(load_vehicle(), folder, visuals=False)
    assert urdf.get("name") == "panter"
