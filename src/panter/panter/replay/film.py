"""An MP4 of a recording, with a camera that follows, and the readings on the picture."""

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
from panter.replay.motion import Motion, Place
from panter.replay.stage import FRAME, SIZE, Stage
from panter.reporting.units import KMH
from panter_common.names import WHEELS
from panter_worlds.world import World

# In wheelbases: the camera's distance from the vehicle's middle, its height over that, and the
# least over the ground. It stands behind and to the right, at this angle (rad) from the heading.
_DISTANCE, _HEIGHT, _CLEARANCE, _BEARING = 3.4, 0.9, 0.5, -2.4
# It swings after the heading in about so many seconds, so a spin or a rollover stays in view.
_LAG = 1.5
_MIDDLE = (0.5, 0.0, 0.4)
_FONT = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSansMono.ttf")


class Camera:
    def __init__(self, world: World, wheelbase: float) -> None:
        self._world, self._wheelbase, self._facing = world, wheelbase, 0j

    def following(self, place: Place) -> Place:
        """Call it once a frame."""
        wheelbase = self._wheelbase
        self._facing += (cmath.rect(1, place[5]) - self._facing) * FRAME / _LAG
        x, y, height = place[:3] + wheelbase * Rotation.from_euler("xyz", place[3:]).apply(_MIDDLE)
        middle = complex(x, y)
        away = cmath.rect(_DISTANCE * wheelbase, cmath.phase(self._facing) + _BEARING)
        eye = middle + away
        ground = min(self._world.floors(eye.real, eye.imag), default=place[2])
        up = max(height + _HEIGHT * wheelbase, ground + _CLEARANCE * wheelbase)
        return eye.real, eye.imag, up, 0.0, math.atan2(up - height, abs(away)), cmath.phase(-away)


def readings(motion: Motion, time: float, start: float) -> str:
    """`start` is the time in the whole recording at which this part begins."""

    def shown(name: str, width: int, form: str = ".0f", factor: float = 1.0) -> str:
        value = motion.value(name, time)
        return "-".rjust(width) if value is None else f"{factor * value:{width}{form}}"

    lines = [
        f"{start + time:6.2f} s {shown('speed', 6, '.1f', KMH)} km/h"
        f"   charge {shown('state_of_charge', 3, factor=100)} %",
        f"{'':11}{'torque (Nm)':>13}{'load (N)':>10}",
    ]
    for wheel in WHEELS:
        torque, load = shown(f"wheel_torque_{wheel}", 13), shown(f"wheel_load_{wheel}", 10)
        lines.append(f"{wheel.replace('_', ' '):11}{torque}{load}")
    return "\n".join(lines)


def write_film(
    path: Path,
    stage: Stage,
    motion: Motion,
    camera: Camera,
    *,
    start: float,
    rate: float,
    progress: Callable[[int, int], None],
) -> None:
    """`rate` is the recorded seconds in each second of the film."""
    times = np.arange(0, motion.log.duration + 1e-9, rate * FRAME).tolist()
    font = ImageFont.truetype(str(_FONT), 16)
    with av.open(str(path), "w", format="mp4") as film:
        film.metadata["comment"] = FILM_COMMENT
        stream = film.add_stream("h264", rate=round(1 / FRAME))
        (stream.width, stream.height), stream.pix_fmt = SIZE, "yuv420p"
        for number, time in enumerate(times):
            pixels = stage.picture(time, camera.following(motion.place(time)))
            picture, text = Image.frombytes("RGB", SIZE, pixels), readings(motion, time, start)
            pen = ImageDraw.Draw(picture, "RGBA")
            _, _, right, bottom = pen.multiline_textbbox((12, 10), text, font)
            pen.rectangle((0, 0, right + 12, bottom + 12), fill=(0, 0, 0, 150))
            pen.multiline_text((12, 10), text, "white", font)
            film.mux(stream.encode(av.VideoFrame.from_ndarray(np.asarray(picture), "rgb24")))
            progress(number + 1, len(times))
        film.mux(stream.encode())
