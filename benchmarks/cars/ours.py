"""This simulator, and the lower bound on its cost: the same links and joints with no forces."""

import tempfile
import xml.etree.ElementTree as ET
from pathlib import Path

import panter
from cars import GRADE, RADIUS, SPEED, Run
from panter.simulation.engines.gazebo import engine, private_network
from panter.simulation.engines.scene import scene_sdf
from panter.verification.bench import Bench
from panter.verification.reference_vehicle import ReferenceVehicle
from panter.verification.tyres import locked_stop
from panter_common.names import DEFAULT_STEP, DEFAULT_SURFACE, MODEL
from panter_control.control.commands import Command
from panter_worlds.world import load_world


class PanterCar:
    def __init__(self, world: str, tyres: str = "magic_formula") -> None:
        self._world = world
        self._vehicle = panter.load_vehicle(overrides={"tyres.model": tyres})

    def start_circle(self) -> Run:
        return self._start(self._world, panter.Velocity(SPEED, SPEED / RADIUS))

    def stop(self) -> tuple[float, float]:
        bench = Bench("gazebo", {"tyres.model": self._vehicle.tyres.model})
        distance, expected = locked_stop(bench, DEFAULT_SURFACE)
        if self._vehicle.tyres.model == "contact":
            # The engine has one friction value, which is the peak.
            surface = self._vehicle.surfaces[DEFAULT_SURFACE]
            expected *= surface.sliding_friction / surface.peak_friction
        return distance, expected

    def start_climb(self, torque: float) -> Run:
        return self._start(f"slope:{GRADE}", panter.Torque(torque))

    def holding_torque(self) -> float:
        reference = ReferenceVehicle({"tyres.model": self._vehicle.tyres.model})
        return reference.resistance(DEFAULT_SURFACE, 0.0, GRADE) * reference.rolling_radius / 4

    def _start(self, world: str, command: Command) -> Run:
        sim = panter.Simulation(self._vehicle, world=world, engine="gazebo")
        return lambda seconds: sim.run(command, seconds).position


class Floor:
    """Our links and joints alone. They fall slowly, because Gazebo skips links that do not move."""

    def __init__(self, with_server: bool) -> None:
        self._with_server = with_server

    def start_circle(self) -> Run:
        with tempfile.TemporaryDirectory() as folder:
            setting = (panter.load_vehicle(), load_world("flat"), DEFAULT_SURFACE, Path(folder))
            root = ET.fromstring(scene_sdf(*setting, pose=(0, 0, 0, 0, 0, 0), step=DEFAULT_STEP))
        root.findall("world/gravity")[0].text = "0 0 -0.01"
        for link in root.iter("link"):
            for collision in link.findall("collision"):
                link.remove(collision)
        with private_network():
            server = engine.Lockstep(ET.tostring(root, encoding="unicode"), self._with_server)
            server.run(1)

        def run(seconds: float) -> tuple[float, float, float]:
            server.run(round(seconds / DEFAULT_STEP))
            return server.position(MODEL)

        return run

    def stop(self) -> None:
        return None

    def start_climb(self, torque: float) -> Run:
        raise ValueError("the floor has no ground to climb")

    def holding_torque(self) -> None:
        return None
