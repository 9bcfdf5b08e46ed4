"""Builds the fast engine's C++ tests under the sanitizers, and runs them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import panter
from panter.simulation.engines.fast import fast_engine_settings
from panter.simulation.engines.setup import Setup
from panter_common.settings_text import settings_as_text
from panter_worlds.ground_settings import ground_settings
from panter_worlds.world import load_world

PACKAGE = Path(__file__).parents[4] / "panter_dynamics"
COMPILER = shutil.which("x86_64-conda-linux-gnu-c++") or os.environ.get("CXX", "c++")


@pytest.mark.parametrize("sanitizers", ["address,undefined,float-cast-overflow", "thread"])
def test_the_engine_passes_its_own_tests_and_the_sanitizers_find_nothing(tmp_path, sanitizers):
    vehicle = panter.load_vehicle(overrides={"steering.mode": "hybrid", "payload.mass": 100})
    world, program = load_world("rough"), tmp_path / "engine_test"
    settings = fast_engine_settings(Setup(vehicle, world, "gravel", 0.005))
    settings["ground"] = ground_settings(world, "gravel", tmp_path)
    lines = [f"{key}={text}\n" for key, text in settings_as_text(settings, "settings").items()]
    (tmp_path / "settings").write_text("".join(lines))
    # As one translation unit, Eigen's headers are compiled only once.
    sources = [*sorted(PACKAGE.glob("src/*.cc")), PACKAGE / "test/engine_test.cc"]
    (tmp_path / "all.cc").write_text("".join(f'#include "{path}"\n' for path in sources))
    build = [COMPILER, "-std=c++17", "-O1", "-pthread", f"-fsanitize={sanitizers}"]
    build += [
        f"-I{PACKAGE}/include",
        "-fno-sanitize-recover=all",
        "-D_GLIBCXX_ASSERTIONS",
        "-DEIGEN_DONT_VECTORIZE",
        f"-Wl,-rpath,{sys.base_prefix}/lib",
    ]
    build += [f"-I{prefix}/include/eigen3" for prefix in (sys.base_prefix, "/usr")]
    subprocess.run([*build, tmp_path / "all.cc", "-o", program], check=True)

    run = subprocess.run([program, tmp_path / "settings"], capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, ""), run.stdout
    assert run.stdout.count("ok: ") == 7
