"""The tutorial's commands run as they are printed. That of ROS needs ROS 2, and is left out."""

import json
import os
import pty
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
BLOCKS = re.findall(r"^```bash\n(.*?)^```", (ROOT / "doc/tutorial.md").read_text(), re.S | re.M)
SCREEN = ["xvfb-run", "-a"]


@pytest.fixture
def checkout(tmp_path):
    (tmp_path / "run").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m "$@"\n')
    (tmp_path / "run").chmod(0o755)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    return tmp_path


def test_it_leads_to_a_mission_that_arrives_a_battery_and_a_film(checkout):
    for block in BLOCKS[1:-1]:
        screen = SCREEN * ("--video" in block and bool(shutil.which("xvfb-run")))
        command = [*screen, "bash", "-ec", block]
        done = subprocess.run(command, cwd=checkout, capture_output=True, text=True)
        assert done.returncode == 0 or "apt install xvfb" in done.stderr, done.stdout + done.stderr

    def result(name):
        return json.loads((checkout / "results" / name / "results.json").read_text())

    assert "a load of 160 kg" in result("climb")["answer"].split(". ")[0]
    assert "A finer map would help most" in result("coarse")["answer"]
    assert result("plan")["summary"]["success"] > 0.9
    assert [leg["payload"] for leg in result("plan")["summary"]["legs"]] == [160, 250]
    assert 0.5 < result("reach")["summary"]["share"] < 0.9
    assert 0 < result("battery")["summary"]["passing"] < 4
    assert (checkout / "results/trip.mp4").exists() or not shutil.which("xvfb-run")


def test_its_first_command_drives_by_the_keys_that_it_names(checkout):
    has_screen = bool(shutil.which("xvfb-run"))
    block = BLOCKS[0] if has_screen else BLOCKS[0].replace(" --gui", "")
    ours, theirs = pty.openpty()
    command = [*SCREEN * has_screen, "bash", "-ec", block]
    with subprocess.Popen(command, cwd=checkout, stdin=theirs, stdout=theirs) as driving:
        os.close(theirs)

        def read_until(pattern):
            seen = ""
            while not re.search(pattern, seen):
                seen = seen[-200:] + os.read(ours, 4096).decode(errors="replace")

        read_until("km/h")
        os.write(ours, b"w")
        read_until(r"x +1\.\d m")
        os.write(ours, b" ")
        read_until("Drove")
    os.close(ours)
    assert driving.returncode == 0
