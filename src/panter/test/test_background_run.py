"""The tests pass when a script starts them with &, which makes the shell ignore SIGINT."""

import sys
from pathlib import Path

TEST = "simulation/test_simulation_api.py::test_python_keeps_its_signals_and_its_environment"


def test_a_test_of_ctrl_c_passes_in_the_background(programs):
    command = (
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "no:cacheprovider",
        Path(__file__).parent / TEST,
    )

    process = programs.start("sh", "-c", '"$@" & wait $!', "sh", *command)

    output, _ = process.communicate()
    assert process.returncode == 0, output
