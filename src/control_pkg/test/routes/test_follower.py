"""The follower, on a kinematic car with Panter's steering rate."""

import math
import warnings

import numpy as np
import pytest

from panter_common.errors import InputError, PanterWarning
from panter_control.control.commands import Velocity
from panter_control.routes.follower import GOAL_RADIUS, Follower
from panter_control.routes.progress_checker import STUCK_TIMEOUT, ProgressChecker
from panter_control.routes.route import Route
from panter_description.vehicle_file.reader import load_vehicle

VEHICLE = load_vehicle()
WHEELBASE, TURNING_RADIUS, STEERING_RATE = 2.20486, 5.9, 0.49
PERIOD = 0.05
STRAIGHT = [(0, 0), (60, 0)]

pytestmark = pytest.mark.filterwarnings("error")


def circle(radius, side=1):
    turn = np.linspace(0, math.tau, 100)
    return np.column_stack([radius * np.sin(turn), side * radius * (1 - np.cos(turn))])


def drive(follower, start=None):
    """Drives to the goal. Returns rows of x, y, commanded speed and yaw rate, and error."""
    x, y, yaw = start or follower.route.start
    checker, speed, steering, rows = ProgressChecker(follower), 0.0, 0.0, []
    while not follower.finished:
        command = follower.command(x, y, yaw, speed)
        assert checker.problem(len(rows) * PERIOD, x, y, speed) is None
        rows.append((x, y, command.speed, command.yaw_rate, follower.error))
        speed = command.speed
        wanted = math.atan2(WHEELBASE * command.yaw_rate, speed)
        steering += np.clip(wanted - steering, -STEERING_RATE * PERIOD, STEERING_RATE * PERIOD)
        turn = speed * PERIOD * math.tan(steering) / WHEELBASE
        x += speed * PERIOD * math.cos(yaw + turn / 2)
        y += speed * PERIOD * math.sin(yaw + turn / 2)
        yaw += turn
    return np.array(rows).T


def test_a_route_that_crosses_itself_is_driven_whole_and_in_order():
    x, y, _, _, error = drive(Follower(VEHICLE, Route(np.vstack([circle(12), circle(12, -1)]))))
    assert y.argmax() < y.argmin()
    assert np.hypot(np.diff(x), np.diff(y)).sum() == pytest.approx(2 * math.tau * 12, rel=0.01)
    assert error == pytest.approx(np.abs(np.hypot(x, np.abs(y) - 12) - 12), abs=0.1)


def test_laps_of_one_circle_are_all_driven():
    x, y, *_ = drive(Follower(VEHICLE, Route(np.vstack([circle(8)] * 3))))
    assert np.hypot(np.diff(x), np.diff(y)).sum() == pytest.approx(3 * math.tau * 8, rel=0.01)


@pytest.mark.parametrize(("friction", "sideways"), [(0.68, 2.0), (0.1, 0.35 * 0.1 * 9.81)])
def test_it_slows_for_a_curve_before_it_gets_there(friction, sideways):
    route = Route(np.vstack([[(-150, 0)], circle(10)]))
    x, y, speed, *_ = drive(Follower(VEHICLE, route, speed=10, friction=friction))
    limit = math.sqrt(sideways * 10)
    assert speed[y > 1].max() == pytest.approx(limit, rel=0.03)
    assert speed[(x < -20)].max() > 2 * limit


def test_it_sets_off_and_stops_at_the_goal_at_one_metre_a_second_squared():
    follower = Follower(VEHICLE, Route(STRAIGHT), speed=5)
    x, _, speed, *_ = drive(follower)
    inside = (x > 1) & (x < 59)
    expected = np.minimum(5, np.sqrt(2 * np.minimum(x, 60 - x)))
    assert speed[inside] == pytest.approx(expected[inside], rel=0.03)
    assert x[-1] == pytest.approx(60, abs=0.1)
    assert follower.command(50, 0, 0, 0) == Velocity(0)


def test_a_square_corner_gets_a_warning_and_is_cut_within_the_turning_circle():
    route = Route([(0, 0), (30, 0), (30, 30)], "yard.csv", lines=[2, 3, 4])
    with pytest.warns(PanterWarning, match=r"yard.csv:3: the corner at x = 30.0 m, y = 0.0 m"):
        follower = Follower(VEHICLE, route)
    _, _, speed, yaw_rate, error = drive(follower)
    assert (np.abs(yaw_rate) <= speed / TURNING_RADIUS).all()
    smallest_possible = TURNING_RADIUS * (1 - math.cos(math.pi / 4))
    assert error.max() < 1.5 * smallest_possible


def test_the_warning_starts_at_the_turning_circle():
    Follower(VEHICLE, Route(circle(1.05 * TURNING_RADIUS)))
    with pytest.warns(PanterWarning, match="tighter than the vehicle can turn"):
        Follower(VEHICLE, Route(circle(0.95 * TURNING_RADIUS)))


@pytest.mark.parametrize(
    ("points", "start"),
    [
        ([(0, 0), (30, 0), (0, 0)], None),
        ([(0, 0), (20, 0), (20, 3)], None),
        (circle(3), None),
        (STRAIGHT, (0, 20, 0)),
        (STRAIGHT, (0, 0, math.pi)),
        (STRAIGHT, (70, 0, 0)),
        ([(0, 3), (1, 4)], (0, 0, 0)),
    ],
    ids=["there and back", "hook", "tiny loop", "afar", "facing away", "past it", "beside it"],
)
def test_it_gets_to_the_goal_from_anywhere(points, start):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PanterWarning)
        x, y, *_ = drive(Follower(VEHICLE, Route(points)), start)
    assert math.dist((x[-1], y[-1]), points[-1]) < GOAL_RADIUS
    assert x.max() > max(east for east, _ in points) - TURNING_RADIUS / 2


def test_the_scribble_of_a_standing_receiver_is_driven_through():
    east = np.concatenate([np.arange(0, 30.0), np.full(100, 30.0), np.arange(30, 60.0)])
    noise = np.random.RandomState(1).normal(0, 0.5, (len(east), 2))
    with pytest.warns(PanterWarning):
        follower = Follower(VEHICLE, Route(np.column_stack([east, 0 * east]) + noise))
    x, y, *_ = drive(follower, (0, 0, 0))
    assert (np.diff(x) > 0).all() and np.abs(y).max() < 1.5


def test_repeated_points_change_nothing():
    once = drive(Follower(VEHICLE, Route(circle(12))))
    assert (drive(Follower(VEHICLE, Route(np.repeat(circle(12), 3, axis=0)))) == once).all()


def test_a_pose_that_is_no_number_gives_a_stop_and_the_next_good_one_works():
    follower = Follower(VEHICLE, Route(STRAIGHT))
    assert follower.command(math.nan, 0, 0, 0) == Velocity(0)
    assert follower.command(0, 0, 0, 0).speed > 0


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([], "path: the route has no points"),
        ([(1, 2), (1, 2)], "path, point 1: the route has only one point"),
        ([(0, 0), (math.nan, 0)], "path, point 2: .* is not a position"),
        ([(0, 0), (5, 0), (2e5, 0)], "path, point 3: .* limit of 100 km"),
    ],
)
def test_points_that_are_no_route_are_refused(points, message):
    with pytest.raises(InputError, match=message):
        Route(points)


@pytest.mark.parametrize("speed", [0, -1, 16, math.nan])
def test_a_speed_that_cannot_be_driven_is_refused(speed):
    with pytest.raises(InputError, match="top speed"):
        Follower(VEHICLE, Route(STRAIGHT), speed)


@pytest.mark.parametrize(
    ("motion", "problem", "after"),
    [
        (lambda time: (0, 0, 0), "stuck", STUCK_TIMEOUT),
        (lambda time: (-time, 0, -1), "slid back", 5),
        (lambda time: (0, time, 1), "lost", STUCK_TIMEOUT + 2 * math.tau * TURNING_RADIUS / 1.5),
    ],
    ids=["standing", "rolling back", "driving away"],
)
def test_a_vehicle_that_gets_nowhere_is_noticed(motion, problem, after):
    follower = Follower(VEHICLE, Route(STRAIGHT))
    checker = ProgressChecker(follower)
    for time in np.arange(0, 100, 0.25):
        x, y, speed = motion(time)
        follower.command(x, y, 0, speed)
        if found := checker.problem(time, x, y, speed):
            break
    assert (found.value, time) == (problem, pytest.approx(after, abs=0.5))
