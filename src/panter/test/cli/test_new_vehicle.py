from pathlib import Path

import pytest
from pytest import approx

from panter import Simulation, Velocity, load_vehicle

FLAGS = ("--mass", "--wheelbase", "--track", "--wheel-radius", "--top-speed")
SMALL = (60, 0.512, 0.555, 0.165, 1)


def options(numbers):
    return [word for pair in zip(FLAGS, numbers, strict=True) for word in pair]


@pytest.mark.parametrize(
    "numbers", [SMALL, (60, 0.8, 0.6, 0.15, 5), (800, 2, 1.3, 0.3, 12), (2500, 3, 1.7, 0.42, 30)]
)
def test_a_new_vehicle_has_its_five_numbers_drives_and_passes_verify(panter_cli, numbers):
    assert panter_cli("new-vehicle", "new.yaml", *options(numbers)).status == 0
    vehicle = load_vehicle("new.yaml")
    geometry, top_speed = vehicle.geometry, vehicle.motors.top_speed
    found = vehicle.mass, geometry.wheelbase, geometry.track, vehicle.wheels.radius, top_speed
    assert found == approx(numbers)
    sources = {key: each.source for key, each in vehicle.parameters.items() if not each.is_derived}
    own = {key for key, source in sources.items() if source not in ("", "assumed")}
    assert own == {"geometry.wheelbase", "geometry.track", "wheels.radius"}
    with Simulation(vehicle) as sim:
        assert sim.run(Velocity(99), 30).speed == approx(top_speed, rel=0.01)

    done = panter_cli("verify", "--vehicle", "new.yaml", "--engine", "fast", "--json")
    assert [row["check"] for row in done.json["rows"] if not row["passed"]] == []
    (weight,) = (row["note"] for row in done.json["rows"] if row["check"] == "weight")
    assert weight.endswith(f"against {numbers[0] * 9.81:.5g} N")


def test_its_mass_and_top_speed_go_on_following_its_battery_and_gears(panter_cli):
    changes = ("--set", "motors.layout=rear", "--set", "battery.capacity_kwh=2")
    panter_cli("new-vehicle", "new.yaml", *options(SMALL), *changes)
    own = load_vehicle("new.yaml")
    changes = {"battery.capacity_kwh": own.battery.capacity_kwh + 1}
    other = load_vehicle("new.yaml", changes | {"motors.gear_ratio": own.motors.gear_ratio / 2})
    assert (other.mass, other.motors.top_speed, other.motors.layout) == (approx(72), 2, "rear")


@pytest.mark.parametrize(
    ("numbers", "message"),
    [
        ((60, 600, 0.5, 0.1, 2), '--wheelbase: "600" is not a number from 0.2 to 8'),
        ((60, 0.5, 0.5, 0.3, 2), "overlap on a wheelbase"),
        (SMALL, "would be overwritten"),
    ],
)
def test_bad_numbers_are_refused_and_no_file_is_lost(panter_cli, numbers, message):
    Path("mine.yaml").write_text("payload.mass: 1")
    done = panter_cli("new-vehicle", "mine.yaml", *options(numbers))
    assert (done.status, Path("mine.yaml").read_text()) == (2, "payload.mass: 1")
    assert message in done.stderr
