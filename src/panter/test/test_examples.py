import math
import re
import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.fixture
def printed_by(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(name):
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return [float(number) for number in re.findall(r"-?\d[\d.]*", capsys.readouterr().out)]

    return run


def test_the_hill_start_holds_and_then_climbs_with_the_torque_of_statics(printed_by):
    held, speed, torque, _ = printed_by("hill_start.py")
    weight, angle = (842.55 + 180) * 9.81, math.atan(0.3)
    radius = 0.343 - weight / 4 / 83_000 / 3
    assert held < 0.005
    assert speed == pytest.approx(2.0, rel=0.05)
    statics = weight * (math.sin(angle) + 0.025 * math.cos(angle)) * radius / 4
    assert torque == pytest.approx(statics, rel=0.05)


def test_torque_vectoring_turns_left_by_driving_the_right_wheels_harder(printed_by):
    yaw_rate, left, right = printed_by("torque_vectoring.py")
    assert yaw_rate == pytest.approx(0.05, rel=0.05)
    assert right > left


def test_the_slalom_is_recorded_at_100_hz(printed_by):
    rows, yaw_rate, _ = printed_by("record_slalom.py")
    assert rows == pytest.approx(1500, abs=1)
    assert yaw_rate == pytest.approx(0.3, rel=0.2)


def test_learning_turns_a_controller_that_fails_into_one_that_follows_the_route(printed_by):
    _, first_mean, _, *_, last_mean, best = printed_by("learn_to_follow.py")
    # The route is 63 m long, and a metre earns 1.
    assert first_mean < 0 and last_mean > 40 and 50 < best < 63.4
