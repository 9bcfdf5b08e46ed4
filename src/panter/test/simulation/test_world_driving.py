"""Tests the worlds as Gazebo itself loads them."""

import dataclasses
import math
import os
import re
import subprocess
import xml.etree.ElementTree as ET

import numpy as np
import pytest
import trimesh
from trial_engine import GazeboSimulation

import panter
from panter.simulation.engines.gazebo import server_environment
from panter_common.gazebo import GAZEBO
from panter_common.geodesy.geography import GeoOrigin
from panter_worlds.ground.terrain import Terrain
from panter_worlds.sdf.world_sdf import world_sdf
from panter_worlds.world import load_world


@pytest.mark.parametrize("kind", ["rock", "pine"])
def test_an_obstacle_of_the_rescue_world_stops_the_vehicle(kind):
    rescue = load_world("rescue")
    largest = max((o for o in rescue.obstacles if o.kind == kind), key=lambda o: o.size[0])
    x, y, _ = largest.centre
    ends = []
    for obstacles in ((largest,), ()):
        world = dataclasses.replace(rescue, obstacles=obstacles)
        with GazeboSimulation(world=world, pose=(x - 6, y, 0)) as sim:
            ends.append(sim.run(panter.Velocity(1.5), seconds=5).position[0])
    assert ends[0] < x - 2 and ends[1] > x


def test_the_vehicle_drives_on_a_mesh_in_a_users_own_world(tmp_path):
    model = tmp_path / "mis mundos ñ" / "models" / "Losa"
    model.mkdir(parents=True)
    trimesh.creation.box((40, 40, 6)).export(model / "losa.stl")
    (model / "model.config").write_text("<model><sdf version='1.9'>model.sdf</sdf></model>")
    (model / "model.sdf").write_text(
        "<sdf version='1.9'><model name='Losa'><static>true</static><link name='l'>"
        "<collision name='c'><geometry><mesh><uri>model://Losa/losa.stl</uri></mesh></geometry>"
        "</collision></link></model></sdf>"
    )
    world = model.parents[1] / "worlds" / "site.sdf"
    world.parent.mkdir()
    world.write_text(
        "<sdf version='1.9'><world name='w'><include><uri>model://Losa</uri></include></world></sdf>"
    )
    vehicle = panter.load_vehicle(overrides={"tyres.model": "contact"})
    with GazeboSimulation(vehicle, world=world, pose=(0, 0, 0, 3)) as sim:
        state = sim.run(panter.Velocity(2), seconds=4)
    assert state.speed == pytest.approx(2, rel=0.05)
    assert state.position[2] == pytest.approx(3, abs=0.03)


def test_gazebos_gnss_agrees_with_the_worlds_coordinates_on_a_turned_grid(tmp_path):
    geo = GeoOrigin(-9.6, -78.3, heading=math.radians(2))
    world = load_world(Terrain(np.full((2, 2), 800), (-1e3, -1e3), (2e3, 2e3), geo=geo))
    settings = {"step": 0.01, "real_time_factor": 1, "scenery": False, "solid_ground": False}
    root = world_sdf(world, panter.load_vehicle(), "ice", tmp_path, systems=["navsat"], **settings)
    mast = (
        "<model name='mast'><static>true</static><pose>900 -400 800 0 0 0</pose><link name='l'>"
        "<sensor name='s' type='navsat'><topic>fix</topic><update_rate>10</update_rate></sensor>"
        "</link></model>"
    )
    root[0].append(ET.fromstring(mast))
    ET.ElementTree(root).write(tmp_path / "world.sdf")
    private = os.environ | server_environment()
    with subprocess.Popen(
        [*GAZEBO.command, "-s", "-r", tmp_path / "world.sdf"], env=private
    ) as server:
        try:
            echo = [GAZEBO.program, "topic", "-e", "-n", "1", "-t", "/fix"]
            fix = subprocess.run(
                echo, env=private, capture_output=True, text=True, timeout=60
            ).stdout
        finally:
            server.kill()
    place = [float(re.search(rf"{name}_deg: (\S+)", fix)[1]) for name in ("latitude", "longitude")]
    assert world.to_xy(*place) == pytest.approx((900, -400), abs=0.01)
