import math

import pytest
from geometry_msgs.msg import PoseStamped, Twist
from nav_msgs.msg import Odometry, Path


def path(*points):
    message = Path(poses=[PoseStamped() for _ in points])
    for pose, point in zip(message.poses, points, strict=True):
        pose.pose.position.x, pose.pose.position.y = map(float, point)
    return message


def at(x, y):
    odometry = Odometry()
    odometry.pose.pose.position.x, odometry.pose.pose.position.y = float(x), float(y)
    odometry.twist.twist.linear.x = 0.1
    return odometry


def test_a_path_is_steered_for_until_its_goal_and_a_bad_one_stops_the_vehicle(graph):
    graph.start("follow_route:main", speed=2)
    commands = graph.listen(Twist, "cmd_vel")
    paths, poses = graph.publisher(Path, "path"), graph.publisher(Odometry, "ground_truth/odom")

    def until(condition, x, y):
        graph.until(condition, lambda: poses.publish(at(x, y)))

    paths.publish(path((0, 0), (30, 0)))
    until(lambda: commands, 0, -1)
    assert commands[-1].linear.x > 0 and commands[-1].angular.z > 0
    until(lambda: commands[-1].angular.z < 0, 6, 0.2)
    assert commands[-1].linear.x == pytest.approx(2)

    paths.publish(path((0, 0), (math.nan, 0)))
    until(lambda: commands[-1] == Twist() and "path, point 2" in graph.log.read_text(), 0, -1)

    paths.publish(path((0, 0), (3, 0)))
    until(lambda: commands[-1] != Twist(), 0, 0)
    until(lambda: commands[-1] == Twist() and "completed" in graph.log.read_text(), 3, 0)
    commands.clear()
    for _ in range(10):
        paths.publish(path((0, 0), (3, 0)))
        poses.publish(at(3, 0))
        graph.spin(0.03)
    assert commands == []


def test_a_path_in_another_frame_than_the_odometry_is_refused(graph):
    graph.start("follow_route:main")
    commands = graph.listen(Twist, "cmd_vel")
    paths, poses = graph.publisher(Path, "path"), graph.publisher(Odometry, "ground_truth/odom")
    odom = f"{graph.namespace[1:]}/odom"

    def send(path_frame, odometry_frame, until):
        message, odometry = path((0, 0), (30, 0)), at(0, 0)
        message.header.frame_id, odometry.header.frame_id = path_frame, odometry_frame
        paths.publish(message)
        graph.until(until, lambda: poses.publish(odometry))

    for frame in ("base_link", odom):
        refusal = f'the path is in the frame "{frame}"'
        send(frame, "map", until=lambda refusal=refusal: refusal in graph.log.read_text())
    assert all(command == Twist() for command in commands)
    send("map", odom, until=lambda: commands and commands[-1].linear.x > 0)


def test_a_bad_route_file_is_refused_by_its_line(graph, tmp_path):
    (tmp_path / "route.csv").write_text("x,y\n0,0\n5000,0\n")
    assert (
        graph.start("follow_route:main", route=tmp_path / "route.csv", world="rough").wait(60) == 2
    )
    assert "route.csv:3" in graph.log.read_text()
