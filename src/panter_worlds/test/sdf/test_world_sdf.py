import subprocess
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pytest

from panter_common.errors import InputError
from panter_common.files import cache
from panter_common.gazebo import GAZEBO
from panter_common.names import SURFACES
from panter_worlds.ground.terrain import RUN_SURFACE, Terrain
from panter_worlds.sdf.textures import APPEARANCES
from panter_worlds.sdf.world_sdf import resource_paths, world_sdf
from panter_worlds.world import load_world

FRICTION = dict.fromkeys(SURFACES, 0.68) | {"ice": 0.1, "gravel": 0.6}


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def build(spec, folder, surface="dry_dirt", **changes):
    settings = {"step": 0.005, "real_time_factor": 1, "scenery": True, "solid_ground": True}
    settings |= {"systems": ["physics", "force_torque"], **changes}
    return world_sdf(load_world(spec), FRICTION, surface, folder, **settings)


def triangles(shape):
    """Returns the corners of each triangle in the mesh file of a <collision> or a <visual>."""
    path = Path(shape.findtext("geometry/mesh/uri"))
    if path.suffix == ".stl":
        record = [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")]
        return np.frombuffer(path.read_bytes(), record, offset=84)["corners"].astype(float)
    lines = [line.split() for line in path.read_text().splitlines()]
    vertices = np.array([line[1:] for line in lines if line[0] == "v"], dtype=float)
    faces = [[int(part.split("/")[0]) - 1 for part in line[1:]] for line in lines if line[0] == "f"]
    return vertices[faces]


def plan_areas(corners):
    """Returns each triangle's area as seen from above. It is negative if it faces down."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2] / 2


def patchwork():
    random = np.random.RandomState(0)
    codes = random.choice([SURFACES.index("ice"), RUN_SURFACE], (9, 7)).astype(np.uint8)
    return Terrain(random.rand(9, 7), (3, -8), (2, 3), codes, margin=(1, 1.5))


@pytest.mark.parametrize("spec", ["ramps", patchwork()])
@pytest.mark.parametrize("kind", ["collision", "visual"])
def test_the_ground_that_is_drawn_and_hit_is_the_one_that_the_tyres_touch(spec, kind, tmp_path):
    ground = load_world(spec).ground
    shapes = [s for s in build(spec, tmp_path).iter(kind) if s.get("name").startswith("ground")]
    corners = np.vstack([triangles(shape) for shape in shapes])
    assert plan_areas(corners).min() > 0
    assert plan_areas(corners).sum() == pytest.approx(ground.size[0] * ground.size[1])
    x, y, z = np.einsum("c,tca->at", [0.6, 0.3, 0.1], corners)
    assert z == pytest.approx(ground.heights_at(x, y), abs=1e-3)


def test_each_cell_has_the_friction_and_the_look_of_its_surface(tmp_path):
    terrain = patchwork()
    root = build(terrain, tmp_path, surface="gravel")
    pairs = zip(root.iter("collision"), root.iter("visual"), strict=True)
    expected = [(SURFACES.index("ice"), "ice", 0.1), (RUN_SURFACE, "gravel", 0.6)]
    for (collision, visual), (code, name, friction) in zip(pairs, expected, strict=True):
        assert float(collision.findtext(".//mu")) == friction
        assert Path(visual.findtext(".//albedo_map")).name.startswith(name)
        for shape in (collision, visual):
            centres = triangles(shape).mean(axis=1)[:, :2]
            column, row = np.rint((centres - terrain.origin) / terrain.cell).astype(int).T
            assert (terrain.surfaces[row, column] == code).all()


def test_every_stock_surface_has_a_texture():
    assert set(APPEARANCES) == set(SURFACES)


def test_the_slab_under_a_slope_has_its_top_on_the_slope(tmp_path):
    slab = build("slope:75", tmp_path, scenery=False).find(".//collision")
    x, _, z, _, pitch, _ = map(float, slab.findtext("pose").split())
    half = float(slab.findtext(".//size").split()[2]) / 2
    assert (x + half * np.sin(pitch), z + half * np.cos(pitch)) == pytest.approx((0, 0), abs=1e-9)
    assert np.tan(-pitch) == pytest.approx(0.75)


def test_lockstep_needs_no_mesh_and_no_window(tmp_path):
    root = build("rough", tmp_path, scenery=False, solid_ground=False)
    assert not [part for tag in ("model", "gui", "light") for part in root.iter(tag)]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["slope:30", "ramps"])
def test_gazebo_finds_the_world_valid(name, tmp_path):
    ET.ElementTree(build(name, tmp_path)).write(tmp_path / "world.sdf")
    check = subprocess.run(
        [GAZEBO.program, "sdf", "-k", tmp_path / "world.sdf"], capture_output=True
    )
    assert (check.stdout.strip(), check.stderr) == (b"Valid.", b"")


def test_the_camera_looks_at_the_vehicle_from_above_the_ground(tmp_path):
    root = build("slope:-60", tmp_path, pose=(40, 7, 0.3))
    x, y, z, _, pitch, yaw = map(float, root.findtext(".//camera_pose").split())
    assert z > -0.6 * x + 1
    view = [np.cos(pitch) * np.cos(yaw), np.cos(pitch) * np.sin(yaw), -np.sin(pitch)]
    to_vehicle = np.array([40 - x, 7 - y, -24 - z])
    assert view @ to_vehicle / np.linalg.norm(to_vehicle) > np.cos(np.radians(30))


def test_a_cache_that_cannot_be_written_gives_way_to_the_runs_folder(tmp_path):
    (tmp_path / "cache").write_text("a file where the folder should be")
    mesh = Path(build("ramps", tmp_path, scenery=False).findtext(".//uri"))
    assert mesh.parent == tmp_path and mesh.exists()


def test_a_full_cache_drops_what_has_gone_unused(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 150)
    paths = []
    for age, key in ((9, b"old"), (5, b"newer"), (None, b"newest")):
        paths.append(cache.cached_file("a.stl", key, lambda p: p.write_bytes(bytes(60)), tmp_path))
        if age:
            cache.os.utime(paths[-1], (0, cache.time.time() - age * 86400))
    assert [path.exists() for path in paths] == [False, True, True]


PLANE = "<collision><geometry><plane/></geometry></collision>"


@pytest.fixture
def site(tmp_path):
    """A world whose model lies in ../models, as the thesis's does."""
    model = tmp_path / "año 2025" / "models" / "Tierra"
    model.mkdir(parents=True)
    (model / "model.config").write_text("<model><sdf version='1.9'>model.sdf</sdf></model>")
    (model / "ground.stl").write_text("solid")
    (model / "model.sdf").write_text(
        "<sdf><model><static>true</static><link><visual><geometry><mesh>"
        f"<uri>model://Tierra/ground.stl</uri></mesh></geometry></visual>{PLANE}</link></model></sdf>"
    )
    world = tmp_path / "año 2025" / "worlds" / "site.sdf"
    world.parent.mkdir()
    world.write_text(
        """<?xml version="1.0"?>
        <sdf version="1.9"><world name="montaña">
          <physics type="ode"><max_step_size>0.01</max_step_size></physics>
          <plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics"/>
          <include><uri> model://Tierra </uri></include>
        </world></sdf>""",
        encoding="utf-8",
    )
    return world


def test_a_users_world_gains_the_step_and_the_missing_systems_in_a_copy(site, tmp_path):
    before = site.read_bytes()
    world = build(site, tmp_path).find("world")
    systems = [plugin.get("name").split("::")[-1] for plugin in world.findall("plugin")]
    assert systems == ["Physics", "ForceTorque"]
    assert [step.text for step in world.iter("max_step_size")] == ["0.005"]
    mesh = ET.parse(world.findtext("include/uri")).findtext(".//mesh/uri")
    assert mesh == str(site.parents[1] / "models" / "Tierra" / "ground.stl")
    assert site.parents[1] / "models" in resource_paths(load_world(site))
    assert site.read_bytes() == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_users_world_is_read_however_it_was_saved(site, tmp_path, encoding):
    text = site.read_text(encoding="utf-8").replace("<include>", "<ignition:note/><include>")
    site.write_text("\n" + text, encoding=encoding, newline="\r\n")
    assert build(site, tmp_path).find("world").get("name") == "montaña"


def test_a_users_world_keeps_its_own_place_on_earth(site):
    place = "<latitude_deg>40</latitude_deg><longitude_deg>-3</longitude_deg>"
    site.write_text(
        f"<sdf><world><spherical_coordinates>{place}</spherical_coordinates>"
        "<include><uri>model://Tierra</uri></include></world></sdf>"
    )
    assert load_world(site).to_geographic(0, 0) == pytest.approx((40, -3))


def test_a_missing_mesh_inside_an_included_model_is_named_before_gazebo_starts(site):
    (site.parents[1] / "models" / "Tierra" / "ground.stl").unlink()
    with pytest.raises(InputError, match=r'model\.sdf: cannot find "model://Tierra/ground\.stl"'):
        load_world(site)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<sdf>\n<world>\n</sdf>", "site.sdf:3: not valid XML"),
        ("", "not valid XML"),
        ("<sdf><model/></sdf>", "one <world>"),
        ("<sdf><world><include><uri>model://Luna</uri></include></world></sdf>", "Luna.*models"),
        ("<sdf><world><include><uri>site.sdf</uri></include></world></sdf>", "includes itself"),
        ("<sdf><world><include><uri>../worlds</uri></include></world></sdf>", "model.config"),
    ],
)
def test_a_broken_world_is_refused_with_the_cause(site, text, message):
    site.write_text(text)
    with pytest.raises(InputError, match=message):
        load_world(site)
