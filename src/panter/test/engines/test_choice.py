import subprocess
import sys

import pytest

import panter
from panter import InputError, Simulation, Velocity
from panter.errors import ObstacleError
from panter_worlds.obstacle import Obstacle
from panter_worlds.terrain import Plane
from panter_worlds.world import World

CONTACT = panter.load_vehicle(overrides={"tyres.model": "contact"})


def test_gazebo_is_the_default_where_it_is_installed():
    assert Simulation().engine == "gazebo"
    assert Simulation(engine="fast").engine == "fast"


def test_without_gazebo_the_default_is_fast_and_asking_for_gazebo_says_how_to_get_it():
    script = """
import sys; sys.modules["panter_gazebo"] = None
import panter, panter.cli.commands.verify
print(panter.Simulation().engine)
panter.Simulation(engine="gazebo")
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stdout == "fast\n"
    assert "Gazebo Fortress is not installed" in run.stderr and "conda install" in run.stderr


@pytest.mark.parametrize(
    "arguments, named",
    [
        ({"gui": True}, "cannot open a window"),
        ({"vehicle": CONTACT}, "`contact` tyres"),
        ({"world": World("yard", None, sdf_file="yard.sdf")}, "other moving things .yard.sdf"),
        ({"engine": "fsat"}, "engine.*fast"),
    ],
)
def test_what_the_fast_engine_lacks_is_refused_by_name(arguments, named):
    with pytest.raises(InputError, match=named):
        Simulation(**{"engine": "fast", **arguments})


def test_the_fast_engine_stops_at_an_obstacle_and_passes_one_that_it_clears():
    def world(y):
        return World("yard", Plane(), obstacles=(Obstacle("brick", (10, y, 1), (2, 2, 2)),))

    sim = Simulation(world=world(1.7), engine="fast")
    with pytest.raises(ObstacleError, match=r"obstacle in yard.*gazebo"):
        sim.run(Velocity(2), 10)
    # The front tyres reach 2.205 + 0.343 m ahead, and the rear ones 0.824 m to each side.
    assert sim.state.position[0] == pytest.approx(9 - 2.548, abs=0.03)
    assert Simulation(world=world(1.9), engine="fast").run(Velocity(2), 10).position[0] > 15
