"""A new file replaces an old one only when it is complete, and never replaces an input."""

import resource

import numpy as np
import pytest

from panter import InputError, Simulation, Velocity
from panter_worlds.ground.terrain import Terrain
from panter_worlds.world_folder import write_world_folder

BUMPY = Terrain(np.random.default_rng(0).random((300, 300)) / 100, (-30, -30), (0.2, 0.2))


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


@pytest.fixture
def fill_the_disk():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    yield lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, limits[1]))
    resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_world_survives_a_second_writing_that_fails(tmp_path, fill_the_disk):
    write_world_folder(BUMPY, tmp_path)
    before = contents(tmp_path)
    fill_the_disk()
    with pytest.raises(InputError, match="cannot write the world"):
        write_world_folder(BUMPY, tmp_path)
    assert contents(tmp_path) == before


def test_a_recording_and_its_ground_survive_a_second_run_that_cannot_save(tmp_path, fill_the_disk):
    with Simulation(world=BUMPY, record=tmp_path / "run.csv") as sim:
        sim.run(Velocity(1), 0.1)
    before = contents(tmp_path)
    fill_the_disk()
    with pytest.raises(InputError, match="cannot record to"):
        Simulation(world=BUMPY, engine="fast", record=tmp_path / "run.csv")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("record", ["trip.csv", "./o/../trip.csv", "link.csv", "o/results.csv"])
def test_a_recording_replaces_neither_the_route_nor_the_results(panter_cli, tmp_path, record):
    with Simulation(record=tmp_path / "trip.csv") as sim:
        sim.run(Velocity(2), 3)
    (tmp_path / "link.csv").symlink_to("trip.csv")
    before = contents(tmp_path)
    done = panter_cli("follow", "trip.csv", "--out", "o", "--record", record)
    assert done.status == 2 and "also reads or writes" in done.stderr
    assert contents(tmp_path) == before


def test_an_experiments_recording_cannot_be_its_results(panter_cli):
    done = panter_cli("accelerate", "--out", "o", "--record", "o/results.csv")
    assert done.status == 2 and "also reads or writes" in done.stderr


def test_two_recordings_of_one_run_have_the_same_bytes(tmp_path):
    for name in ("a.mcap", "b.mcap"):
        with Simulation(record=tmp_path / name) as sim:
            sim.run(Velocity(1), 0.5)
    assert (tmp_path / "a.mcap").read_bytes() == (tmp_path / "b.mcap").read_bytes()
