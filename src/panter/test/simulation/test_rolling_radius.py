"""A tyre rolls on its effective radius, which loses a third of its deflection."""

import numpy as np
import pytest

from panter import Simulation, Velocity, load_vehicle


@pytest.mark.parametrize("engine", ["fast", "gazebo"])
@pytest.mark.parametrize("payload, stiffness", [(0, 83_000), (250, 83_000), (250, 35_000)])
def test_a_wheel_rolls_on_its_effective_radius_and_creates_no_energy(engine, payload, stiffness):
    changes = {"payload.mass": payload, "payload.position": [1.1, 0, 0.9]}
    vehicle = load_vehicle(overrides=changes | {"tyres.vertical_stiffness": stiffness})
    weight = (842.55 + payload) * 9.81
    with Simulation(vehicle, surface="dry_asphalt", engine=engine) as sim:
        level = sim.run(Velocity(3.0), 5)
    radius = 0.343 - weight / 4 / stiffness / 3
    assert level.speed / np.mean(level.wheel_speeds) == pytest.approx(radius, rel=0.003)

    with Simulation(vehicle, world="slope:30", surface="dry_asphalt", engine=engine) as sim:
        climbing = sim.run(Velocity(1.0), 8)
    angle = np.arctan(0.3)
    useful = weight * (np.sin(angle) + 0.015 * np.cos(angle)) * climbing.speed
    # What the motors give beyond that is lost in slip and in the drivelines.
    assert useful < np.dot(climbing.wheel_torques, climbing.wheel_speeds) < 1.04 * useful
