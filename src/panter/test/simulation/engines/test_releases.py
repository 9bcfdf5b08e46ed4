"""What differs between Gazebo's releases. `PANTER_GAZEBO=harmonic ./run pytest` tests the other."""

import cmath
import os
import subprocess

import pytest

from panter import Simulation, Velocity
from panter.simulation.engines.gazebo import server_environment
from panter_common.gazebo import GAZEBO, RELEASES

IS_FORTRESS = RELEASES["fortress"] == GAZEBO
WORLD = """<sdf version="1.8"><world name="own"><model name="floor"><static>true</static>
<link name="l"><collision name="c"><geometry><plane><normal>0 0 1</normal></plane></geometry>
</collision></link></model></world></sdf>"""


def test_the_record_is_of_the_release_that_is_installed():
    version = subprocess.check_output([*GAZEBO.command, "--version"], text=True)
    assert f"version {GAZEBO.command[-1]}." in version


def test_in_a_turn_the_position_is_integrated_as_the_manual_says():
    with Simulation(engine="gazebo") as sim:
        before, after = (sim.run(Velocity(3, 0.3), seconds) for seconds in (6, 2 * sim.step))
    moved = complex(*after.position[:2]) - complex(*before.position[:2])
    lag = cmath.phase(complex(*after.velocity[:2]) / moved) / (after.yaw_rate * sim.step)
    # The velocities after the two steps lag the last one by 1 and 0 steps of the turn. Fortress
    # moves along each of them as it was before the chassis turned, which adds one step.
    assert lag == pytest.approx(1.5 if IS_FORTRESS else 0.5, abs=0.01)


@pytest.mark.skipif(IS_FORTRESS, reason="Fortress's reset replaces no components")
def test_a_reset_from_outside_is_an_error_and_not_a_crash(tmp_path, monkeypatch):
    variables = server_environment()
    monkeypatch.setattr(
        "panter.simulation.engines.gazebo_start.server_environment", lambda *_, **__: variables
    )
    (tmp_path / "own.sdf").write_text(WORLD)
    command = ["gz", "service", "-s", "/world/own/control", "--req", "reset: {all: true}"]
    command += ["--reqtype", "gz.msgs.WorldControl", "--reptype", "gz.msgs.Boolean"]
    command += ["--timeout", "60000"]
    with Simulation(world=tmp_path / "own.sdf", engine="gazebo") as sim:
        subprocess.run(command, env=os.environ | variables, check=True)
        for _ in range(2):
            with pytest.raises(RuntimeError, match="reset from outside"):
                sim.run(Velocity(1), 1)
        sim.reset()
        assert sim.run(Velocity(1), 2).speed == pytest.approx(1, abs=0.1)
