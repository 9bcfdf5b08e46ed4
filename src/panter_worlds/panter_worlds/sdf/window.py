"""Builds the daylight, and the layout of the Gazebo window."""

import math
import shlex
import xml.etree.ElementTree as ET
from collections.abc import Callable, Mapping

from panter_common.gazebo import GAZEBO
from panter_common.meshes.elements import element
from panter_common.meshes.shapes import Point

Floors = Callable[[float, float], list[float]]

_AMBIENT = (0.45, 0.46, 0.5)
_SKY = (0.62, 0.76, 0.92)
# The camera looks at the rear axle from this offset (m): behind, to the right and above.
_CAMERA_OFFSET = (-3.6, -3.0, 2.2)
# In each frame the camera moves this fraction of the way to that position.
_FOLLOW_GAIN = 0.15


def daylight() -> list[ET.Element]:
    """Returns the <scene> and its <light> elements."""
    scene = {"ambient": (*_AMBIENT, 1), "background": (*_SKY, 1), "grid": False, "sky": None}
    return [
        element("scene", scene),
        _light("sun", (1, 0.95, 0.86), (0.25, 0.78, -0.57), shadows=True),
        _light("skylight", (0.3, 0.33, 0.4), (-0.6, -0.7, -0.2), shadows=False),
    ]


def _light(name: str, colour: Point, direction: Point, *, shadows: bool) -> ET.Element:
    settings = {
        # The window draws a marker at the light, so it is put far out of sight.
        "pose": (0, 0, -20_000, 0, 0, 0),
        "cast_shadows": shadows,
        "intensity": 1.4 if shadows else 0.8,
        "diffuse": (*colour, 1),
        "specular": (0.3, 0.3, 0.3, 1),
        "direction": direction,
    }
    return element("light", settings, type="directional", name=name)


def window(
    floors: Floors, pose: tuple[float, ...], model: str, *, has_controls: bool
) -> ET.Element:
    """Returns the <gui> of a window that holds the 3D view, and perhaps the buttons for the time.

    The camera looks at `pose` (x, y, yaw and perhaps z) until `model` appears, and then follows it.
    """
    view = {
        "engine": "ogre2",
        "scene": "scene",
        "ambient_light": _AMBIENT,
        "background_color": _SKY,
        "camera_pose": _camera_pose(floors, pose),
        "sky": None,
    }
    control = {"play_pause": True, "step": True, "start_paused": True, "use_event": True}
    statistics = {"sim_time": True, "real_time_factor": True}
    gui = element("gui", fullscreen="false")
    gui.extend(_view_plugins(view, model))
    if has_controls:
        gui.append(_floating_panel("WorldControl", control, 170, 72, corner="left"))
    gui.append(_floating_panel("WorldStats", statistics, 290, 110, corner="right"))
    return gui


def window_command(model: str) -> list[str]:
    """Returns the command that opens the window of a running world, and follows `model`."""
    command = [*GAZEBO.command, "-g"]
    if GAZEBO.has_scene_3d:
        return command
    # CameraTracking reads its target from the SDF, but follows it only after a message on a topic.
    # A message is lost if the window is not ready. So it is repeated until the window's status
    # shows its gain, or until the window has ended. In the script, $$ is the window's process.
    gain = f"follow_pgain: {_FOLLOW_GAIN}"
    message = f'track_mode: FOLLOW, follow_target: {{name: "{model}"}}, {gain}'
    publish = [GAZEBO.program, "topic", "-t", "/gui/track", "-m", "gz.msgs.CameraTrack"]
    publish += ["-p", f"{message}, track_pgain: {_FOLLOW_GAIN}"]
    status = f"timeout 3 {GAZEBO.program} topic -e -n 1 -t /gui/currently_tracked"
    is_following = f"{status} | grep -q '{gain}'"
    follow = f"until {is_following}; do kill -0 $$ || exit; {shlex.join(publish)}; done"
    return ["sh", "-c", f"{follow} & exec {shlex.join(command)}"]


def _view_plugins(view: Mapping[str, object], model: str) -> list[ET.Element]:
    """Returns the plugins that draw the 3D view, and make its camera follow `model`."""
    if GAZEBO.has_scene_3d:
        # Fortress has MinimalScene too, but there it follows only from far behind.
        follow = {"target": model, "p_gain": _FOLLOW_GAIN, "offset": _CAMERA_OFFSET}
        settings = {**view, "camera_follow": follow}
        return [_plugin("GzScene3D", settings, title="3D View", state="docked")]
    follow = {"follow_target": model, "follow_offset": _CAMERA_OFFSET}
    helpers = {"GzSceneManager": None, "InteractiveViewControl": None, "CameraTracking": follow}
    return [
        _plugin("MinimalScene", view, title="3D View", state="docked"),
        # These have nothing to show, so their panels get the least size.
        *(_floating_panel(name, each, 5, 5, corner="left") for name, each in helpers.items()),
    ]


def _camera_pose(floors: Floors, pose: tuple[float, ...]) -> tuple[float, ...]:
    x, y, yaw = pose[:3]
    level = pose[3] if len(pose) > 3 else min(floors(x, y), default=0.0)

    def position(ahead: float, left: float, up: float) -> tuple[float, float, float]:
        east = x + ahead * math.cos(yaw) - left * math.sin(yaw)
        north = y + ahead * math.sin(yaw) + left * math.cos(yaw)
        return east, north, up + max([level, *floors(east, north)[:1]])

    eye, target = position(*_CAMERA_OFFSET), position(0, 0, 0)
    east, north, up = (to - start for to, start in zip(target, eye, strict=True))
    return (*eye, 0.0, math.atan2(-up, math.hypot(east, north)), math.atan2(north, east))


def _plugin(name: str, settings: object, *, title: str, state: str) -> ET.Element:
    plugin = element("plugin", settings, filename=name, name=title)
    frame = element(GAZEBO.gui_settings_tag, {"title": title})
    frame.append(element("property", state, key="state", type="string"))
    frame.append(element("property", False, key="showTitleBar", type="bool"))
    plugin.insert(0, frame)
    return plugin


def _floating_panel(
    name: str, settings: object, width: int, height: int, corner: str
) -> ET.Element:
    plugin = _plugin(name, settings, title=name, state="floating")
    frame = plugin[0]
    frame.append(element("property", False, key="resizable", type="bool"))
    frame.append(element("property", width, key="width", type="double"))
    frame.append(element("property", height, key="height", type="double"))
    frame.append(element("property", 1, key="z", type="double"))
    anchors = ET.SubElement(frame, "anchors", target="3D View")
    anchors.extend([element("line", own=side, target=side) for side in (corner, "bottom")])
    return plugin
