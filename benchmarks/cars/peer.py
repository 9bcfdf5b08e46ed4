"""A sprung car of the same masses in MuJoCo, on a plane, at our step."""

import math
from collections.abc import Sequence
from pathlib import Path

import mujoco
from jinja2 import Template

from cars import BRAKING_SPEED, Run, rigid
from cars.rigid import VEHICLE
from panter_common.names import DEFAULT_STEP, GRAVITY

_MJCF = Template(Path(__file__).with_name("peer.xml.j2").read_text())


class MujocoCar:
    def start_circle(self) -> Run:
        return self._start(rigid.CIRCLE_SPINS, rigid.CIRCLE_ANGLES)

    def stop(self) -> tuple[float, float]:
        run = self._start([BRAKING_SPEED / rigid.WHEEL_RADIUS] * 4)
        before, start = run(5), run(0.1)
        self._model.actuator_forcelimited[:] = 0
        self._model.actuator_ctrllimited[:] = 0
        for i in range(4):
            self._data.actuator(f"axle{i}").ctrl = 0
            self._data.joint(f"axle{i}").qvel = 0
        return math.dist(start, run(3)), rigid.sliding_distance(math.dist(before, start) / 0.1)

    def start_climb(self, torque: float) -> Run:
        return self._start([1e4] * 4, torque=torque, gravity=rigid.SLOPE_GRAVITY)

    def holding_torque(self) -> float:
        return rigid.HOLDING_TORQUE

    def _start(
        self,
        spins: Sequence[float],
        angles: Sequence[float] = (0, 0),
        torque: float = VEHICLE.max_wheel_torque / 2,
        gravity: Sequence[float] = (0, 0, -GRAVITY),
    ) -> Run:
        mjcf = _MJCF.render(
            vehicle=VEHICLE,
            friction=rigid.FRICTION,
            step=DEFAULT_STEP,
            torque=torque,
            gravity=gravity,
        )
        self._model = model = mujoco.MjModel.from_xml_string(mjcf)
        self._data = data = mujoco.MjData(model)
        data.ctrl[:] = [*spins, *angles]

        def run(seconds: float) -> tuple[float, float, float]:
            mujoco.mj_step(model, data, round(seconds / DEFAULT_STEP))
            x, y, z = data.qpos[:3]
            return x, y, z

        return run
