"""navigation.launch.py, with the real Nav2 and robot_localization."""

import math
import os
import subprocess

import numpy as np
import pyproj
import pytest
from ament_index_python.packages import get_packages_with_prefixes
from geometry_msgs.msg import PoseStamped, Twist
from nav_msgs.msg import OccupancyGrid, Odometry
from rig import LATCHED, ask_world, position, stamp, twist
from sensor_msgs.msg import LaserScan, NavSatFix
from simulation_interfaces.srv import ResetSimulation
from std_msgs.msg import Bool

from panter_common.geodesy.geography import GeoOrigin
from panter_common.geodesy.map_frame import MapFrame
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world import load_world
from panter_worlds.world_folder import write_world_folder

pytest.importorskip("nav2_msgs", reason="sudo apt install ros-$ROS_DISTRO-navigation2")
if "robot_localization" not in get_packages_with_prefixes():
    pytest.skip("sudo apt install ros-$ROS_DISTRO-robot-localization", allow_module_level=True)

from pilot import Pilot

READY = "Nav2 is ready"
BOX = "<geometry><box><size>1.5 4 1.2</size></box></geometry>"
BARRIER = (
    f"<sdf version='1.9'><model name='barrier'><static>true</static><pose>16 0 0.6 0 0 0</pose>"
    f"<link name='l'><collision name='c'>{BOX}</collision><visual name='v'>{BOX}</visual></link>"
    "</model></sdf>"
)


def grid_of(probe):
    maps = probe.listen(OccupancyGrid, "map", LATCHED)
    probe.until(lambda: maps)
    info = maps[0].info
    cells, corner = np.reshape(maps[0].data, (info.height, info.width)), info.origin.position
    return lambda x, y: cells[
        int((y - corner.y) / info.resolution), int((x - corner.x) / info.resolution)
    ]


def test_it_reaches_goals_ahead_behind_and_beyond_what_is_not_on_the_map(screen, start, watch):
    start("navigation", screen).wait_for(READY)
    pilot = Pilot(probe := watch())
    for goal in ((10, 2, 0), (0, 0, 0)):
        reached, miss = pilot.drive_to(*goal)
        assert reached and miss < 1
    ask_world("create", "EntityFactory", f'sdf: "{BARRIER}"')
    assert grid_of(probe)(16, 0) == 0
    probe.truths[:-1] = []
    reached, miss = pilot.drive_to(32, 0)
    assert reached and miss < 1
    swept = pilot.swept()
    assert np.maximum(np.abs(swept.real - 16) - 0.75, np.abs(swept.imag) - 2).min() > 0.1


def test_a_short_lidar_marks_a_barrier_and_no_empty_bearing(screen, start, watch, tmp_path):
    (tmp_path / "short.yaml").write_text("sensors: {lidar: {enabled: true, max_range: 11}}")
    start("navigation", screen, vehicle="short.yaml", map_size=60).wait_for(READY)
    probe = watch()
    ask_world("create", "EntityFactory", f'sdf: "{BARRIER}"')
    # The local costmap moves with the vehicle, and is then sent whole.
    costmaps = probe.listen(OccupancyGrid, "local_costmap/costmap", LATCHED)

    def obstacles():
        info = costmaps[-1].info
        rows, columns = np.nonzero(np.reshape(costmaps[-1].data, (info.height, info.width)) == 100)
        corner = complex(info.origin.position.x, info.origin.position.y)
        return corner + (columns + 1j * rows) * info.resolution

    probe.until(lambda: position(probe.truth)[0] > 6, {"cmd_vel": twist(2)})
    probe.until(lambda: costmaps and len(obstacles()))
    assert np.abs(obstacles() - 16).max() < 4


def test_the_lidar_takes_no_drivable_slope_for_an_obstacle(screen, start, watch):
    start("velocity", screen, world="ramps", vehicle="lidar", x=40, y=37.5).ready()
    probe = watch()
    probe.run(1)
    scan = probe.record({"scan": LaserScan}, 0.3)["scan"][-1]
    # Ahead is a ramp of 40 %. The walls between the ramps are off to each side.
    middle = len(scan.ranges) // 2
    assert min(scan.ranges[middle - 15 : middle + 15]) == math.inf


def test_under_a_namespace_it_navigates_after_a_reset_and_brakes_if_nav2_dies(start, watch):
    launch = start("navigation", namespace="alfa", x=5, y=-3, yaw=0.5).wait_for(READY)
    pilot = Pilot(probe := watch("alfa"))
    frames = probe.frames("alfa/base_footprint", "alfa/odom")
    assert (frames["alfa/base_footprint"], frames["alfa/odom"]) == ("alfa/odom", "map")
    abandoned = pilot.send(60, 30, 0.5)
    probe.until(lambda: position(probe.truth)[0] > 15)
    probe.call(ResetSimulation, "/reset_simulation")
    probe.until(abandoned.done)
    probe.run(2)
    assert position(probe.truth)[:2] == pytest.approx((5, -3), abs=0.5)
    commands = probe.listen(Twist, "cmd_vel")
    reached, miss = pilot.drive_to(-5, 12, math.pi)
    assert reached and miss < 1
    assert not any(each.angular.z and not each.linear.x for each in commands)

    pilot.send(-70, 12, math.pi)
    probe.until(lambda: probe.speed > 1.5)
    launch.find("bt_navigator").kill()
    probe.run(3)
    assert probe.drift(1) < 0.01
    assert "bt_navigator has ended, so navigation stops" in launch.log


def test_the_filter_beats_gnss_and_odometry_alone_and_bridges_an_outage(start, watch):
    start("navigation", world="rough").wait_for(READY)
    probe = watch()
    filtered, wheels = (probe.listen(Odometry, topic) for topic in ("odometry/filtered", "odom"))
    fixes, circle = probe.listen(NavSatFix, "gnss"), {"cmd_vel": twist(4, 4 / 35)}

    def drive(seconds, outage):
        probe.publish("gnss/outage", Bool(data=outage))
        probe.run(seconds, circle)
        return stamp(probe.truth)

    lost, _, _ = drive(25, False), drive(10, True), drive(18, False)
    assert sum(fix.status.status == fix.status.STATUS_NO_FIX for fix in fixes) >= 95

    times = [stamp(each) for each in probe.truths]
    track = np.array([complex(*position(each)[:2]) for each in probe.truths])
    assert np.abs(np.diff(track)).sum() > 200

    def error(messages, place, since=0.0, until=math.inf):
        chosen = [each for each in messages if since <= stamp(each) < min(until, times[-1])]
        misses = [place(each) - np.interp(stamp(each), times, track) for each in chosen]
        return np.sqrt(np.mean(np.abs(misses) ** 2))

    def of_pose(message):
        return complex(*position(message)[:2])

    # GNSS alone is given the benefit of its noise and no more: no antenna's offset, and no outage.
    gnss = math.sqrt(fixes[0].position_covariance[0] + fixes[0].position_covariance[4])
    for span in ((), (lost, lost + 10)):
        errors = error(filtered, of_pose, *span), error(wheels, of_pose, *span)
        print(f"Filter {errors[0]:.2f} m, odometry {errors[1]:.2f} m, GNSS {gnss:.2f} m")
        assert errors[0] < min(gnss, errors[1])


def test_it_reaches_seeded_goals_in_the_rescue_world_and_refuses_one_on_a_rock(start, watch):
    start("navigation", world="rescue", real_time_factor=2).wait_for(READY)
    pilot = Pilot(probe := watch())
    occupied, random, outcomes = grid_of(probe), np.random.RandomState(0), []
    rock = max(
        (o for o in load_world("rescue").obstacles if o.kind == "rock"), key=lambda o: o.size
    )
    assert occupied(*rock.centre[:2]) == 100
    start_place = position(probe.truth)
    assert not pilot.drive_to(*rock.centre[:2])[0]
    assert math.dist(start_place, position(probe.truth)) < 0.05

    around = [complex(x, y) for x in np.arange(-4, 4.1, 0.25) for y in np.arange(-4, 4.1, 0.25)]
    while len(outcomes) < 10:
        here = complex(*position(probe.truth)[:2])
        goal = here + random.uniform(12, 35) * np.exp(1j * random.uniform(-math.pi, math.pi))
        heading = random.uniform(-math.pi, math.pi)
        if abs(goal) < 70 and not any(
            occupied((goal + by).real, (goal + by).imag) for by in around
        ):
            began = stamp(probe.truth)
            reached, miss = pilot.drive_to(goal.real, goal.imag, heading)
            print(f"{goal:.1f}: {reached}, {miss:.2f} m off, in {stamp(probe.truth) - began:.0f} s")
            outcomes.append(reached and miss < 1)
    assert sum(outcomes) >= 9


def test_it_navigates_laden_across_a_slope_high_on_a_projected_map(start, watch, tmp_path):
    x, y = np.meshgrid(np.arange(-50.0, 51), np.arange(-50.0, 51))
    utm = MapFrame(pyproj.CRS("EPSG:25830").to_wkt(), (366900, 4064900), (1, 1))
    geo = GeoOrigin(36.72047776, -4.49042141, heading=math.radians(0.8913), map=utm)
    hill = Terrain(900 + 0.15 * y + 0.05 * x, (-50, -50), (1, 1), geo=geo)
    write_world_folder(hill, tmp_path / "hill")
    (tmp_path / "laden.yaml").write_text("payload: {mass: 350, position: [0.6, 0, 1.3]}")
    start("navigation", world="hill", vehicle="laden.yaml", x=-20, y=0, yaw=0).wait_for(READY)
    reached, miss = Pilot(watch()).drive_to(15, 12, 0.5, seconds=60)
    print(f"It ends {miss:.2f} m off.")
    assert reached and miss < 1


def test_a_goal_that_is_clicked_in_rviz_is_reached(screen, start, watch, tmp_path):
    launch = start("navigation", screen, world="rescue", rviz="true").wait_for(READY)
    probe = watch()
    goals = probe.listen(PoseStamped, "goal_pose")

    def xdotool(words):
        command = ["xdotool", *words.split()]
        environment = os.environ | screen
        return subprocess.check_output(command, env=environment, text=True, timeout=120).split()

    window = xdotool("search --sync --onlyvisible --name RViz$")[-1]
    probe.until(lambda: len(probe.node.get_publishers_info_by_topic("/goal_pose")))
    probe.run(2)
    # The toolbar's goal tool, then a drag on the map, which is ten pixels a metre from above.
    xdotool(f"mousemove --window {window} 275 42 sleep 1 click 1 sleep 2")
    xdotool(f"mousemove --window {window} 1000 390 sleep 1 mousedown 1 sleep 1")
    xdotool("mousemove_relative 50 0 sleep 1 mouseup 1")
    probe.until(lambda: goals)
    goal = goals[-1].pose.position
    assert math.hypot(goal.x, goal.y) > 10
    probe.until(lambda: math.dist(position(probe.truth)[:2], (goal.x, goal.y)) < 14)
    subprocess.run(["import", "-window", window, tmp_path / "rviz.png"], env=os.environ | screen)
    probe.until(lambda: "Goal succeeded" in launch.log_file)
    probe.run(1.5)
    assert math.dist(position(probe.truth)[:2], (goal.x, goal.y)) < 1
