"""The frames themselves. The abort codes and the NMT states are those of CiA 301."""

import random

import can
import canopen
import cantools
import pytest

import panter
from panter import InputError
from panter.can import DBC_FILE, Remote
from panter_control.can.canopen_node import EDS_FILE


def states(drives):
    return [drive.state for drive in drives.drives]


def exchange(computer, drives, *frames, seconds=0.01):
    computer.send(*frames)
    drives.advance(seconds)
    return computer.received()


def test_it_sends_nothing_unasked_and_confirms_each_write_of_the_start(connect):
    computer, drives = connect()
    assert exchange(computer, drives, seconds=60) == []
    computer.start()
    logins = ["581#6000500200000000", "582#6000500200000000"]
    assert exchange(computer, drives) == [*logins, "581#6000280000000000", "582#6000280000000000"]
    assert states(drives) == ["operational"] * 2
    assert exchange(computer, drives, seconds=60) == []


@pytest.mark.parametrize(
    ("request_data", "reply"),
    [
        ("2F34120001000000", "8034120000000206"),  # The object does not exist.
        ("2134120004000000", "8034120000000206"),
        ("2B00500734120000", "8000500711000906"),  # The subindex does not exist.
        ("2F00280500000000", "8000280511000906"),
        ("2B00280000000000", "8000280010000706"),  # The length is wrong.
        ("2F00280002000000", "8000280030000906"),  # The value is out of range.
        ("2300100001000000", "8000100002000106"),  # The object is read-only.
        ("4000500200000000", "8000500201000106"),  # The object is write-only.
        ("E000280000000000", "8000280001000405"),  # The command is not known.
        ("C000280000000000", "8000280001000405"),  # Block transfers are not offered.
        ("6000000000000000", "8000000001000405"),  # A segment comes with no transfer.
        ("0000000000000000", "8000000001000405"),
        ("2F00280000000000", "8000280022000008"),  # There has been no login.
    ],
)
def test_a_bad_sdo_gets_the_standard_abort(connect, caplog, request_data, reply):
    computer, drives = connect()
    assert exchange(computer, drives, f"601#{request_data}") == [f"581#{reply}"]
    assert drives.counts.aborted == 1 and states(drives) == ["pre-operational"] * 2
    assert not caplog.records


def test_a_write_may_leave_out_its_size_or_come_in_a_segment(connect):
    computer, drives = connect({"can.needs_login": False})
    exchange(computer, drives, "601#2200280000000000", "602#2100280001000000", "602#0D" + "00" * 7)
    assert states(drives) == ["operational"] * 2 and drives.counts.aborted == 0


def test_the_canopen_librarys_own_client_can_start_a_drive(connect):
    computer, drives = connect()

    class Master(canopen.Network):
        def send_message(self, can_id, data, remote=False):
            for text in exchange(computer, drives, f"{can_id:03X}#{bytes(data).hex()}"):
                self.notify(int(text[:3], 16), bytearray.fromhex(text[4:]), 0)

    node = Master().add_node(2, str(EDS_FILE))
    assert node.sdo[0x2800].raw == 1
    node.sdo[0x5000][2].raw = 1234
    node.sdo[0x2800].raw = 0
    assert node.sdo[0x2800].raw == 0 and states(drives) == ["pre-operational", "operational"]


def test_nmt_starts_stops_and_resets_a_drive(connect):
    computer, drives = connect()
    exchange(computer, drives, "000#0100", "201#07", "301#4005", "202#07", "302#4005", "000#0202")
    assert states(drives) == ["operational", "stopped"]
    assert exchange(computer, drives, "602#4000100000000000", "302#1005") == []
    assert [drive.fraction for drive in drives.drives] == [64 / 253, None]
    assert exchange(computer, drives, "000#8101", "000#8202") == ["701#00", "702#00"]
    assert states(drives) == ["pre-operational"] * 2
    assert [drive.demand for drive in drives.drives] == [0, 64]


def test_a_heartbeat_that_is_asked_for_follows_simulated_time(connect):
    computer, drives = connect()
    exchange(computer, drives, "601#2B17100064000000")  # This asks for one every 100 ms.
    with panter.Simulation(engine="fast") as sim:
        sim.run(drives, 1.01)
        assert computer.received() == ["701#7F"] * 10
        computer.send("000#0101")
        sim.run(drives, 0.5)
        assert computer.received() == ["701#05"] * 5
        computer.send("601#2B17100000000000")
        sim.run(drives, 0.5)
    assert computer.received() == ["581#6017100000000000"]


@pytest.mark.parametrize(
    ("frame", "count"),
    [
        *((frame, "short") for frame in ("201#", "301#00", "601#2F00280001", "186#007F", "000#02")),
        ("286#2000000000100000", "out_of_range"),
        *((frame, "unknown") for frame in ("123#00", "303#0005", "00000301#0005", "080#")),
        *((frame, "out_of_range") for frame in ("201#0F", "301#2000", "301#0007", "000#5001")),
    ],
)
def test_a_bad_frame_is_counted_and_changes_nothing(connect, frame, count):
    computer, drives = connect()
    computer.start()
    computer.drive(40, 40)
    before = drives.advance(0.01)
    computer.received()
    computer.send(frame)
    assert drives.advance(0.01) == before and computer.received() == []
    counts = vars(drives.counts)
    assert {name: n for name, n in counts.items() if n} == {"received": 13, count: 1}


def test_a_demand_or_a_stick_past_its_end_is_clamped_and_counted(connect):
    computer, drives = connect()
    computer.start()
    computer.drive(253, 253)
    computer.send("186#007F00FE")
    at_the_ends = drives.advance(0.01)
    computer.send("301#FF05", "186#007F00FF")
    assert drives.advance(0.01) == at_the_ends and drives.counts.out_of_range == 2


def test_no_drawn_frame_raises_an_error_or_gives_a_command_out_of_range(connect, caplog):
    computer, drives = connect()
    draw, likely = random.Random(0), [0, 0, 0, 1, 2, 5, 7, 0x10, 0x17, 0x21, 0x28, 0x2F, 0x40, 0x50]
    for _ in range(5000):
        identifier = draw.choice(
            [0, 0x186, 0x286, 0x201, 0x301, 0x601, 0x601, draw.randrange(2048)]
        )
        data = [
            draw.choice([*likely, draw.randrange(256)]) for _ in range(draw.choice([0, 2, 8, 8]))
        ]
        flags = {"is_extended_id": False, "is_remote_frame": draw.random() < 0.02}
        computer.bus.send(can.Message(arbitration_id=identifier, data=data, **flags))
        command = drives.advance(0.01)
        assert all(abs(speed or 0) < 45.7 for speed in command.wheels)
        assert abs(command.steering) < 0.36
    assert drives.counts.received == 5000 and not caplog.records


def test_the_login_is_not_shown(connect):
    computer, drives = connect()
    exchange(computer, drives, "601#2B005002CDAB0000", "302#1905")
    assert [drive.last_frame for drive in drives.drives] == ["601#2B005002********", "302#1905"]
    exchange(computer, drives, "601#2100500202000000", "601#0BCDAB0000000000")
    assert drives.drives[0].last_frame == "601#0B**************"


@pytest.mark.parametrize(
    ("remote", "sticks", "switches"),
    [
        (Remote(), "007F007F00000000", "2000000000C00000"),
        (Remote(1, -1, start=True, speed_limit=0.2), "00FE000000000000", "2200000000C50000"),
        (Remote(-1, 1, forward=False, stop=True), "000000FE00000000", "0400000000C00000"),
        (Remote(spin=True, speed_limit=0.85), "007F007F00000000", "2100000000C10000"),
    ],
)
def test_the_remote_repeats_its_two_frames(connect, remote, sticks, switches):
    computer, drives = connect()
    drives.remote = remote
    for _ in range(100):
        drives.advance(0.01)
    assert computer.received() == [f"186#{sticks}", f"286#{switches}"] * 20


@pytest.mark.parametrize("fields", [{"throttle": 1.1}, {"turn": float("nan")}, {"speed_limit": 50}])
def test_a_remote_past_its_ends_is_refused(fields):
    with pytest.raises(InputError, match=next(iter(fields))):
        Remote(**fields)


def test_a_users_own_tool_can_read_the_dbc_file():
    database = cantools.database.load_file(DBC_FILE, strict=True)
    assert database.decode_message(0x202, b"\x0b") == {"Direction": "reverse"}
    assert database.decode_message(0x301, b"\xfd\x05")["Demand"] == 253
    assert database.decode_message(0x286, bytes.fromhex("2000000000C30000"))["SpeedLimit"] == "50 %"
