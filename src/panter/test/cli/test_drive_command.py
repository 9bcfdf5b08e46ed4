import os
import pty
import re
import select
import termios

import pytest


@pytest.mark.parametrize(
    ("mode", "keys", "leave"), [("velocity", "W++", " "), ("torque", "w" + "+" * 15, "\x03")]
)
def test_keys_drive_and_stop_it_and_leaving_restores_the_terminal(programs, mode, keys, leave):
    ours, theirs = pty.openpty()
    before = termios.tcgetattr(theirs)
    arguments = ("drive", "--mode", mode, "--world", "flat")
    process = programs.panter(*arguments, stdin=theirs, stdout=theirs)
    screen = ""

    def shows(pattern):
        nonlocal screen
        has_ended = process.poll() is not None
        while select.select([ours], [], [], 0)[0]:
            screen += os.read(ours, 65536).decode(errors="ignore")
        found = re.search(pattern, screen)
        assert found or not has_ended, process.stderr.read()
        return found

    programs.wait_until(lambda: shows("waiting for a key"))
    os.write(ours, keys.encode())
    programs.wait_until(lambda: shows(r" (5\.[4-9]|[6-9]\.\d|\d\d\.\d) km/h"))
    os.write(ours, b"x")
    screen = ""
    programs.wait_until(lambda: shows(r"[ -]0\.[01] km/h"))
    os.write(ours, leave.encode())
    programs.wait_until(lambda: shows(r"Drove [\d.]+ m"))
    assert process.wait(timeout=60) == 0
    assert float(shows(r"Drove ([\d.]+) m")[1]) > 0.3
    assert termios.tcgetattr(theirs) == before
    os.close(ours)
    os.close(theirs)
