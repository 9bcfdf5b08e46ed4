"""An earlier recording is replaced only by that of a run that has finished."""

import signal
import sys

import numpy as np
import pytest
from mcap.writer import Writer

from panter import InputError, PanterWarning, Simulation, SimulationError, Torque, Velocity
from panter.logs import read_logs
from panter_worlds.ground.terrain import Terrain

NAMES = ["run.csv", "run.mcap"]


def patch(height):
    return Terrain(np.full((2, 2), height), (-4, -4), (8, 8))


def record(path, seconds=0.1, world="flat"):
    with Simulation(world=world, engine="fast", record=path) as sim:
        sim.run(Velocity(1), seconds)
    return contents(path.parent)


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


@pytest.mark.parametrize("name", NAMES)
def test_after_a_failure_both_runs_replay_on_their_own_ground(panter_cli, tmp_path, name):
    before = record(tmp_path / name, world=patch(0.0))

    with (
        pytest.warns(PanterWarning, match=r"did not finish.*is in .*\.partial"),
        pytest.raises(SimulationError),
        Simulation(world=patch(1.0), engine="fast", record=name) as sim,
    ):
        sim.run(Torque(300), 10)

    assert before.items() <= contents(tmp_path).items()
    (partial,) = tmp_path.glob("*.partial")
    second = partial.rename(f"second_{name}")
    assert read_logs([second])[0].duration == pytest.approx(sim.state.time - 0.01)
    for each in (name, second):
        (row,) = panter_cli("compare", each, "--signals", "speed", "--json").json["rows"]
        assert row["l2"] < 1e-3


def test_ctrl_c_in_a_command_leaves_the_earlier_recording(programs, tmp_path):
    before = record(tmp_path / "run.csv")
    (tmp_path / "trace.txt").write_text("time,speed\n0,0\n10,2\n900,2\n")

    process = programs.panter("cycle", "trace.txt", "--record", "run.csv")
    programs.wait_until(lambda: any(file.stat().st_size for file in tmp_path.glob("*.partial")))
    process.send_signal(signal.SIGINT)

    assert "run.csv is left as it was" in process.communicate()[1]
    assert before.items() <= contents(tmp_path).items()
    assert len(list(tmp_path.glob("run.csv.*.partial"))) == 1


@pytest.mark.parametrize(("ending", "is_replaced"), [("1 / 0", False), ("pass", True)])
def test_a_script_that_never_closes_its_simulation(programs, tmp_path, ending, is_replaced):
    before = record(tmp_path / "run.csv")
    script = "import panter; sim = panter.Simulation(engine='fast', record='run.csv')"

    programs.start(sys.executable, "-c", f"{script}; sim.run(panter.Torque(9), 1); {ending}").wait()

    assert (contents(tmp_path)["run.csv"] != before["run.csv"]) == is_replaced


@pytest.mark.parametrize("name", NAMES)
def test_a_reset_does_not_put_an_empty_recording_in_its_place(tmp_path, name):
    before = record(tmp_path / name)

    with Simulation(engine="fast", record=tmp_path / name) as sim:
        sim.reset()
        assert (tmp_path / name).read_bytes() == before[name]
        sim.run(Velocity(1), 0.5)

    assert [file.name for file in tmp_path.iterdir()] == [name]
    assert read_logs([tmp_path / name])[0].duration == pytest.approx(0.49)


def test_a_file_that_took_the_name_during_the_run_is_kept(tmp_path):
    sim = Simulation(engine="fast", record=tmp_path / "run.csv")
    (tmp_path / "run.csv").write_text("x,y\n1,2\n")

    with pytest.warns(PanterWarning, match="Another file took its name"):
        sim.close()

    assert (tmp_path / "run.csv").read_text() == "x,y\n1,2\n"


@pytest.mark.parametrize("topic", ["/recording", "/camera/recording", "/recording_status"])
def test_a_bag_of_the_real_vehicle_is_not_taken_for_a_recording(tmp_path, topic):
    with (tmp_path / "real.mcap").open("wb") as file:
        writer = Writer(file)
        writer.start()
        writer.register_channel(topic, "cdr", 0)
        writer.finish()

    with pytest.raises(InputError, match="not an earlier recording"):
        Simulation(engine="fast", record=tmp_path / "real.mcap")
