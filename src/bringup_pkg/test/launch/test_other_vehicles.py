"""Vehicles from `panter new-vehicle`, launched."""

import pytest
from rig import twist
from sensor_msgs.msg import BatteryState
from std_msgs.msg import Float64MultiArray

from panter_description.vehicle_file.reader import with_overrides
from panter_description.vehicle_file.scaling import MainDimensions, scaled_vehicle
from panter_description.vehicle_file.writer import vehicle_text


@pytest.mark.parametrize(
    "outline", [MainDimensions(60, 0.6, 0.55, 0.13, 3), MainDimensions(2500, 3, 1.7, 0.42, 8)]
)
def test_a_new_vehicle_turns_and_reaches_its_own_top_speed(start, watch, tmp_path, outline):
    (tmp_path / "map.csv").write_text("torque,100,8000\n0.01,70,85\n900,70,85\n")
    changes = {"motors.efficiency_map": tmp_path / "map.csv", "battery.auxiliary_power": 50}
    vehicle = with_overrides(scaled_vehicle(outline), changes)
    (tmp_path / "new.yaml").write_text(vehicle_text(vehicle.parameters, "A test's"))
    start("velocity", vehicle=tmp_path / "new.yaml").ready()
    probe = watch()
    batteries = probe.listen(BatteryState, "battery")
    heats = probe.listen(Float64MultiArray, "motor_temperatures")
    probe.until(lambda: batteries and heats)
    assert -batteries[-1].current * batteries[-1].voltage == pytest.approx(50, rel=0.01)

    probe.run(5.0, {"cmd_vel": twist(1, 0.2 / outline.wheelbase)})
    assert (probe.speed, probe.yaw_rate) == pytest.approx((1, 0.2 / outline.wheelbase), rel=0.03)
    probe.run(6.0, {"cmd_vel": twist(99)})
    assert probe.speed == pytest.approx(outline.top_speed, rel=0.02)
    assert min(heats[-1].data) > 25
