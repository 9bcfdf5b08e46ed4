"""Users' SDF worlds as ground for the force tyres."""

import math

import collada
import numpy as np
import pytest
from PIL import Image
from pytest import approx
from trial_engine import GazeboSimulation

import panter
from panter import InputError, Simulation, Torque, Velocity
from panter.simulation.engines.choice import ENGINES
from panter_common.gazebo import GAZEBO
from panter_common.meshes.shapes import box
from panter_worlds.world import load_world

PLANE = "<plane><normal>0 0 1</normal></plane>"


def model(name, shape, pose="0 0 0 0 0 0", more="", static="true"):
    return f"""<model name="{name}"><static>{static}</static><pose>{pose}</pose><link name="link">
    <collision name="c"><geometry>{shape}</geometry>{more}</collision></link></model>"""


def block(size):
    return f"<box><size>{size}</size></box>"


@pytest.fixture
def world(tmp_path):
    def write(*parts, start=""):
        path = tmp_path / "site.sdf"
        path.write_text(f'{start}<sdf version="1.9"><world name="w">{"".join(parts)}</world></sdf>')
        return path

    return write


def write_wall_without_normals(path):
    """The wall is 1 m thick, 6 m wide and 2 m high."""
    wall = box((-0.5, 0.5), (-3, 3), (0, 2))
    if path.suffix == ".obj":
        lines = [f"v {x} {y} {z}" for x, y, z in wall.vertices]
        path.write_text("\n".join([*lines, *(f"f {a} {b} {c}" for a, b, c in wall.faces + 1), ""]))
        return
    document, inputs = collada.Collada(), collada.source.InputList()
    inputs.addInput(0, "VERTEX", "#points")
    points = collada.source.FloatSource("points", wall.vertices.ravel(), ("X", "Y", "Z"))
    geometry = collada.geometry.Geometry(document, "wall", "wall", [points])
    geometry.primitives.append(geometry.createTriangleSet(wall.faces.ravel(), inputs, "none"))
    document.geometries.append(geometry)
    node = collada.scene.Node("node", [collada.scene.GeometryNode(geometry, [])])
    document.scenes.append(collada.scene.Scene("scene", [node]))
    document.scene = document.scenes[0]
    document.write(str(path))


@pytest.mark.parametrize(
    ("name", "static"), [("wall.obj", "true"), ("wall.obj", "false"), ("wall.dae", "false")]
)
def test_a_mesh_with_no_normals_stops_the_vehicle_in_gazebo(world, tmp_path, name, static):
    write_wall_without_normals(tmp_path / name)
    mesh = f"<mesh><uri>{name}</uri></mesh>"
    inertia = "<inertia><ixx>1e5</ixx><iyy>1e5</iyy><izz>1e5</izz></inertia>"
    wall = model("wall", mesh, "5 0 0 0 0 0", static=static).replace(
        "</link>",
        f'<visual name="v"><geometry>{mesh}</geometry></visual>'
        f"<inertial><mass>5e4</mass>{inertia}</inertial></link>",
    )
    (tmp_path / "wall.sdf").write_text(f'<sdf version="1.9">{wall}</sdf>')
    site = world(model("ground", PLANE), "<include><uri>wall.sdf</uri></include>")

    with Simulation(world=site, engine="gazebo") as sim:
        end = sim.run(Velocity(1), 4)

    # The front axle is a wheelbase ahead of the position, and the wall's face is at 4.5 m.
    assert 0.5 < end.position[0] < 4.5 - sim.vehicle.geometry.wheelbase


def hill(folder, bits, place="0 0 0"):
    """The ground is level up to x = 6 m, and then rises by 10 %."""
    shades = np.tile(np.clip(np.arange(65) - 38, 0, None) / 26, (65, 1)) * (2**bits - 1)
    Image.fromarray(shades.round().astype(f"uint{bits}")).save(folder / "hill.png")
    shape = f"<heightmap><uri>hill.png</uri><size>64 64 2.6</size><pos>{place}</pos></heightmap>"
    return model("hill", shape)


@pytest.mark.parametrize(
    ("bits", "shift", "engine"), [(8, 0, "fast"), (16, 0, "gazebo"), (8, 8, "fast")]
)
def test_it_stands_on_a_heightmap_where_its_pos_puts_it(
    world, tmp_path, capfd, bits, shift, engine
):
    with Simulation(world=world(hill(tmp_path, bits, f"{shift} 0 3")), engine=engine) as sim:
        x, _, z = sim.run(Velocity(3), 7).position
    assert z == approx(3 + 0.1 * (x - 6 - shift), abs=0.02)
    assert capfd.readouterr().err == ""


def test_the_top_of_a_heightmap_is_north(world, tmp_path):
    Image.fromarray(np.array([[200, 200], [0, 0]], dtype=np.uint8)).save(tmp_path / "a.png")
    shape = "<heightmap><uri>a.png</uri><size>20 20 2</size></heightmap>"
    turned = load_world(world(model("a", shape, f"0 0 0 0 0 {math.pi / 2}")))
    assert load_world(world(model("a", shape))).floors(0, 5) == approx([1.5])
    assert turned.floors(-5, 0) == approx([1.5])


@pytest.mark.parametrize("engine", ENGINES)
def test_with_no_z_it_starts_on_the_ramp_and_not_inside_it(world, engine):
    site = world(model("floor", PLANE), model("ramp", block("60 12 2"), "0 0 0.2 0 -0.05 0"))
    with Simulation(world=site, engine=engine) as sim:
        assert sim.vehicle.tyres.model == "magic_formula"
        assert sim.state.position[2] == approx(1.2, abs=0.01)
        state = sim.run(Velocity(3), 6)
    assert state.position[2] == approx(1.2 + 0.05 * state.position[0], abs=0.015)
    assert sum(state.wheel_loads) == approx(8265, rel=0.01)


def test_it_drives_under_a_bridge_and_z_puts_it_on_top(world):
    site = world(model("floor", PLANE), model("deck", block("20 8 0.3"), "0 0 3 0 0 0"))
    for pose, height in ((None, 0), ((0, 0, 0, 3.15), 3.15)):
        state = Simulation(world=site, pose=pose, engine="fast").run(Velocity(1), 4)
        assert (state.position[2], state.speed) == approx((height, 1), abs=0.02)


def test_an_included_mesh_is_ground_in_gazebo_too_with_its_scale_and_friction(world, tmp_path):
    (folder := tmp_path / "models" / "slab").mkdir(parents=True)
    box((-1, 1), (-1, 1), (-1, 0.1)).write_stl(folder / "slab.stl")
    shape = "<mesh><uri>slab.stl</uri><scale>60 10 2</scale></mesh>"
    icy = "<surface><friction><ode><mu>0.1</mu></ode></friction></surface>"
    (folder / "model.sdf").write_text(f'<sdf version="1.6">{model("slab", shape, more=icy)}</sdf>')
    (folder / "model.config").write_text("<model><sdf version='1.6'>model.sdf</sdf></model>")
    site = world("<include><uri>model://slab</uri><pose>0 0 5 0 0 0</pose></include>")
    with GazeboSimulation(world=site) as sim:
        state = sim.run(Torque(400), 3)
    assert state.position[2] == approx(5.2, abs=0.02)
    assert state.speed == approx(0.1 * 9.81 * 3, rel=0.08)


def test_poses_follow_their_frames(world):
    site = world(
        '<frame name="gate"><pose degrees="true">10 0 1 0 0 90</pose></frame>',
        """<model name="yard"><static>1</static><pose relative_to="gate">2 0 0 0 0 0</pose>
        <link name="post"><pose rotation_format="quat_xyzw">1 0 0 0 0 1 1</pose></link>
        <model name="inner"><pose relative_to="post">3 0 0 0 0 0</pose><link name="link">
        <collision name="c"><geometry><cylinder><radius>0.5</radius><length>1</length></cylinder>
        </geometry></collision></link></model></model>""",
    )
    least, most = load_world(site).solids.bounds
    assert (least + most) / 2 == approx((7, 3, 1))


def test_what_moves_is_gazebos_and_the_vehicle_pushes_it(world):
    site = world(
        model("floor", PLANE), model("crate", block("1 3 1"), "6 0 0.5 0 0 0", static="false")
    )
    with pytest.raises(InputError, match='fast engine cannot collide with "crate"'):
        Simulation(world=site, engine="fast")
    with GazeboSimulation(world=site) as sim:
        assert sim.vehicle.tyres.model == "magic_formula"
        assert sim.run(Velocity(1), 8).position[0] > 6


def test_hundreds_of_shapes_that_can_move_are_warned_of(world):
    crates = [
        model(f"crate{n}", block("1 1 1"), f"{5 + 2 * n} 0 0.5 0 0 0", static="false")
        for n in range(300)
    ]
    with pytest.warns(panter.PanterWarning, match='300 shapes .* such as "crate0"'):
        load_world(world(model("floor", PLANE), *crates))


def test_ground_that_only_gazebo_knows_gets_contact_tyres_and_a_warning(world):
    site = world(model("floor", PLANE, "0 0 -9 0 0 0", static="false"))
    with (
        pytest.warns(panter.PanterWarning, match='"floor", which is not <static>'),
        pytest.raises(InputError, match="no ground just under the start"),
    ):
        GazeboSimulation(world=site)


def test_a_model_that_gazebo_has_downloaded_is_read_from_its_cache(world, tmp_path, monkeypatch):
    monkeypatch.setenv(GAZEBO.variable("FUEL_CACHE_PATH"), str(tmp_path))
    site = world(
        "<include><uri>https://fuel.example.org/1.0/Ana/models/Ground Plane</uri></include>"
    )
    assert "not downloaded yet" in load_world(site).unknown_ground
    (folder := tmp_path / "fuel.example.org/ana/models/ground plane/2").mkdir(parents=True)
    (folder / "model.config").write_text("<model><sdf>model.sdf</sdf></model>")
    (folder / "model.sdf").write_text(f"<sdf>{model('floor', PLANE, '0 0 4 0 0 0')}</sdf>")
    assert load_world(site).floors(0, 0) == [4]


def test_what_gazebos_parser_takes_is_taken(world):
    site = world(
        model("R&D", PLANE), "<!-- a -- b --->", start="<!-- --gui -->\n<?xml version='1.0'?>"
    )
    assert load_world(site).floors(0, 0) == [0]


def test_driving_off_the_edge_ends_the_run_and_a_start_beyond_it_is_refused(world):
    site = world(model("deck", block("20 20 1"), "0 0 4 0 0 0"))
    with pytest.raises(panter.SimulationError, match="left the terrain"):
        Simulation(world=site, engine="fast").run(Velocity(5), 10)
    with pytest.raises(InputError, match="within x = -10 to 10 m"):
        GazeboSimulation(world=site, pose=(30, 0, 0))


@pytest.mark.parametrize(
    ("part", "message"),
    [
        ("", "has no ground"),
        (model("a", block("1,5 2 2")), "<size> of <box>"),
        (model("a", PLANE).replace("<pose>", '<pose relative_to="b">'), 'relative to "b"'),
        (model("a", "<heightmap><uri>site.sdf</uri></heightmap>"), "not a picture"),
    ],
)
def test_a_world_that_cannot_be_ground_is_refused_with_the_cause(world, part, message):
    with pytest.raises(InputError, match=message):
        load_world(world(part))
