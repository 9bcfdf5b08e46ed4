"""`panter cycle` is checked against a point mass, and against the heights of its hills."""

import math

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from panter import InputError, load_vehicle
from panter.cycles.causes import describe_failure
from panter.cycles.drive import drive_cycle
from panter.cycles.speed_trace import read_trace
from panter.manoeuvres.conditions import Conditions

LOSSLESS = {"motors.efficiency": 1, "battery.sag": 0}
TALL = {"payload.mass": 250, "payload.position": (0.5, 0, 1.6)}


def write_table(path, **columns):
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


def hills(seconds=200, rate=1):
    time = np.arange(seconds * rate + 1) / rate
    speed = 7 - 5 * np.cos(time / 8)
    along = 7 * time - 40 * np.sin(time / 8)
    return {"time": time, "speed": speed, "elevation": 600 + 12 * np.sin(along / 70)}


def drive(path, changes=None, surface="dry_asphalt", engine="fast"):
    conditions = Conditions(load_vehicle(overrides=changes), surface, engine=engine)
    return conditions, drive_cycle(conditions, read_trace(path))


def test_a_steady_climb_takes_the_energy_of_a_point_mass(tmp_path):
    path = write_table(tmp_path / "a.csv", time=[5, 65], speed=[8, 8], grade=[10, 10])
    _, cycle = drive(path, LOSSLESS)
    weight, slope, spin = 842.55 * 9.81, math.atan(0.1), 8 / 0.335
    balance = {
        "height": weight * math.sin(slope) * 480,
        "rolling": 0.015 * weight * math.cos(slope) * 480,
        "air": 1.225 * 1.6 / 2 * 8**2 * 480,
        "auxiliary": 200 * 60,
        "driveline": 4 * (1 + 0.05 * spin) * spin * 60,
    }
    assert {name: cycle.energy_balance[name] for name in balance} == approx(balance, rel=0.015)
    assert cycle.final_state.energy == approx(sum(balance.values()), rel=0.015)
    assert (cycle.final_state.distance, cycle.final_state.pitch) == approx((480, -slope), abs=0.05)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        TALL,
        {"motors.layout": "rear", "battery.auxiliary_power": 400},
        {"battery.state_of_charge": 1, "battery.max_charge_c_rate": 0.2},
    ],
)
def test_energy_balances_over_hills_with_regeneration(panter_cli, tmp_path, changes):
    columns = hills()
    settings = [word for key, value in changes.items() for word in ("--set", f"{key}={value}")]
    done = panter_cli("cycle", write_table(tmp_path / "a.csv", **columns), "--json", *settings)
    (row,), balance = done.json["rows"], done.json["summary"]["energy_spent"]
    assert (done.status, row["completed"], done.json["engine"]) == (0, True, "fast")
    assert abs(balance["unexplained"]) < 0.002 * row["energy"]
    climbed = columns["elevation"][-1] - columns["elevation"][0]
    mass = 842.55 + changes.get("payload.mass", 0)
    assert balance["height"] == approx(mass * 9.81 * climbed, abs=mass * 9.81 * 0.1)
    assert balance["auxiliary"] == approx(200 * changes.get("battery.auxiliary_power", 200))
    assert (balance["brakes"] > 0.05 * row["energy"]) == ("battery.max_charge_c_rate" in changes)
    assert row["speed_error"] < 0.05


def test_the_engines_agree(tmp_path):
    path = write_table(tmp_path / "a.csv", **hills(30))
    fast, gazebo = (drive(path, engine=name)[1] for name in ("fast", "gazebo"))
    assert gazebo.energy_balance == approx(fast.energy_balance, rel=1e-3, abs=1)


def test_a_noisy_log_with_heights_in_whole_metres_takes_the_energy_of_the_clean_one(tmp_path):
    clean, random = hills(rate=10), np.random.default_rng(0)
    noisy = clean | {
        "speed": random.normal(clean["speed"], 0.05),
        "elevation": np.round(random.normal(clean["elevation"], 0.2)),
    }
    for end in (0, -1):
        noisy["elevation"][end] = clean["elevation"][end]
    energies = [
        drive(write_table(tmp_path / "a.csv", **each))[1].final_state.energy
        for each in (clean, noisy)
    ]
    assert energies[1] == approx(energies[0], rel=0.02)


@pytest.mark.parametrize(
    "road",
    [
        {"grade": [20, 20]},
        {"grade (fraction)": [0.2, 0.2]},
        {"Slope (deg)": [11.31, 11.31]},
        {"Altitude [ft]": [0, 100 * 0.2 / math.hypot(1, 0.2) / 0.3048]},
    ],
)
def test_a_hill_is_the_same_however_it_is_given(tmp_path, road):
    junk = {"Battery Current [A]": ["x", "y"], "soc": [900, 900], "surface": ["moon"] * 2}
    path = write_table(
        tmp_path / "a.csv", **{"Time [s]": [0, 20], "Velocity [km/h]": 18}, **road, **junk
    )
    assert read_trace(path).slopes(np.array([0, 10, 20])) == approx(math.atan(0.2), rel=1e-3)


def test_it_stops_on_a_hill_waits_and_backs_down(tmp_path):
    speeds = [2, 2, 0, 0, -2, -2]
    path = write_table(tmp_path / "a.csv", time=[0, 10, 12, 22, 24, 34], speed=speeds, grade=30)
    _, cycle = drive(path)
    heights = cycle.samples["position"][:, 2]
    assert cycle.ending is None
    assert heights[[130, 215, -1]] == approx([22 * 0.3 / math.hypot(1, 0.3)] * 2 + [0], abs=0.1)


def test_its_steering_is_followed_and_its_recording_replays(panter_cli, tmp_path):
    path = write_table(
        tmp_path / "a.csv", time=[0, 2, 10], speed=2, steering=[0, 0.2, 0.2], grade=15
    )
    for name in ("run.csv", "run.mcap"):
        assert panter_cli("cycle", path, "--record", name).status == 0
        rows = panter_cli("compare", name, "--json").json["rows"]
        errors = {row["signal"]: row["l2"] for row in rows}
        assert max(errors[each] for each in ("z", "speed", "voltage")) < 0.02
    last = pd.read_csv("run.csv").iloc[-1]
    assert last["yaw_rate"] == approx(2 * math.tan(0.2) / 2.20486, rel=0.03)
    assert last["z"] == approx(20 * 0.15 / math.hypot(1, 0.15), rel=0.02)
    assert last["voltage"] * last["current"] == approx(last["power"])
    assert last["motor_temperature_rear_left"] > 25


@pytest.mark.parametrize(
    ("changes", "surface", "speed", "grade", "words"),
    [
        ({}, "dry_asphalt", 20, 0, "with a top speed of 55 km/h"),
        ({"battery.capacity_kwh": 1}, "dry_asphalt", 10, 15, "battery at its limit"),
        ({"battery.state_of_charge": 0.001}, "dry_asphalt", 10, 0, "battery empty"),
        ({"motors.gear_ratio": 6}, "dry_asphalt", 3, 35, "it has 192 Nm .* and needs 2"),
        ({"motors.nominal_power": 1500}, "dry_asphalt", 10, 15, "limit of 1.5 kW each"),
        ({}, "hard_snow", 3, 19.9, "short of grip|slides"),
        (
            {"motors.rating": "peak", "motors.gear_ratio": 3, "motors.thermal.time_constant": 30},
            "dry_asphalt",
            2,
            30,
            "derated at 14",
        ),
    ],
)
def test_what_it_cannot_drive_is_named(tmp_path, changes, surface, speed, grade, words):
    path = write_table(tmp_path / "a.csv", time=[0, 60], speed=speed, **{"grade (%)": grade})
    conditions, cycle = drive(path, changes, surface)
    assert cycle.ending is not None
    assert pd.Series([describe_failure(conditions, cycle)]).str.contains(words).all()


def test_a_cycle_that_is_not_completed_exits_with_1(panter_cli, tmp_path):
    done = panter_cli("cycle", write_table(tmp_path / "a.csv", time=[0, 30], speed=25), "--json")
    assert (done.status, done.json["rows"][0]["completed"]) == (1, False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,pace\n0,1\n1,2\n", ":1: there is no speed column among time, pace"),
        ("time,speed\n0,1\n2,2\n1,2\n", ":4: time runs backward"),
        ("time,speed\n0,1\n1,fast\n", ':3: column "speed"'),
        ("time,speed\n0,1\n1,900\n", ": 1 s after the start, its speed is 900 m/s"),
        ("time,speed,steering\n0,1,0\n1,1,20\n", ": 1 s after the start, its steering is 20 rad"),
        ("time,speed,elevation\n0,1,0\n10,1,500\n", ": 0.0 s after the start, its elevation"),
    ],
)
def test_a_trace_that_makes_no_sense_is_refused(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=f"a.csv{message}"):
        read_trace(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("columns", "distance", "height"),
    [
        ({"time": [0, 20, 100, 120], "speed": [0, 5, 5, 0]}, 500, 0),
        ({"time": [0, 5, 5, 30, 30, 40], "speed": [0, 0, 5, 5, 0, 0]}, 125, 0),
        ({"time": [0, 10, 10, 30, 30, 40], "speed": 5, "grade": [0, 0, 20, 20, 0, 0]}, 200, 19.6),
        ({"time": np.arange(33) * 2, "speed": np.resize([0, 4, 4, 0, 6, 2, 6, 0], 33)}, 176, 0),
    ],
)
def test_a_typed_trace_is_driven_as_it_was_typed(tmp_path, columns, distance, height):
    _, cycle = drive(write_table(tmp_path / "a.csv", **columns))
    assert cycle.samples["speed"].max() == approx(np.max(columns["speed"]), abs=0.4)
    assert (cycle.ending, cycle.final_state.distance) == (None, approx(distance, rel=0.02))
    assert cycle.final_state.position[2] == approx(height, abs=0.2)


def test_a_receivers_heights_every_five_seconds_are_smoothed(tmp_path):
    time = np.arange(100) * 5
    heights = np.random.default_rng(0).normal(time / 10, 2)
    path = write_table(
        tmp_path / "a.csv", time=time, speed=np.minimum(time / 10, 5), elevation=heights
    )
    assert np.abs(read_trace(path).slope.values).max() < 0.1


def test_a_stop_that_it_cannot_make_is_not_completed(tmp_path):
    path = write_table(tmp_path / "a.csv", time=[0, 60, 60.5, 62], speed=[14, 14, 0, 0])
    assert describe_failure(*drive(path, surface="ice")).startswith(
        "runs too fast after 60 of 62 s"
    )


def test_an_empty_battery_does_not_stop_a_descent(tmp_path):
    path = write_table(tmp_path / "a.csv", time=[0, 30], speed=8, grade=-25)
    _, cycle = drive(path, {"battery.state_of_charge": 0})
    assert (cycle.ending, cycle.final_state.energy < 0) == (None, True)
