"""A tiling picture of each surface."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from panter_worlds.generated.noise import band_noise, smoothstep

TILE = 12.5
"""The side (m) of the ground that one picture covers."""

_PIXELS = 1024


@dataclass(frozen=True)
class Look:
    base: tuple[int, int, int]
    patch: tuple[int, int, int]
    grain: float
    """The deviation of the finest speckle, as a fraction of the brightness."""
    stones: float
    """The fraction of the ground that stones cover."""
    roughness: float
    joints: bool = False


LOOKS = {
    "dry_asphalt": Look((88, 88, 92), (76, 76, 80), 0.08, 0.0, 0.9),
    "wet_asphalt": Look((58, 60, 66), (42, 45, 52), 0.07, 0.0, 0.35),
    "dry_concrete": Look((180, 177, 168), (164, 161, 154), 0.025, 0.0, 0.9, joints=True),
    "wet_concrete": Look((130, 130, 128), (108, 110, 112), 0.025, 0.0, 0.4, joints=True),
    "gravel": Look((150, 146, 138), (134, 128, 120), 0.09, 0.35, 1.0),
    "dry_dirt": Look((178, 140, 98), (156, 122, 84), 0.04, 0.015, 1.0),
    "wet_dirt": Look((104, 78, 54), (78, 58, 42), 0.05, 0.01, 0.5),
    "hard_snow": Look((240, 243, 248), (220, 228, 240), 0.01, 0.0, 0.8),
    "ice": Look((186, 214, 230), (214, 232, 242), 0.005, 0.0, 0.15),
    "dry_sand": Look((222, 198, 146), (206, 180, 128), 0.03, 0.0, 1.0),
    "sandy_loam": Look((160, 126, 84), (138, 108, 72), 0.05, 0.004, 1.0),
    "clay": Look((166, 104, 72), (146, 88, 62), 0.03, 0.0, 0.7),
    "mud": Look((84, 62, 44), (58, 44, 32), 0.05, 0.0, 0.3),
    "soft_snow": Look((250, 251, 255), (232, 238, 250), 0.008, 0.0, 1.0),
}


def write_texture(surface: str, path: Path) -> None:
    look = LOOKS[surface]
    random = np.random.RandomState(0)
    patches = smoothstep(band_noise(random, _PIXELS, 6, 300), -1.5, 1.5)[..., None]
    colour = (1 - patches) * np.array(look.base) + patches * np.array(look.patch)
    light = 1 + look.grain * band_noise(random, _PIXELS, 2, 12)
    if look.stones:
        lumps = band_noise(random, _PIXELS, 5, 14)
        stone = lumps > np.quantile(lumps, 1 - look.stones)
        colour[stone] = (colour[stone] + np.array([185, 180, 170])) / 2
        light *= np.where(np.roll(stone, (1, 1), (0, 1)) & ~stone, 0.7, 1.0)
    if look.joints:
        on_joint = np.arange(_PIXELS) % (_PIXELS // 2) < 2
        light *= np.where(on_joint[:, None] | on_joint[None, :], 0.65, 1.0)
    pixels = np.clip(colour * light[..., None], 0, 255).astype(np.uint8)
    Image.fromarray(pixels).save(path, "PNG", compress_level=1)
