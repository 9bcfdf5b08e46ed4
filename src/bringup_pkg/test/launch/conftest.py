import os
import subprocess

import pytest
from rig import HEADLESS, Launch, Probe, SteppingProbe

from panter_common.gazebo import GAZEBO
from panter_common.networking import environment

# Set at import, because launch_testing runs its launches without fixtures.
# Each test process has two domains. The workers of pytest-xdist share a parent, and have numbers.
_WORKER = os.environ.get("PYTEST_XDIST_WORKER")
_NUMBER = os.getppid() + int(_WORKER.removeprefix("gw")) if _WORKER else os.getpid()
os.environ.update(ROS_DOMAIN_ID=str(51 + 2 * (_NUMBER % 25)))
for variable in ("DISPLAY", GAZEBO.variable("PARTITION"), "PANTER_NETWORK"):
    os.environ.pop(variable, None)
environment.configure()


@pytest.fixture
def start(tmp_path):
    """Start a launch file, by default with no windows and on flat ground."""
    launches = []

    def start(file, environment=None, **arguments):
        defaults = {"world": "flat", **HEADLESS}
        lacks = {"spawn": ("world", "gui"), "world": ("rviz", "teleop")}
        for name in lacks.get(file, list(defaults) if file in ("rviz", "view") else ()):
            del defaults[name]
        arguments = {k: v for k, v in (defaults | arguments).items() if v is not None}
        launches.append(Launch(tmp_path / f"{len(launches)}.log", file, environment, **arguments))
        return launches[-1]

    yield start
    for launch in reversed(launches):
        launch.close()
        print(launch.log)


@pytest.fixture
def watch():
    """Make a Probe or, to step the world so many steps at a time, a SteppingProbe."""
    probes = []

    def watch(namespace="", domain=None, steps=None):
        probes.append(SteppingProbe(namespace, steps) if steps else Probe(namespace, domain))
        return probes[-1]

    yield watch
    for probe in probes:
        probe.close()


@pytest.fixture
def screen(tmp_path):
    """The environment of a virtual X display, whose picture is kept in the test's folder."""
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1600x1000x24"]
    # An X server resets when its last client leaves, and drops any client that is connecting then.
    command += ["-fbdir", tmp_path, "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        # The views that the user has saved stay out of the tests.
        yield {
            "DISPLAY": f":{server.stdout.readline().strip()}",
            "XDG_CONFIG_HOME": str(tmp_path / "config"),
        }
        server.terminate()
