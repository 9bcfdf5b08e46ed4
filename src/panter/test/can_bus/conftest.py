import contextlib
import uuid

import can
import pytest
from vehicle_computer import Computer, SerialComputer

from panter import Simulation, load_vehicle
from panter.can import Drives


@pytest.fixture
def connect():
    """Returns a function that makes the computer and the drives, on a virtual bus of their own."""
    with contextlib.ExitStack() as stack:

        def connect(overrides=None):
            channel, vehicle = uuid.uuid4().hex, load_vehicle(overrides=overrides)
            ours, theirs = (stack.enter_context(can.Bus(channel, "virtual")) for _ in range(2))
            nodes = (1, 2, 3, 4) if vehicle.can.drives == "per_wheel" else (1, 2)
            return Computer(theirs, nodes), Drives(ours, vehicle)

        yield connect


@pytest.fixture
def started(connect):
    """Returns a function that makes a simulation too, and starts its drives by frames."""
    with contextlib.ExitStack() as stack:

        def started(overrides=None, engine="fast", **options):
            computer, drives = connect(overrides)
            sim = Simulation(load_vehicle(overrides=overrides), engine=engine, **options)
            computer.start()
            return stack.enter_context(sim), computer, drives

        yield started


@pytest.fixture
def serial_computer():
    with contextlib.closing(SerialComputer()) as computer:
        yield computer
