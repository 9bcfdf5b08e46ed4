"""The variables that close and open the network. The launch tests try them between two hosts."""

import os
import socket
import subprocess
import sys
from pathlib import Path
from unittest.mock import ANY
from xml.etree import ElementTree

import pytest

from panter_common.networking.environment import configure
from panter_common.networking.loopback import new_sockets_on_loopback

HOOK = Path(__file__).parents[3] / "panter_network/hooks/network.sh"
PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"
RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
TUNING = "<Internal><SocketReceiveBufferSize min='10MB'/></Internal>"
INTERFACE = "<General><Interfaces><NetworkInterface name='eth0'/></Interfaces></General>"
TRANSPORT = "<transport_descriptor><type>UDPv4</type></transport_descriptor>"
NETWORK_SETTINGS = [
    ("CYCLONEDDS_URI", INTERFACE),
    ("CYCLONEDDS_URI", f"{TUNING},<Disc><Peers><Peer address='robot'/></Peers></Disc>"),
    ("CYCLONEDDS_URI", "file://interface.xml"),
    ("FASTRTPS_DEFAULT_PROFILES_FILE", "transport.xml"),
    ("ROS_DISCOVERY_SERVER", "127.0.0.1:11811;robot:11811"),
    ("ROS_STATIC_PEERS", "localhost;robot"),
    ("IGN_IP", "192.0.2.1"),
    ("IGN_RELAY", "192.0.2.2"),
    ("GZ_IP", "192.0.2.1"),
    ("GZ_RELAY", "192.0.2.2"),
]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("interface.xml").write_text(INTERFACE)
    Path("transport.xml").write_text(TRANSPORT)
    Path("tuning.xml").write_text(f"{TUNING}<!-- {INTERFACE}\n{TRANSPORT} -->")


@pytest.mark.parametrize("switch", [{}, {"PANTER_NETWORK": "0"}, {"PANTER_NETWORK": "yes"}])
def test_the_network_is_closed_although_humble_exports_it_as_open(switch):
    environment = {"ROS_LOCALHOST_ONLY": "0", **switch}
    warnings = configure(environment)
    assert (environment["ROS_LOCALHOST_ONLY"], environment["IGN_IP"]) == ("1", "127.0.0.1")
    assert environment["GZ_IP"] == "127.0.0.1"
    assert len(warnings) == ("yes" in switch.values())


@pytest.mark.parametrize(
    "name, value",
    [
        ("CYCLONEDDS_URI", TUNING),
        ("CYCLONEDDS_URI", "file://tuning.xml"),
        ("FASTRTPS_DEFAULT_PROFILES_FILE", "tuning.xml"),
        ("ROS_DISCOVERY_SERVER", ";localhost:11811"),
    ],
)
def test_a_setting_that_stays_on_this_machine_is_kept(name, value):
    environment = {name: value}
    assert not configure(environment) and not configure(environment)
    assert environment[name].endswith(value) and environment[name].count("MaxAuto") <= 2
    environment["PANTER_NETWORK"] = "1"
    configure(environment)
    assert environment[name] == value


@pytest.mark.parametrize("name, value", NETWORK_SETTINGS)
def test_a_setting_that_reaches_the_network_waits_with_a_warning_until_it_is_opened(name, value):
    environment = {name: value}
    for _ in range(2):
        (warning,) = configure(environment)
        assert name in warning and value not in environment.get(name, "")
    environment["PANTER_NETWORK"] = "1"
    assert not configure(environment)
    opened = {"PANTER_NETWORK": "1", "ROS_LOCALHOST_ONLY": "0", RANGE: "SUBNET", PROFILE: ANY}
    assert environment == opened | {name: value}


@pytest.mark.parametrize("switch", ["0", "1"])
def test_fast_dds_gets_a_profile_with_only_udp_locators(switch):
    elsewhere = "/old_workspace/panter_common/networking/fast_dds.xml"
    environment = {"PANTER_NETWORK": switch, PROFILE: elsewhere}
    assert not configure(environment) and not configure(environment)
    locators = ElementTree.parse(environment[PROFILE]).iterfind(".//{*}locator/*")
    assert {each.tag.split("}")[1] for each in locators} == {"udpv4"}


def test_on_jazzy_each_dds_gets_only_loopback_until_the_network_is_opened():
    as_sourced = {"ROS_DISTRO": "jazzy", RANGE: "SUBNET", "CYCLONEDDS_URI": TUNING}
    environment = as_sourced | {"ROS_LOCALHOST_ONLY": "1"}
    assert not configure(environment) and not configure(environment)
    assert environment[RANGE] == "SYSTEM_DEFAULT" and "ROS_LOCALHOST_ONLY" not in environment
    assert environment["CYCLONEDDS_URI"].count("<NetworkInterface address='127.0.0.1'/>") == 1
    profile = ElementTree.parse(environment[PROFILE])
    assert profile.findtext(".//{*}useBuiltinTransports") == "false"
    (transport,) = profile.iterfind(".//{*}transport_descriptor")
    assert [each.text for each in transport.find("{*}interfaceWhiteList")] == ["127.0.0.1"]

    environment["PANTER_NETWORK"] = "1"
    assert not configure(environment)
    assert environment == as_sourced | {"PANTER_NETWORK": "1", PROFILE: ANY}
    assert "127.0.0.1" not in Path(environment[PROFILE]).read_text()


@pytest.mark.parametrize("own", [{PROFILE: "tuning.xml"}, {"RMW_IMPLEMENTATION": "rmw_connextdds"}])
def test_on_jazzy_ros_itself_closes_a_dds_that_does_not_have_our_settings(own):
    environment = {"ROS_DISTRO": "jazzy", RANGE: "SYSTEM_DEFAULT", **own}
    assert not configure(environment)
    assert environment[RANGE] == "LOCALHOST" and own.items() <= environment.items()


def test_transports_that_the_user_chose_for_an_open_network_get_no_profile():
    environment = {"FASTDDS_BUILTIN_TRANSPORTS": "LARGE_DATA"}
    configure(environment)
    assert PROFILE in environment
    environment["PANTER_NETWORK"] = "1"
    configure(environment)
    assert PROFILE not in environment


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_the_hook_closes_a_terminal_and_opens_it_again(shell):
    # The user's text stays text, and the user's own modules are not imported.
    relay = "it's $(touch ran) `touch ran`"
    Path("shlex.py").write_text("open('ran', 'w')")
    show = 'echo "$ROS_LOCALHOST_ONLY|${IGN_IP-unset}|${IGN_RELAY-unset}"'
    script = f'set -eu; . "$0"; {show}; export PANTER_NETWORK=1; . "$0"; {show}'
    environment = {
        "PATH": f"{Path(sys.executable).parent}:{os.defpath}",
        "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
        "IGN_RELAY": relay,
        "CYCLONEDDS_URI": "interface.xml",
    }
    done = subprocess.run(
        [shell, "-c", script, HOOK], env=environment, capture_output=True, text=True, check=True
    )
    assert done.stdout.splitlines() == ["1|127.0.0.1|unset", f"0|unset|{relay}"]
    assert "IGN_RELAY" in done.stderr and "CYCLONEDDS_URI" in done.stderr
    assert not Path("ran").exists()


@pytest.mark.parametrize("program", ["ign", "gz"])
def test_the_hook_ties_gazebos_command_to_loopback(program):
    Path(program).write_text('#!/bin/sh\necho "${LD_PRELOAD-nothing}|$1"')
    Path(program).chmod(0o755)
    script = f'. "$0"; {program} "a b"; PANTER_NETWORK=1; {program} c'
    environment = {
        "PATH": f"{Path.cwd()}:{Path(sys.executable).parent}:{os.defpath}",
        "PYTHONPATH": os.environ.get("PYTHONPATH", ""),
    }
    done = subprocess.run(
        ["sh", "-c", script, HOOK], env=environment, capture_output=True, text=True, check=True
    )
    assert done.stdout.splitlines() == ["libpanter_loopback.so|a b", "nothing|c"]


@pytest.mark.parametrize("switch, expected", [("0", b"lo\0"), ("1", b"")])
def test_only_new_sockets_are_tied_to_loopback(monkeypatch, switch, expected):
    monkeypatch.setenv("PANTER_NETWORK", switch)

    def bound_socket():
        udp = socket.socket(type=socket.SOCK_DGRAM)
        udp.bind(("127.0.0.1", 0))
        return udp

    earlier = bound_socket()
    with new_sockets_on_loopback():
        new = bound_socket()
    with earlier, new:
        option = socket.SOL_SOCKET, socket.SO_BINDTODEVICE, 16
        assert (earlier.getsockopt(*option), new.getsockopt(*option)) == (b"", expected)
