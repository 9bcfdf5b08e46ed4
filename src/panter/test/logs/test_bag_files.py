"""Bags that are compressed, and commands that are stamped."""

import shutil

import pytest
import zstandard
from mcap.writer import CompressionType
from mcap.writer import Writer as McapWriter
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from panter import InputError
from panter.logs import bag_files, read_logs

STORE = get_typestore(Stores.ROS2_HUMBLE)
PACKINGS = [
    (StoragePlugin.SQLITE3, CompressionMode.FILE),
    (StoragePlugin.SQLITE3, CompressionMode.MESSAGE),
    (StoragePlugin.MCAP, CompressionMode.FILE),
    (StoragePlugin.MCAP, CompressionMode.MESSAGE),
    (StoragePlugin.MCAP, CompressionMode.STORAGE),
]


def message_of(kind, *fields):
    return STORE.types[kind.replace("/", "/msg/")](*fields)


def write_bag(path, plugin=StoragePlugin.SQLITE3, mode=None, topic="/cmd_vel", stamped_at=None):
    """Speed commands of 0, 1, 2… m/s, and the pose, each second."""
    bag = Writer(path, version=8, storage_plugin=plugin)
    if mode:
        bag.set_compression(mode, CompressionFormat.ZSTD)
    kind = "geometry_msgs/msg/Twist" + "Stamped" * (stamped_at is not None)
    with bag:
        commands = bag.add_connection(topic, kind, typestore=STORE)
        clock = bag.add_connection("/clock", "rosgraph_msgs/msg/Clock", typestore=STORE)
        for second in range(5):
            vectors = (message_of("geometry_msgs/Vector3", x, 0, 0) for x in (second, 0))
            twist = message_of("geometry_msgs/Twist", *vectors)
            if stamped_at is not None:
                stamp = message_of("builtin_interfaces/Time", stamped_at and stamped_at + second, 0)
                twist = message_of(
                    "geometry_msgs/TwistStamped", message_of("std_msgs/Header", stamp, ""), twist
                )
            now = message_of(
                "rosgraph_msgs/Clock", message_of("builtin_interfaces/Time", 100 + second, 0)
            )
            for connection, message in ((commands, twist), (clock, now)):
                data = STORE.serialize_cdr(message, connection.msgtype)
                bag.write(connection, (5000 + second) * 10**9, data)
    return next(file for file in path.iterdir() if file.suffix != ".yaml")


def commands_in(path, *maps):
    signal = read_logs([path], maps)[0].signals["command_speed"]
    return list(zip(signal.times, signal.values, strict=True))


EXPECTED = [(second, second) for second in range(5)]


@pytest.mark.parametrize("stamped_at", [0, 100, 1_780_000_000], ids=["zero", "simulated", "wall"])
@pytest.mark.parametrize("topic", ["/cmd_vel", "/fleet/a/cmd_vel", "/a/cmd_vel_stamped"])
def test_a_stamped_command_is_a_command(tmp_path, topic, stamped_at):
    assert commands_in(write_bag(tmp_path / "bag", topic=topic, stamped_at=stamped_at)) == EXPECTED


def test_a_stamped_command_may_have_any_name(tmp_path):
    file = write_bag(tmp_path / "bag", topic="/base/reference", stamped_at=100)
    assert commands_in(file, "/cmd_vel=/base/reference") == EXPECTED


@pytest.mark.parametrize(("plugin", "mode"), PACKINGS)
def test_a_compressed_bag_opens_by_its_folder_or_its_file(tmp_path, plugin, mode):
    file = write_bag(tmp_path / "bag", plugin, mode)
    for path in (file.parent, file.with_name("metadata.yaml"), shutil.copy(file, tmp_path)):
        assert commands_in(tmp_path / path) == EXPECTED


@pytest.mark.parametrize(("plugin", "mode"), PACKINGS)
def test_a_bag_that_is_cut_short_is_named(panter_cli, tmp_path, plugin, mode):
    file = write_bag(tmp_path / "bag", plugin, mode)
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    for path in (file, file.parent):
        run = panter_cli("compare", path)
        assert run.status == 2
        assert f"{file.name}: not a whole ROS 2 bag" in run.stderr
        assert "it is cut short" in run.stderr or file.suffix == ".db3"


@pytest.mark.parametrize("packing", ["file", "zstd chunk", "lz4 chunk", "message"])
def test_a_bag_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch, packing):
    monkeypatch.setattr(bag_files, "MAX_UNPACKED", 1_000_000)
    path, zeros = tmp_path / "bag.mcap", bytes(11_000_000)
    chunks = {"zstd chunk": CompressionType.ZSTD, "lz4 chunk": CompressionType.LZ4}
    with path.open("wb") as file:
        writer = McapWriter(file, compression=chunks.get(packing, CompressionType.NONE))
        writer.start("ros2")
        schema = writer.register_schema("geometry_msgs/msg/Twist", "ros2msg", b"")
        data = zstandard.compress(zeros) if packing == "message" else zeros
        writer.add_message(writer.register_channel("/cmd_vel", "cdr", schema), 0, data, 0)
        writer.finish()
    if packing == "file":
        data, path = path.read_bytes(), tmp_path / "bag.mcap.zstd"
        path.write_bytes(zstandard.compress(data))

    with pytest.raises(InputError, match="unpacks to more than the limit"):
        read_logs([path])
