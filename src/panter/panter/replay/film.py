"""Renders a recording as an MP4 film, with a chase camera and the vehicle's readings as text."""

import cmath
import math
from collections.abc import Callable
from pathlib import Path

import av
import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.spatial.transform import Rotation

from panter.replay.film_file import FILM_COMMENT
from panter.replay.motion import Pose6D, RecordedMotion
from panter.replay.scene import FRAME_PERIOD, IMAGE_SIZE, ReplayScene
from panter.reporting.units import KMH
from panter_common.names import WHEELS
from panter_worlds.world import World

# These are the camera's distance from its target, its height above the target, and its minimum
# height above the ground, all in wheelbases.
_DISTANCE, _HEIGHT, _CLEARANCE = 3.4, 0.9, 0.5
# This angle (rad) from the vehicle's heading puts the camera behind it and to the right.
_BEARING = -2.4
# The camera follows the heading with this time constant (s), so a spin or a rollover stays in view.
_TIME_CONSTANT = 1.5
# The camera looks at this point of the vehicle, in wheelbases.
_TARGET = (0.5, 0.0, 0.4)
_FONT = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSansMono.ttf")


class Camera:
    """A chase camera. Horizontal positions and directions are complex numbers, x + iy."""

    def __init__(self, world: World, wheelbase: float) -> None:
        self._world, self._wheelbase, self._heading = world, wheelbase, 0j

    def follow(self, pose: Pose6D) -> Pose6D:
        """Advances by one frame, and returns the camera's pose for this pose of the vehicle."""
        wheelbase = self._wheelbase
        # The heading is a vector, so that this low-pass filter has no jump at ±180°.
        self._heading += (cmath.rect(1, pose[5]) - self._heading) * FRAME_PERIOD / _TIME_CONSTANT
        x, y, height = pose[:3] + wheelbase * Rotation.from_euler("xyz", pose[3:]).apply(_TARGET)
        target = complex(x, y)
        offset = cmath.rect(_DISTANCE * wheelbase, cmath.phase(self._heading) + _BEARING)
        eye = target + offset
        ground = min(self._world.floors(eye.real, eye.imag), default=pose[2])
        eye_height = max(height + _HEIGHT * wheelbase, ground + _CLEARANCE * wheelbase)
        pitch = math.atan2(eye_height - height, abs(offset))
        return eye.real, eye.imag, eye_height, 0.0, pitch, cmath.phase(-offset)


def overlay_text(motion: RecordedMotion, time: float, start: float) -> str:
    """Returns the text on a frame. `start` is the time (s) at which the shown part begins."""

    def formatted(name: str, width: int, number_format: str = ".0f", factor: float = 1.0) -> str:
        value = motion.value(name, time)
        return "-".rjust(width) if value is None else f"{factor * value:{width}{number_format}}"

    lines = [
        f"{start + time:6.2f} s {formatted('speed', 6, '.1f', KMH)} km/h"
        f"   charge {formatted('state_of_charge', 3, factor=100)} %",
        f"{'':11}{'torque (Nm)':>13}{'load (N)':>10}",
    ]
    for wheel in WHEELS:
        torque, load = formatted(f"wheel_torque_{wheel}", 13), formatted(f"wheel_load_{wheel}", 10)
        lines.append(f"{wheel.replace('_', ' '):11}{torque}{load}")
    return "\n".join(lines)


def write_film(
    path: Path,
    scene: ReplayScene,
    motion: RecordedMotion,
    camera: Camera,
    *,
    start: float,
    rate: float,
    progress: Callable[[int, int], None],
) -> None:
    """Renders and encodes every frame. `rate` is the recorded time in one second of film."""
    times = np.arange(0, motion.log.duration + 1e-9, rate * FRAME_PERIOD).tolist()
    font = ImageFont.truetype(str(_FONT), 16)
    with av.open(str(path), "w", format="mp4") as film:
        film.metadata["comment"] = FILM_COMMENT
        stream = film.add_stream("h264", rate=round(1 / FRAME_PERIOD))
        (stream.width, stream.height), stream.pix_fmt = IMAGE_SIZE, "yuv420p"
        for number, time in enumerate(times):
            pixels = scene.render(time, camera.follow(motion.pose(time)))
            image = Image.frombytes("RGB", IMAGE_SIZE, pixels)
            text = overlay_text(motion, time, start)
            pen = ImageDraw.Draw(image, "RGBA")
            _, _, right, bottom = pen.multiline_textbbox((12, 10), text, font)
            pen.rectangle((0, 0, right + 12, bottom + 12), fill=(0, 0, 0, 150))
            pen.multiline_text((12, 10), text, "white", font)
            film.mux(stream.encode(av.VideoFrame.from_ndarray(np.asarray(image), "rgb24")))
            progress(number + 1, len(times))
        film.mux(stream.encode())
