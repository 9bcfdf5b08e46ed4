"""`panter replay` shows what was recorded."""

import math
import shutil
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from panter import Simulation, Velocity, load_vehicle
from panter.logs import read_logs
from panter.replay.film import overlay_text
from panter.replay.film_file import FILM_COMMENT, check_film_path, partial_film
from panter.replay.motion import RecordedMotion, link_poses
from panter_description.export.urdf import robot_urdf

SAMPLES = Path(__file__).parents[1] / "samples" / "recordings"
needs_screen = pytest.mark.skipif(not shutil.which("xvfb-run"), reason="sudo apt install xvfb")


def film(recording, folder, *options):
    command = ["xvfb-run", "-a", sys.executable, "-m", "panter", "replay", recording, *options]
    subprocess.run([*command, "--video", folder / "a.mp4"], check=True)
    with av.open(folder / "a.mp4") as video:
        return [frame.to_ndarray(format="rgb24").astype(int) for frame in video.decode(video=0)]


def rollover(path):
    tall = load_vehicle(overrides={"payload.mass": 400, "payload.position": [1.1, 0, 2.0]})
    with Simulation(tall, surface="dry_asphalt", engine="fast", record=path) as sim:
        sim.run(Velocity(8), 5)
        end = sim.run(Velocity(10, 1.9), 4, until=lambda state: abs(state.roll) > 2.9)
        sim.run(Velocity(0), 0.1)
    assert abs(end.roll) > 2.9
    return end


@pytest.mark.parametrize("name", ["roll.csv", "roll.mcap"])
def test_the_motion_and_the_readings_are_those_of_the_run(tmp_path, name):
    end = rollover(tmp_path / name)
    motion = RecordedMotion(*read_logs([tmp_path / name]))
    assert motion.pose(end.time) == approx((*end.position, end.roll, end.pitch, end.yaw), abs=1e-4)
    assert " 28.8 km/h" in overlay_text(motion, 4.9, 0.0)
    # It has rolled 2 s at 8 m/s, on tyres of 0.335 m that slip a little.
    turned = motion.joints(5)["ET_IZQ_joint"] - motion.joints(3)["ET_IZQ_joint"]
    assert turned == approx(16 / 0.335, rel=0.05)


def test_a_cycle_down_a_hill_is_shown_on_the_level_ground_and_not_under_it(panter_cli):
    Path("trace.txt").write_text("time,speed,grade (%)\n0,5,0\n5,5,-20\n20,5,-20\n")
    panter_cli("cycle", "trace.txt", "--record", "run.csv")
    (log,) = read_logs([Path("run.csv")])

    _, _, z, _, pitch, _ = RecordedMotion(log).pose(19)

    assert log.signals["z"].values[-1] < -15
    assert (z, pitch) == approx((0, 0), abs=0.05)


def test_a_wheel_is_drawn_where_its_joints_put_it(tmp_path):
    urdf = robot_urdf(load_vehicle(), tmp_path, visuals=False)
    joints = {"front_left_strut_joint": 0.05, "MGD_IZQ_joint": 0.3, "ED_IZQ_joint": math.pi / 2}
    rest, moved = (link_poses(urdf, each)["ED_IZQ"] for each in ({}, joints))
    assert rest[0] == approx(2.2, abs=0.01) and moved[2] - rest[2] == approx(0.05)
    turn = Rotation.from_euler("xyz", moved[3:]) * Rotation.from_euler("xyz", rest[3:]).inv()
    assert turn.apply((0, 1, 0)) == approx((-math.sin(0.3), math.cos(0.3), 0), abs=1e-6)
    assert turn.apply((1, 0, 0)) == approx((0, 0, -1), abs=1e-6)


@needs_screen
def test_in_a_film_of_a_rollover_the_vehicle_stays_in_view_and_its_roof_goes_down(tmp_path):
    end = rollover(tmp_path / "roll.csv")
    span = "--from", f"{end.time - 2}", "--to", f"{end.time}", "--rate", "5"
    frames = film(tmp_path / "roll.csv", tmp_path, *span)
    assert len(frames) == 11
    check_film_path(tmp_path / "a.mp4")  # It is known as our own, so it may be made again.

    def orange_row(frame):
        rows, _ = np.nonzero(frame[..., 0] - frame[..., 2] > 120)
        assert len(rows) > 2000
        return rows.mean()

    # The camera looks at the middle, and the orange body is below that when it is upright.
    rows = [orange_row(frame) for frame in frames]
    assert rows[0] > 270 > rows[-1]


@needs_screen
@pytest.mark.parametrize("name", ["version_1.csv", "version_1.mcap"])
def test_a_recording_of_the_first_release_replays(tmp_path, name):
    first, *_ = film(SAMPLES / name, tmp_path)
    assert (first[..., 0] - first[..., 2] > 120).sum() > 2000


def write_video(path, comment=None):
    with av.open(str(path), "w", format="mp4") as video:
        if comment:
            video.metadata["comment"] = comment
        stream = video.add_stream("h264", rate=25)
        stream.width = stream.height = 16
        frame = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8), "rgb24")
        video.mux([*stream.encode(frame), *stream.encode()])


@pytest.mark.parametrize("write", [write_video, lambda path: path.write_text("notes")])
def test_a_file_of_the_users_is_not_replaced_by_a_film(panter_cli, tmp_path, write):
    write(tmp_path / "holiday.mp4")
    before = (tmp_path / "holiday.mp4").read_bytes()

    finished = panter_cli("replay", SAMPLES / "version_1.csv", "--video", "holiday.mp4")

    assert finished.status == 2 and "not marked as a film of" in finished.stderr
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]


def test_our_own_film_is_replaced_only_by_a_finished_one(tmp_path):
    path = tmp_path / "a.mp4"
    write_video(path, FILM_COMMENT)
    before = path.read_bytes()

    with pytest.raises(KeyboardInterrupt), partial_film(path) as partial_path:
        partial_path.write_text("half")
        raise KeyboardInterrupt
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]

    with partial_film(path) as partial_path:
        partial_path.write_text("whole")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["whole"]


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ((SAMPLES / "version_1.csv", "--video", "a.mp4"), "apt install xvfb"),
        ((SAMPLES / "version_1.csv", "--video", "a.avi"), "ends in .mp4"),
        ((SAMPLES / "version_1.csv", "--video", "nowhere/a.mp4"), "Choose another folder"),
        (("speeds.csv",), "does not say where the vehicle was"),
    ],
)
def test_what_cannot_be_shown_is_refused(panter_cli, monkeypatch, arguments, cause):
    monkeypatch.delenv("DISPLAY", raising=False)
    Path("speeds.csv").write_text("time,speed\n0,0\n1,1\n")
    finished = panter_cli("replay", *arguments)
    assert finished.status == 2 and cause in finished.stderr
