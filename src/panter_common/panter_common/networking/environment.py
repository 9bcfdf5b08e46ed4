"""The environment variables that keep ROS and Gazebo on this machine, unless PANTER_NETWORK is 1.

The workspace's environment hook runs this module and evaluates what it prints. The launches and
the nodes apply it again, because PANTER_NETWORK may have changed since then.
"""

from __future__ import annotations

import os
import re
import shlex
import sys
from collections.abc import Mapping, MutableMapping
from contextlib import suppress
from pathlib import Path

from panter_common.distribution import sourced_distribution
from panter_common.gazebo import RELEASES

LOOPBACK = "127.0.0.1"
# A user's own setting that would reach the network is saved under this prefix.
_SAVED = "PANTER_SAVED_"
# On loopback, Cyclone DDS allows only ten processes by default.
_MORE_PARTICIPANTS = "<Discovery><MaxAutoParticipantIndex>100</MaxAutoParticipantIndex></Discovery>"
_CYCLONE_LOOPBACK = (
    f"<General><Interfaces><NetworkInterface address='{LOOPBACK}'/></Interfaces></General>"
)
_FAST_DDS_PROFILE = Path(__file__).with_name("fast_dds.xml")
_FAST_DDS_LOOPBACK_PROFILE = Path(__file__).with_name("fast_dds_loopback.xml")
_PROFILE, _RANGE = "FASTRTPS_DEFAULT_PROFILES_FILE", "ROS_AUTOMATIC_DISCOVERY_RANGE"
# These are the values of RMW_IMPLEMENTATION that obey our settings. The default is Fast DDS.
_KNOWN_MIDDLEWARE = ("", "rmw_fastrtps_cpp", "rmw_cyclonedds_cpp")
# Each release of Gazebo ignores the other's variables, so those of all releases are set.
_GAZEBO_ADDRESSES = [release.variable("IP") for release in RELEASES.values()]
# These are the settings that can reach the network even when ROS is told to stay on this machine.
_USER_SETTINGS = (
    "CYCLONEDDS_URI",
    _PROFILE,
    "ROS_DISCOVERY_SERVER",
    "ROS_STATIC_PEERS",
    *_GAZEBO_ADDRESSES,
    *(release.variable("RELAY") for release in RELEASES.values()),
)
_LOCAL_ADDRESSES = re.compile(r"(;*(127\.0\.0\.1|localhost)(:\d+)?;*)+")
_CYCLONE_NETWORK = re.compile(r"<\s*(Interf|NetworkInterf|Peer)", re.IGNORECASE)
_FAST_DDS_NETWORK = re.compile(r"<type>\s*(UDP|TCP)|<address>(?!\s*127\.0\.0\.1\s*<)")


def is_open(environment: Mapping[str, str] = os.environ) -> bool:
    """Returns whether the user has opened the simulator to other machines."""
    return environment.get("PANTER_NETWORK") == "1"


def configure(environment: MutableMapping[str, str] = os.environ) -> list[str]:
    """Closes or opens the network in `environment`, and returns the warnings for the user.

    It may be called again after any change, and undoes its own earlier settings.
    """
    warnings = []
    if (switch := environment.get("PANTER_NETWORK", "")) not in ("", "0", "1"):
        warnings.append(f'PANTER_NETWORK is "{switch}", so the network stays closed. 1 opens it.')
    values = {name: _user_value(environment, name) for name in _USER_SETTINGS}
    saved = dict.fromkeys(_USER_SETTINGS, "")
    if not is_open(environment):
        for name, value in values.items():
            if value and _reaches_network(name, value):
                saved[name], values[name] = value, ""
                warnings.append(
                    f"Your {name} chooses network interfaces or addresses, so it is not used while "
                    "the simulator stays on this machine. PANTER_NETWORK=1 brings it back."
                )
        values |= dict.fromkeys(_GAZEBO_ADDRESSES, LOOPBACK)
    values |= (_open_ros if is_open(environment) else _closed_ros)(environment, values)
    values.update({_SAVED + name: value for name, value in saved.items()})
    for name, value in values.items():
        if value:
            environment[name] = value
        else:
            environment.pop(name, None)
    return warnings


def _open_ros(environment: Mapping[str, str], user: Mapping[str, str]) -> dict[str, str]:
    """Returns the variables that open ROS. `user` has the user's own. "" means unset."""
    # Fast DDS ignores the transports that the user has chosen, such as TCP, if it has our profile.
    profile = "" if environment.get("FASTDDS_BUILTIN_TRANSPORTS") else str(_FAST_DDS_PROFILE)
    # Jazzy warns about ROS_LOCALHOST_ONLY, whatever its value.
    has_range = sourced_distribution(environment).has_discovery_range
    return {
        "ROS_LOCALHOST_ONLY": "" if has_range else "0",
        _RANGE: "SUBNET",
        _PROFILE: user[_PROFILE] or profile,
    }


def _closed_ros(environment: Mapping[str, str], user: Mapping[str, str]) -> dict[str, str]:
    """Returns the variables that close ROS. `user` has the user's own. "" means unset."""
    # Cyclone reads a list, in which the user's later items override ours.
    cyclone = f"{_MORE_PARTICIPANTS},{user['CYCLONEDDS_URI']}".rstrip(",")
    if not sourced_distribution(environment).has_discovery_range:
        return {
            "ROS_LOCALHOST_ONLY": "1",
            _RANGE: "LOCALHOST",
            _PROFILE: user[_PROFILE] or str(_FAST_DDS_PROFILE),
            "CYCLONEDDS_URI": cyclone,
        }
    # With the range LOCALHOST, a node still answers a machine that names it as a peer, and only 32
    # processes find each other. So our own settings keep each DDS on loopback, and SYSTEM_DEFAULT
    # tells ROS to leave them alone. LOCALHOST is used only where those settings have no effect.
    middleware = environment.get("RMW_IMPLEMENTATION", "")
    has_our_settings = middleware in _KNOWN_MIDDLEWARE and not user[_PROFILE]
    return {
        "ROS_LOCALHOST_ONLY": "",
        _RANGE: "SYSTEM_DEFAULT" if has_our_settings else "LOCALHOST",
        _PROFILE: user[_PROFILE] or str(_FAST_DDS_LOOPBACK_PROFILE),
        "CYCLONEDDS_URI": f"{_CYCLONE_LOOPBACK},{cyclone}",
    }


def _user_value(environment: Mapping[str, str], name: str) -> str:
    """Returns a variable as the user set it, without what `configure` did to it."""
    value = environment.get(name, "")
    value = value.replace(_CYCLONE_LOOPBACK, "").replace(_MORE_PARTICIPANTS, "").strip(",")
    if name in _GAZEBO_ADDRESSES and value == LOOPBACK:
        value = ""
    # The profile may be that of another workspace, which this terminal sourced earlier.
    own_profiles = (_FAST_DDS_PROFILE, _FAST_DDS_LOOPBACK_PROFILE)
    if any(Path(value).parts[-3:] == profile.parts[-3:] for profile in own_profiles):
        value = ""
    return value or environment.get(_SAVED + name, "")


def _reaches_network(name: str, value: str) -> bool:
    if name == "CYCLONEDDS_URI":
        # Each item of the list is a piece of XML or the name of a file.
        return any(_CYCLONE_NETWORK.search(_read_xml(item)) for item in value.split(","))
    if name == _PROFILE:
        return bool(_FAST_DDS_NETWORK.search(_read_xml(value)))
    if name in ("ROS_DISCOVERY_SERVER", "ROS_STATIC_PEERS"):
        return not _LOCAL_ADDRESSES.fullmatch(value)
    return True


def _read_xml(source: str) -> str:
    """Returns the XML without its comments. DDS itself reports a file that cannot be read."""
    if "<" not in source:
        with suppress(OSError):
            name = os.path.expandvars(re.sub("^file://", "", source.strip()))
            source = Path(name).read_text(encoding="latin-1")
    return re.sub("<!--.*?-->", "", source, flags=re.DOTALL)


def _print_shell_commands(folder: str) -> None:
    """Prints the commands that configure a shell whose current folder is `folder`."""
    os.chdir(folder)
    environment = dict(os.environ)
    for warning in configure(environment):
        print(f"panter: {warning}", file=sys.stderr)
    for name in os.environ.keys() - environment.keys():
        print(f"unset {name}")
    for name, value in environment.items() - os.environ.items():
        print(f"export {name}={shlex.quote(value)}")


if __name__ == "__main__":
    _print_shell_commands(sys.argv[1])
