"""Panter as a Gazebo tutorial would build it: rigid, on cylinders, with the stock systems."""

import math
import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import trimesh
from jinja2 import Template

from cars import BRAKING_SPEED, Run, rigid
from cars.rigid import VEHICLE
from panter.simulation.engines.gazebo import engine, private_network, server_environment
from panter_common.gazebo import GAZEBO
from panter_common.names import GRAVITY

_SDF = Template(Path(__file__).with_name("stock.sdf.j2").read_text())
_SDF.globals["gazebo"] = GAZEBO


class StockGazeboCar:
    def __init__(self, step: float) -> None:
        self._step = step
        self._variables = server_environment()

    def start_circle(self) -> Run:
        return self._start(rigid.CIRCLE_SPINS, rigid.CIRCLE_ANGLES)

    def stop(self) -> tuple[float, float]:
        run = self._start([BRAKING_SPEED / rigid.WHEEL_RADIUS] * 4)
        before, start = run(3), run(0.1)
        kind = f"{GAZEBO.message_package}.Double"
        command = [GAZEBO.program, "topic", "-t", "/wheels", "-m", kind, "-p", "data: 0"]
        subprocess.run(command, env=os.environ | self._variables, check=True)
        time.sleep(0.2)
        return math.dist(start, run(2)), rigid.sliding_distance(math.dist(before, start) / 0.1)

    def start_climb(self, torque: float) -> Run:
        # A speed controller that cannot reach its target always gives its torque limit.
        return self._start([1e4] * 4, torque=torque, gravity=rigid.SLOPE_GRAVITY)

    def holding_torque(self) -> float:
        return rigid.HOLDING_TORQUE

    def _start(
        self,
        spins: Sequence[float],
        angles: Sequence[float] = (0, 0),
        torque: float | None = None,
        gravity: Sequence[float] = (0, 0, -GRAVITY),
    ) -> Run:
        self._variables = server_environment()
        with tempfile.TemporaryDirectory() as folder, private_network(self._variables):
            ground = Path(folder, "ground.stl")
            _level_ground().export(ground)
            links = sum(
                c.wheel.mass + c.knuckle.mass * (c.axle == "front") for c in VEHICLE.corners
            )
            sdf = _SDF.render(
                vehicle=VEHICLE,
                chassis_mass=VEHICLE.mass - links,
                friction=rigid.FRICTION,
                ground=ground,
                step=self._step,
                spins=spins,
                angles=angles,
                torque=torque,
                gravity=gravity,
            )
            server = engine.Lockstep(sdf, True)
            server.run(1)

        def run(seconds: float) -> tuple[float, float, float]:
            server.run(round(seconds / self._step))
            return server.position("panter")

        return run


def _level_ground() -> trimesh.Trimesh:
    """Returns a mesh that is 175 m square with 12.5 m cells, like the thesis's worlds."""
    nodes = np.linspace(-87.5, 87.5, 15)
    corners = [j * 15 + i for j in range(14) for i in range(14)]
    faces = [face for c in corners for face in ((c, c + 1, c + 16), (c, c + 16, c + 15))]
    return trimesh.Trimesh([(x, y, 0) for y in nodes for x in nodes], faces)
