import subprocess
import sys

import pytest

import panter
from panter import InputError, Simulation
from panter_common.gazebo import GAZEBO

CONTACT = panter.load_vehicle(overrides={"tyres.model": "contact"})


def test_the_fast_engine_is_the_default_unless_the_run_needs_gazebo():
    assert Simulation().engine == "fast"
    assert Simulation(CONTACT).engine == "gazebo"
    assert Simulation(engine="gazebo").engine == "gazebo"


def test_without_gazebo_the_fast_engine_runs_and_asking_for_gazebo_says_how_to_get_it():
    script = """
import sys; sys.modules["panter_gazebo"] = None
import panter, panter.cli.commands.verify
print(panter.Simulation().engine)
panter.Simulation(engine="gazebo")
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.stdout == "fast\n"
    assert f"{GAZEBO.title} is not installed" in run.stderr and "conda install" in run.stderr


@pytest.mark.parametrize(
    "arguments, named",
    [
        ({"gui": True}, "cannot open a window"),
        ({"vehicle": CONTACT}, "`contact` tyres"),
        ({"engine": "fsat"}, "engine.*fast"),
    ],
)
def test_what_the_fast_engine_lacks_is_refused_by_name(arguments, named):
    with pytest.raises(InputError, match=named):
        Simulation(**{"engine": "fast", **arguments})
