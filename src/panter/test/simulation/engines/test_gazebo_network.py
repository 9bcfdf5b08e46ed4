"""The embedded Gazebo server stays on this machine unless PANTER_NETWORK is 1."""

import os
import subprocess
import sys

from panter.simulation.engines.gazebo import server_environment
from panter_common.gazebo import GAZEBO

WORLD = """<sdf version="1.8"><world name="own"><model name="floor"><static>true</static>
<link name="l"><collision name="c"><geometry><plane><normal>0 0 1</normal></plane></geometry>
</collision></link></model></world></sdf>"""
# It prints the address, the port and the interface of each socket that has a port.
LIST_SOCKETS = """
import os, socket, sys, psutil, panter
with panter.Simulation(world=sys.argv[1], engine="gazebo"):
    for each in psutil.Process().net_connections():
        with socket.socket(fileno=os.dup(each.fd)) as copy:
            interface = copy.getsockopt(socket.SOL_SOCKET, socket.SO_BINDTODEVICE, 16)
        print(*each.laddr, interface.decode().rstrip("\\0") or "any")
"""


def test_every_socket_of_a_server_is_on_loopback(tmp_path):
    (tmp_path / "own.sdf").write_text(WORLD)
    command = [sys.executable, "-c", LIST_SOCKETS, tmp_path / "own.sdf"]
    listed = subprocess.check_output(command, env=os.environ | {"PANTER_NETWORK": ""}, text=True)
    sockets = [line.split() for line in listed.splitlines()]
    assert {"10317", "10318"} <= {port for _, port, _ in sockets}
    assert all(address == "127.0.0.1" or interface == "lo" for address, _, interface in sockets)


def test_only_an_opened_server_with_a_window_takes_the_users_settings(monkeypatch):
    address, relay, partition = map(GAZEBO.variable, ("IP", "RELAY", "PARTITION"))
    own = {address: "192.0.2.1", relay: "192.0.2.2", partition: "lab"}
    for name, value in {**own, "PANTER_NETWORK": "0"}.items():
        monkeypatch.setenv(name, value)
    assert not own.items() & server_environment(has_window=True).items()
    monkeypatch.setenv("PANTER_NETWORK", "1")
    assert own.items() <= server_environment(has_window=True).items()
    assert server_environment()[partition] != "lab"
