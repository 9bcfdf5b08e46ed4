"""The simulator and an ordinary ROS machine on one network, with each DDS."""

import re
import shlex
import sys
import time
from pathlib import Path

import pytest
from ament_index_python.packages import get_packages_with_prefixes
from machines import OURS, RELAY, source_workspace, two_machines

from panter_common.distribution import sourced_distribution
from panter_common.gazebo import GAZEBO

SOURCE = source_workspace()
LAUNCH = "exec ros2 launch bringup_pkg velocity.launch.py world:=flat x:=0 y:=0 yaw:=0"
LAUNCH += " gui:=false rviz:=false teleop:=false"
OBSERVER = f"exec {shlex.join([sys.executable, str(Path(__file__).with_name('observer.py'))])}"
THEIR_GAZEBO = (
    "echo \"<sdf version='1.8'><world name='theirs'/></sdf>\" > theirs.sdf;"
    f"exec {shlex.join(GAZEBO.command)} -s -v 4 theirs.sdf"
)
# It prints a line for each TCP or UDP packet that arrives from our machine.
SNIFFER = f"""exec {shlex.quote(sys.executable)} -c "
import socket
cable = socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM)
cable.bind(('eth0', 0x0800))
print('listening')
while packet := cable.recv(100):
    if packet[9] in (6, 17) and socket.inet_ntoa(packet[12:16]) == '{OURS}':
        print('packet to port', int.from_bytes(packet[22:24], 'big'))
" """
# These are the documented ways to reach a machine on a network that has no multicast.
CYCLONE_PEER = f"""<Discovery><ParticipantIndex>auto</ParticipantIndex>
<MaxAutoParticipantIndex>30</MaxAutoParticipantIndex><Peers><Peer address='{OURS}'/></Peers>
</Discovery>"""
FAST_DDS_PEER = f"""<profiles><participant profile_name='peer' is_default_profile='true'><rtps>
<builtin><initialPeersList><locator><udpv4><address>{OURS}</address></udpv4></locator>
</initialPeersList></builtin></rtps></participant></profiles>"""
# Gazebo announces itself each second, and DDS several times in its first second.
DISCOVERY_TIME = 5


@pytest.fixture(params=["rmw_fastrtps_cpp", "rmw_cyclonedds_cpp"])
def machines(request, tmp_path):
    if request.param not in get_packages_with_prefixes():
        pytest.skip(sourced_distribution().install_command(request.param))
    with two_machines(tmp_path, RMW_IMPLEMENTATION=request.param) as pair:
        yield pair


def worlds_seen(machine, setup="true", **variables):
    """Returns the names of the worlds whose Gazebo services this machine sees."""
    services = machine.run(f"{setup}; {GAZEBO.program} service --list", **variables)
    return set(re.findall(r"/world/(\w+)/control$", services, re.MULTILINE))


def wait_for_worlds(machine, expected, setup="true"):
    assert any(worlds_seen(machine, setup) == expected for _ in range(10))


def open_sockets(machine):
    """Returns each local address at which a packet from another machine could arrive."""
    addresses = [line.split()[4] for line in machine.run("ss -Htuan").splitlines()]
    assert addresses
    return [each for each in addresses if not each.startswith("127.") and "%lo:" not in each]


def test_by_default_nothing_crosses_the_network(machines, tmp_path, request):
    ours, theirs = machines
    sniffer = theirs.start(SNIFFER).wait_for("listening")
    neighbour = theirs.start(f"{OBSERVER} theirs 2").wait_for("topic /from_theirs")
    their_gazebo = theirs.start(THEIR_GAZEBO)
    ours.start(f"{SOURCE}; {LAUNCH}").wait_for("stay on this machine").wait_for(" is ready")
    assert not open_sockets(ours)

    terminal = ours.start(f"{SOURCE}; {OBSERVER} ours").wait_for("the vehicle")
    wait_for_worlds(ours, {"PanterWorld"}, SOURCE)
    wait_for_worlds(theirs, {"theirs"})
    time.sleep(DISCOVERY_TIME)
    assert "theirs" not in terminal.output
    neighbour.stop()
    their_gazebo.stop()
    # With Fast DDS, a user's own node is closed to a peer too. With Cyclone it needs LD_PRELOAD.
    if "cyclonedds" in request.node.name:
        terminal.stop()

    (tmp_path / "peer.xml").write_text(FAST_DDS_PEER)
    profile = str(tmp_path / "peer.xml")
    peer = theirs.start(
        f"{OBSERVER} theirs 2", CYCLONEDDS_URI=CYCLONE_PEER, FASTRTPS_DEFAULT_PROFILES_FILE=profile
    ).wait_for("topic /from_theirs")
    ours.start(f"{SOURCE}; {GAZEBO.program} topic --echo --topic /stats").wait_for("iterations")
    relay = theirs.start(THEIR_GAZEBO, **{RELAY: OURS})
    wait_for_worlds(theirs, {"theirs"})
    time.sleep(DISCOVERY_TIME)
    assert worlds_seen(theirs, **{RELAY: OURS}) == {"theirs"}
    peer.stop()
    relay.stop()
    terminal.stop()

    assert not re.search("/clock|/from_ours|the vehicle", neighbour.output + peer.output)
    assert "packet" not in sniffer.output
    # This observer sends no command, so only the other machine could have moved the vehicle.
    watcher = ours.start(f"{SOURCE}; {OBSERVER} watcher").wait_for("the vehicle")
    assert "the vehicle waits" in watcher.output and "has moved" not in watcher.output
    ours.start(f"{SOURCE}; {OBSERVER} ours 2").wait_for("the vehicle has moved")


def test_panter_network_opens_a_launch_after_sourcing_and_a_terminal_before_it(machines):
    ours, theirs = machines
    sniffer = theirs.start(SNIFFER).wait_for("listening")
    # Their world answers before ours has loaded, but the vehicle must still start in ours.
    theirs.start(THEIR_GAZEBO)
    wait_for_worlds(theirs, {"theirs"})
    launch = ours.start(f"{SOURCE}; export PANTER_NETWORK=1; {LAUNCH}")
    launch.wait_for("anyone on the network").wait_for(" is ready")
    opened = f"export PANTER_NETWORK=1; {SOURCE}"
    terminal = ours.start(f"{opened}; {OBSERVER} ours").wait_for("the vehicle waits")
    theirs.start(f"{OBSERVER} theirs 2").wait_for("the vehicle has moved").wait_for("/from_ours")
    terminal.wait_for("topic /from_theirs")
    wait_for_worlds(theirs, {"PanterWorld", "theirs"})
    wait_for_worlds(ours, {"PanterWorld", "theirs"}, opened)
    assert "packet" in sniffer.output and open_sockets(ours)


def test_a_node_follows_panter_network_and_keeps_the_users_dds_settings(machines, tmp_path):
    ours, theirs = machines
    (tmp_path / "udp.xml").write_text(
        "<profiles><transport_descriptors><transport_descriptor><transport_id>udp</transport_id>"
        "<type>UDPv4</type></transport_descriptor></transport_descriptors>"
        "<participant profile_name='lab' is_default_profile='true'><rtps><userTransports>"
        "<transport_id>udp</transport_id></userTransports></rtps></participant></profiles>"
    )
    interface = "<NetworkInterface name='eth0'/>"
    own = {
        "CYCLONEDDS_URI": f"<General><Interfaces>{interface}</Interfaces></General>",
        "FASTRTPS_DEFAULT_PROFILES_FILE": str(tmp_path / "udp.xml"),
    }
    sniffer = theirs.start(SNIFFER).wait_for("listening")
    neighbour = theirs.start(f"{OBSERVER} theirs").wait_for("topic /from_theirs")
    node = "exec ros2 run control_pkg wait_for_clock --ros-args -r __node:="

    closed_again = f"export PANTER_NETWORK=1; {SOURCE}; unset PANTER_NETWORK"
    closed = ours.start(f"{closed_again}; {node}closed", **own)
    closed.wait_for("Your CYCLONEDDS_URI").wait_for("Your FASTRTPS_DEFAULT_PROFILES_FILE")
    terminal = ours.start(f"{SOURCE}; {OBSERVER} ours", **own).wait_for("node closed")
    time.sleep(DISCOVERY_TIME)
    terminal.stop()
    assert not open_sockets(ours) and "packet" not in sniffer.output

    ours.start(f"{SOURCE}; export PANTER_NETWORK=1; {node}opened", **own)
    neighbour.wait_for("node opened")
    assert "node closed" not in neighbour.output
