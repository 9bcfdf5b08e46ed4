"""Chooses the engines that the tests run on."""

import functools
import os

import panter

# Long tests use this engine. Their result is the same on both, as test_agreement.py shows.
ENGINE = os.environ.get("PANTER_TEST_ENGINE", "fast")
# The fast engine is the default, so a test of the Gazebo adapter must ask for Gazebo.
GazeboSimulation = functools.partial(panter.Simulation, engine="gazebo")

# Options that make an experiment short.
BRIEF = {
    "climb": ("--grades", 25),
    "drawbar": ("--slips", 0.2),
    "range": ("--speeds", 8),
    "ride": ("--speeds", 4),
    "run-up": ("--grades", 65),
}
