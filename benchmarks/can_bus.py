"""Whether `panter can` keeps real time on a busy bus, and how soon it acts on a frame.

Another process sends 2000 frames a second through slcan, on a pseudo-terminal. The delay is from
the writing of a new demand until the physics takes the command that holds it. The exit status is 1
if the real-time factor is under 0.99, or if any delay is over two control periods.
"""

import multiprocessing
import os
import pty
import sys
import time
import tty
from multiprocessing.queues import SimpleQueue

import numpy as np

from panter import Simulation, State, Torque
from panter.can import Drives
from panter.can.real_time import run_in_real_time
from panter_common.names import CONTROL_PERIOD
from panter_control.can.interfaces import BusSettings, open_bus
from panter_control.control.commands import MotorSpeeds

SECONDS, FRAMES_PER_SECOND = 20, 2000
# Drive 1 gets a new demand once in so many frames. That time is no multiple of the control period.
FRAMES_PER_CHANGE = 107
START = ("t60182B00500200000000", "t60282B00500200000000", "t60182F00280000000000")
START += ("t60282F00280000000000", "t201107", "t202107")
# The rest of the traffic is another demand, the remote, a direction and a frame that is not known.
TRAFFIC = ("t30221405", "t1868007F00A000000000", "t202107", "t28682000000000C00000", "t1232ABCD")


class TimedDrives(Drives):
    """Notes the wall time at which each new demand of drive 1 is first given to the physics."""

    times: list[float]

    def __call__(self, state: State) -> Torque | MotorSpeeds:
        before, command = self.drives[0].demand, super().__call__(state)
        # The demands count from 20 to 27 and round again, so a skipped one is noted too.
        changes = (self.drives[0].demand - before) % 8 if before else self.drives[0].demand > 0
        self.times += [time.monotonic()] * changes
        return command


def send_frames(port: int, results: "SimpleQueue[list[float]]") -> None:
    """Sends the traffic, and then gives the time at which each new demand was written."""
    os.write(port, "".join(f"{line}\r" for line in START).encode())
    times, started = [], time.monotonic() + 0.2
    for number in range(SECONDS * FRAMES_PER_SECOND):
        time.sleep(max(0.0, started + number / FRAMES_PER_SECOND - time.monotonic()))
        line = TRAFFIC[number % len(TRAFFIC)]
        if number % FRAMES_PER_CHANGE == 0:
            line = f"t3012{20 + len(times) % 8:02X}05"
            times.append(time.monotonic())
        os.write(port, f"{line}\r".encode())
    results.put(times)


def measure(engine: str) -> bool:
    """Prints one engine's row, and returns whether it meets both targets."""
    ours, theirs = pty.openpty()
    tty.setraw(theirs)
    bus = BusSettings("slcan", os.ttyname(theirs))
    with open_bus(bus) as opened, Simulation(world="rough", engine=engine) as sim:
        drives, results = TimedDrives(opened), multiprocessing.SimpleQueue()
        drives.times = []
        sender = multiprocessing.Process(target=send_frames, args=(ours, results))
        sender.start()
        cpu_before = time.process_time()
        session = run_in_real_time(sim, drives, seconds=SECONDS + 0.5)
        cores = (time.process_time() - cpu_before) / session.wall_time
        delays = np.subtract(drives.times, results.get()) / CONTROL_PERIOD
        sender.join()
        factor = sim.state.time / session.wall_time
    lost = SECONDS * FRAMES_PER_SECOND + len(START) - drives.counts.received
    print(
        f"| {engine} | {factor:.3f} | {cores:.2f} | {lost} | {np.median(delays):.2f} "
        f"| {delays.max():.2f} | {sim.state.distance:.0f} m |"
    )
    return bool(factor >= 0.99 and delays.max() <= 2 and lost == 0)


if __name__ == "__main__":
    print(
        "| Engine | Real-time factor | Cores | Lost frames | Median delay, in periods "
        "| Longest | Driven |\n|---|---|---|---|---|---|---|"
    )
    outcomes = [measure(engine) for engine in ("fast", "gazebo")]
    sys.exit(not all(outcomes))
