"""One stiff front wheel in a soil bin: ours beside Chrono's SCM.

    micromamba create -p /tmp/chrono -c conda-forge pychrono=7.0.0
    ./run python benchmarks/soil/single_wheel.py /tmp/chrono/bin/python

Later builds of pychrono have no SCM.
"""

import json
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import panter_dynamics as dynamics

import panter
from panter_description.export.model_settings import vehicle_settings
from panter_worlds.ground_settings import ground_settings
from panter_worlds.world import load_world

SOILS, SLIPS = ("dry_sand", "clay"), (0.0, 0.1, 0.2, 0.4, 0.6)
STIFFNESS, STEP, RIM_SPEED = 5e6, 0.0005, 0.5
VEHICLE = panter.load_vehicle(overrides={"tyres.vertical_stiffness": STIFFNESS})
LOAD, RADIUS = sum(VEHICLE.static_loads[:2]) / 2, VEHICLE.wheels.radius


def ours(surface: str, slip: float) -> dict[str, float]:
    settings = vehicle_settings(VEHICLE, [surface], STEP)
    ground = dynamics.Ground(ground_settings(load_world("flat"), surface), settings)
    wheel = dynamics.Wheel(settings, ground, VEHICLE.wheel_inertias[0])
    x, z, vertical_speed, speed = 0.0, RADIUS, 0.0, RIM_SPEED * (1 - slip)
    while x < 3:
        force, torque, sinkage = wheel.step(
            (x, 0, z), (speed, 0, vertical_speed), RIM_SPEED / RADIUS, STEP
        )
        vertical_speed += STEP * (9.81 * (force[2] / LOAD - 1) - 20 * vertical_speed)
        x, z = x + speed * STEP, z + vertical_speed * STEP
    return {"sinkage": sinkage, "pull": force[0], "torque": torque}


def main(python: str) -> None:
    wheel = {"radius": RADIUS, "width": VEHICLE.wheels.front.width, "load": LOAD}
    pairs = [(surface, slip) for surface in SOILS for slip in SLIPS]
    cases = [{**wheel, "soil": asdict(VEHICLE.surfaces[name].soil), "slip": s} for name, s in pairs]
    command = [python, Path(__file__).with_name("chrono_wheel.py")]
    lines = subprocess.check_output(command, input=json.dumps(cases), text=True).splitlines()
    print("| Soil | Slip | Sinkage (mm) | SCM | Pull (N) | SCM | Torque (Nm) | SCM |")
    for (surface, slip), line in zip(pairs, lines, strict=True):
        both = ours(surface, slip), json.loads(line)
        scales = {"sinkage": 1000, "pull": 1, "torque": 1}
        cells = [f"{scale * each[key]:.0f}" for key, scale in scales.items() for each in both]
        print(f"| `{surface}` | {100 * slip:.0f} % | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(sys.argv[1])
