import math

import numpy as np
import pytest
from pytest import approx

from panter_common.errors import InputError, PanterWarning
from panter_description.components.efficiency_file import read_efficiency_map
from panter_description.vehicle_file.reader import load_vehicle

HEADER = "speed (rpm),torque (Nm),efficiency\n"
POINTS = "1000,10,0.8\n1000,40,0.7\n7000,10,0.85\n7000,40,0.9\n"


def read(tmp_path, text):
    (tmp_path / "map.csv").write_text(text)
    return read_efficiency_map(tmp_path / "map.csv")


@pytest.mark.parametrize(
    "text",
    [
        HEADER + POINTS,
        HEADER + POINTS + "0,10,0\n1000,0,0\n7000,90,\n",
        "Torque [Nm];RPM;Eff (%)\n10;1000;80\n40;1000;70,0\n10;7000;85\n40;7000;90\n",
        "torque (Nm),1000,7000\n10,80,85\n40,70,90\n",
        "Nm \\ rpm,1000 rpm,7000 rpm\n10,80%,85%\n40,70%,90%\n",
        "rpm,10,40\n1000,0.8,0.7\n7000,0.85,0.9\n",
    ],
)
def test_every_form_gives_the_same_map(tmp_path, text):
    found = read(tmp_path, text)
    assert found.speeds == approx((1000 * math.tau / 60, 7000 * math.tau / 60))
    assert found.torques == (-40, -10, 10, 40)
    assert np.array(found.efficiencies) == approx(
        np.array([[0.7, 0.9], [0.8, 0.85], [0.8, 0.85], [0.7, 0.9]])
    )
    assert found.copper == approx(40 * 104.72 * (1 / 0.7 - 1) / 40**2, rel=1e-4)


def test_braking_points_are_kept_apart_from_driving_ones(tmp_path):
    found = read(tmp_path, HEADER + POINTS + "1000,-10,0.5\n7000,-10,0.6\n")
    assert (found.torques, found.efficiencies[0]) == ((-10, 10, 40), approx((0.5, 0.6)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + POINTS + "3000,20,1.2\n", ":6: no motor has an efficiency of 120 %"),
        (HEADER + POINTS + "3000,20,88\n", ":6: no motor has an efficiency of 8800 %"),
        (HEADER + "3000,20,0\n" + POINTS, ":2: no motor has an efficiency of 0 %"),
        (HEADER + "3000,20,-0.5\n" + POINTS, ":2: no motor has an efficiency of -50 %"),
        ("torque,1000,7000\n10,80,85\n40,0.7,90\n", ":3: no motor has an efficiency of 0.7 %"),
        (HEADER + POINTS + "1000,10,0.6\n", ":6: 1000 rpm and 10 Nm has another .* line 2"),
        (HEADER + POINTS + "fast,10,0.6\n", ":6: column"),
        (HEADER + "1000,10,0.8\n", ":1: a map needs efficiencies at two speeds"),
        ("rpm,efficiency\n1000,0.8\n", ":1: there is no torque"),
        ("time,speed\n0,1\n1,2\n", ":1: this is no map"),
    ],
)
def test_a_map_that_makes_no_sense_is_refused_by_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=f"map.csv{message}"):
        read(tmp_path, text)


def test_a_speed_with_no_unit_is_read_by_its_size_with_a_warning(tmp_path):
    with pytest.warns(PanterWarning, match="taken to be in rpm"):
        found = read(tmp_path, "speed,torque,efficiency\n" + POINTS)
    assert found.speeds[0] == approx(104.72, rel=1e-4)


def test_a_map_lies_beside_its_vehicle_file_and_should_cover_the_motor(tmp_path):
    (tmp_path / "map.csv").write_text(HEADER + POINTS)
    (tmp_path / "mine.yaml").write_text("motors: {efficiency_map: map.csv, rating: peak}")
    with pytest.warns(PanterWarning, match="ends at 40 Nm, but the motors reach 120"):
        assert load_vehicle(tmp_path / "mine.yaml").efficiency_map.torques[-1] == 40
