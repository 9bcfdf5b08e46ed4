"""Two network namespaces that act as two machines, joined by a veth pair with no route out."""

import contextlib
import os
import shlex
import signal
import subprocess
import time

import psutil
import pytest
from ament_index_python.packages import get_package_share_path
from rig import PATIENCE, as_terminal_job

from panter_common.gazebo import GAZEBO

OURS, THEIRS = "192.0.2.1", "192.0.2.2"
RELAY = GAZEBO.variable("RELAY")
_SETTINGS = ("PANTER_", "CYCLONEDDS_", "FASTRTPS_", GAZEBO.variable("IP"), RELAY)
_SETTINGS += ("ROS_DISCOVERY_SERVER", "ROS_STATIC_PEERS")
_ROS_DEFAULTS = {"ROS_LOCALHOST_ONLY": "0", "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}


def source_workspace():
    """Returns the shell command that a user types in a new terminal."""
    folders = get_package_share_path("bringup_pkg").parents
    setup = next(each / "setup.bash" for each in folders if (each / "setup.bash").exists())
    return f"source {shlex.quote(str(setup))}"


class Program:
    """A shell command that runs in the background, with its output in a file."""

    def __init__(self, command, environment, log):
        self._log = log
        with log.open("w") as output:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                env=environment,
                cwd=log.parent,
                preexec_fn=as_terminal_job,
            )

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    def wait_for(self, text):
        deadline = time.monotonic() + PATIENCE
        while True:
            has_ended = self.process.poll() is not None
            if text in self.output:
                return self
            assert not has_ended and time.monotonic() < deadline, self.output[-3000:]
            time.sleep(0.1)

    def stop(self):
        if self.process.poll() is not None:
            return
        children = psutil.Process(self.process.pid).children(recursive=True)
        os.killpg(self.process.pid, signal.SIGINT)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(20)
        for process in (self.process, *children):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self.process.wait()


class Machine:
    """Each command starts with the settings of a terminal that has sourced only ROS."""

    def __init__(self, folder, unshare, variables):
        folder.mkdir()
        self._folder, self._programs = folder, []
        self._environment = {k: v for k, v in os.environ.items() if not k.startswith(_SETTINGS)}
        self._environment |= _ROS_DEFAULTS | {GAZEBO.variable("PARTITION"): "lab", **variables}
        self._environment |= {"TMPDIR": str(folder), "ROS_LOG_DIR": str(folder)}
        self._environment["PYTHONUNBUFFERED"] = "1"
        # The namespace lasts until the input of this process is closed.
        self._holder = subprocess.Popen(
            [*unshare, "sh", "-c", "echo; exec cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        if not self._holder.stdout.readline():
            self._holder.communicate()
            pytest.skip("network namespaces cannot be made here")
        self.pid = self._holder.pid
        self.enter = ["nsenter", f"--target={self.pid}", "--net"]
        self.enter += ["--user", "--preserve-credentials"] * (os.getuid() != 0)

    def start(self, script, **variables):
        log = self._folder / f"{len(self._programs)}.log"
        command = [*self.enter, "bash", "-c", script]
        self._programs.append(Program(command, self._environment | variables, log))
        return self._programs[-1]

    def run(self, script, **variables):
        program = self.start(script, **variables)
        assert program.process.wait(PATIENCE) == 0, program.output
        return program.output

    def close(self):
        for program in reversed(self._programs):
            program.stop()
            print(program.process.args[-1], program.output[-3000:], sep="\n")
        self._holder.communicate()


@contextlib.contextmanager
def two_machines(folder, **variables):
    with contextlib.ExitStack() as stack:
        as_root = ["--user", "--map-root-user"] * (os.getuid() != 0)
        ours = Machine(folder / "ours", ["unshare", *as_root, "--net"], variables)
        stack.callback(ours.close)
        theirs = Machine(folder / "theirs", [*ours.enter, "unshare", "--net"], variables)
        stack.callback(theirs.close)
        cable = ours.start(f"ip link add eth0 type veth peer name eth0 netns {theirs.pid}")
        if cable.process.wait(PATIENCE) != 0:
            pytest.skip(f"a veth pair cannot be made here: {cable.output}")
        for machine, address in ((ours, OURS), (theirs, THEIRS)):
            machine.run(
                f"ip link set lo up && ip address add {address}/24 dev eth0 && ip link set eth0 up"
            )
        # Linux may report a new link as down for a second more. A Fast DDS node that starts in that
        # time never uses the link.
        for machine in (ours, theirs):
            machine.run("until ip -brief link | grep -q '^eth0.* UP '; do sleep 0.1; done")
        yield ours, theirs
