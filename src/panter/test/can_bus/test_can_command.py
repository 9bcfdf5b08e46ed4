"""`panter can`, and the keyboard as the remote."""

import json
import os
import pty
import re
import select
import signal
import subprocess
import termios

import pytest

from panter.can import Remote
from panter_control.can.keys import KeyboardRemote


@pytest.mark.parametrize(
    ("keys", "remote"),
    [
        ("", Remote()),
        ("W++-", Remote(throttle=0.15)),
        ("a1", Remote(0.1, -0.5)),
        ("c0", Remote(-0.1, 0.3, forward=False)),
        ("sx", Remote(forward=False)),
        ("e", Remote(turn=0.1, spin=True)),
        ("qx", Remote(spin=True)),
        ("qd", Remote(0.1, 0.4)),
        ("w" + "+" * 30 + "lll", Remote(1.0, speed_limit=0.5)),
        ("llllll?", Remote()),
        ("wo", None),
        ("woo", Remote(0.1)),
    ],
)
def test_the_keys_move_the_remotes_controls(keys, remote):
    keyboard = KeyboardRemote()
    keyboard.press(keys)
    assert keyboard.remote == remote


def test_a_button_is_held_for_a_moment_and_an_exit_presses_stop_first():
    keyboard = KeyboardRemote()
    keyboard.press("gw")
    keyboard.advance(0.4)
    assert keyboard.remote == Remote(0.1, start=True)
    keyboard.advance(0.2)
    assert keyboard.remote == Remote(0.1)
    keyboard.press(" w")
    assert keyboard.remote == Remote(stop=True) and not keyboard.finished
    keyboard.advance(0.6)
    assert keyboard.finished


def test_the_keyboard_drives_it_through_a_computer_on_the_bus(programs, serial_computer):
    computer, (ours, theirs) = serial_computer, pty.openpty()
    before, screen, frames = termios.tcgetattr(theirs), "", []
    bus = ("--interface", "slcan", "--channel", computer.port)
    process = programs.panter("can", *bus, "--world", "flat", "--json", stdin=theirs)

    def poll():
        nonlocal screen
        while select.select([ours], [], [], 0)[0]:
            screen += os.read(ours, 65536).decode(errors="ignore")
        frames.extend(computer.received())
        return process.poll() is not None

    def wait_for(condition):
        programs.wait_until(lambda: poll() or condition())
        assert condition(), process.stderr.read()

    wait_for(lambda: "parked until a start" in screen)
    os.write(ours, b"g")
    wait_for(lambda: "286#2200000000C00000" in frames)
    computer.start()
    os.write(ours, b"w")
    wait_for(lambda: "186#008C007F00000000" in frames)
    computer.drive(25, 25)
    wait_for(lambda: re.search(r"1 left +operational +forward +25 +301#1905", screen))
    wait_for(lambda: " 5.4 km/h" in screen)
    os.write(ours, b" ")
    programs.wait_until(poll)
    poll()

    assert process.returncode == 0 and termios.tcgetattr(theirs) == before
    assert frames[-2:] == ["186#007F007F00000000", "286#2400000000C00000"]
    result = json.loads(process.stdout.read())
    assert result["summary"]["received"] == 12 and result["summary"]["distance"] > 0.5
    assert "still held a demand at the end: 1, 2" in result["answer"]
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("ending", ["Ctrl-C", "a real drive"])
def test_with_no_remote_it_needs_no_terminal_and_ends_with_its_result(
    programs, serial_computer, ending
):
    bus, frames = ("--interface", "slcan", "--channel", serial_computer.port), []
    process = programs.panter("can", *bus, "--no-remote", "--json", stdin=subprocess.DEVNULL)

    def has_received(frame):
        frames.extend(serial_computer.received())
        return frame in frames

    programs.wait_until(lambda: has_received("604#4000100000000000"))
    serial_computer.start()
    programs.wait_until(lambda: has_received("582#6000280000000000"))
    if has_failed := ending != "Ctrl-C":
        serial_computer.send("701#00")
    else:
        process.send_signal(signal.SIGINT)
    result = json.loads(process.communicate(timeout=120)[0])
    assert process.returncode == has_failed == ("has drive 1 on it" in result["answer"])
    assert [row["state"] for row in result["rows"]] == ["operational"] * 2
    assert not has_received("186#007F007F00000000")


def test_a_run_that_heard_nothing_says_so(panter_cli):
    done = panter_cli("can", "--interface", "virtual", "--no-remote", "--seconds", "0.2", "--json")
    assert done.json["summary"]["time"] == 0.2 and "No frame arrived" in done.json["answer"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("can --interface soketcan", 'Did you mean "socketcan"?'),
        ("can --interface slcan --channel lost", '"lost" does not exist'),
        ("can --interface virtual", "give --no-remote"),
        ("can --interface virtual --seconds nan", "--seconds is nan"),
        ("can --interface virtual --set can.demand=power", "speed, torque"),
        ("can --interface virtual --set steering.mode=skid", "would do nothing"),
        ("can --interface virtual --set can.demand=torque --set can.neutral=hold", "can.neutral"),
        ("brake --set can.demand=torque", "Use `panter can`"),
    ],
)
def test_bad_input_names_its_cause(panter_cli, line, message):
    done = panter_cli(*line.split())
    assert done.status == 2 and message in done.stderr
