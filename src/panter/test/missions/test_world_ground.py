"""Every command takes a world folder's surface, and none takes its voids for measured ground."""

import re
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from elevation_files import geotiff

import panter
import panter.gym
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world_folder import write_world_folder

X, Y = np.meshgrid(np.arange(-40.0, 41), np.arange(-20.0, 21))
ON_SITE = ("--world", "site", "--engine", "fast", "--json")


def write_site(folder="site", **layers):
    terrain = Terrain(0 * X, (-40, -20), (1, 1), name="site", start=(-30, 0, 0), **layers)
    write_world_folder(terrain, Path(folder))


@pytest.mark.parametrize(
    "command",
    [
        ("mission", "--from", "0,0", "--to", "9,0", "--trials", 1),
        ("follow", "route.csv"),
        ("ride", "--speeds", 6),
        ("sweep", "ride", "--speeds", 6, "--vary", "payload.mass=0"),
    ],
    ids=lambda command: command[0],
)
def test_a_command_drives_on_the_surface_that_terrain_was_given(
    panter_cli, skip_slope_trials, command
):
    source = geotiff(Path("site.tif"), np.full((20, 30), 100, np.float32))
    assert panter_cli("terrain", source, "--surface", "wet_dirt", "--out", "site").status == 0
    Path("route.csv").write_text("x,y\n0,0\n9,0\n")
    assert "wet dirt" in panter_cli(*command, *ON_SITE).json["answer"]


def test_a_typed_surface_acts_even_if_it_is_the_usual_default(panter_cli):
    write_site(default_surface="ice")
    Path("route.csv").write_text("x,y\n0,0\n9,0\n")
    answer = panter_cli("follow", "route.csv", *ON_SITE, "--surface", "dry_dirt").json["answer"]
    assert "on dry dirt" in answer


@pytest.mark.parametrize(("given", "surface"), [({}, "ice"), ({"surface": "dry_dirt"}, "dry_dirt")])
def test_a_program_drives_on_the_worlds_surface_unless_it_gives_one(tmp_path, given, surface):
    write_site(tmp_path, default_surface="ice")
    vehicle = panter.load_vehicle()
    with panter.Simulation(world=tmp_path, engine="fast", **given) as sim:
        speed = sim.run(panter.Torque(500), 1).speed
    # In one second, ice cannot give more speed than its friction times g.
    assert (speed < vehicle.surfaces["ice"].peak_friction * 9.81) == (surface == "ice")
    assert panter.Batch([vehicle], world=tmp_path, **given).surface == surface
    environments = gymnasium.make_vec(
        "PanterRoute-v0", 1, world=tmp_path, route=[(0, 0), (9, 0)], **given
    )
    assert environments.unwrapped.batch.surface == surface


@pytest.mark.parametrize("command", [("follow",), ("mission", "--route")], ids=lambda c: c[0])
@pytest.mark.parametrize("y", [0, 1], ids=["under its middle", "under one side"])
def test_a_route_across_a_void_is_refused_with_the_place(panter_cli, command, y):
    write_site(voids=(X == 10) & (y == Y))
    Path("route.csv").write_text("x,y\n-20,0\n20,0\n")
    refused = panter_cli(*command, "route.csv", *ON_SITE)
    assert refused.status == 2
    assert "30 m along, at x = 9." in refused.stderr and "void of site" in refused.stderr


def test_a_vehicle_that_swings_off_its_route_into_a_void_has_not_completed_it(panter_cli):
    # The route turns back on itself, and the turning circle is far wider than the route.
    write_site(voids=np.abs(Y) > 3)
    Path("route.csv").write_text("x,y\n-10,0\n10,0\n-10,1\n")
    finished = panter_cli("follow", "route.csv", *ON_SITE)
    assert (finished.status, finished.json["rows"][0]["ending"]) == (1, "entered a void")


def test_a_planned_route_misses_the_corner_of_a_large_void_cell(panter_cli):
    voids = np.zeros((9, 9), bool)
    voids[4, 4] = True
    write_world_folder(Terrain(0.0 * voids, (-100, -100), (25, 25), voids=voids), Path("site"))
    # The straight line cuts the corner at 12.5, 12.5.
    ends = ("--from", "-20,43", "--to", "43,-20", "--trials", 1, "--out", "out")
    assert panter_cli("mission", *ends, *ON_SITE).json["summary"]["success"] == 1
    assert "given up" not in Path("out/report.html").read_text()
    assert panter_cli("follow", "out/route.csv", *ON_SITE).status == 0


def test_terrain_counts_no_void_as_ground_that_can_be_driven(panter_cli, skip_slope_trials):
    write_site(voids=X > 13)  # This is 27 of the 81 columns.
    found = panter_cli("terrain", "site", "--json").json
    # The void begins at x = 13.5, so 66.9 % of the area is left. The map has cells of 0.6 %.
    assert re.search("traverse 6[67] % of this ground", found["answer"])
    assert found["rows"][0]["climbable"] == pytest.approx(200 / 3)


@pytest.mark.parametrize("command", ["ride", "range"])
def test_a_straight_line_ends_before_a_void_or_is_refused(panter_cli, command):
    write_site(voids=X == 0)
    finished = panter_cli(command, "--speeds", 4, *ON_SITE)
    assert "line of 23 m" in finished.json["answer"] and "x = -0.5 m" in finished.stderr
    write_site(voids=X == -20)
    refused = panter_cli(command, "--speeds", 4, *ON_SITE)
    assert refused.status == 2 and "void 10 m ahead of the start" in refused.stderr
