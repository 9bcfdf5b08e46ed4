"""Watch a recording in the Gazebo window, or make a film of it.

It shows the motion that was recorded, and simulates nothing. Give the same --vehicle and --set as
when it was recorded.
"""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import rich_click as click

from panter.calibration.replay import recorded_surface, recorded_world
from panter.cli import log_options, options
from panter.cli.messages import progress_display, say
from panter.engines import window
from panter.playback.motion import Motion
from panter_common.display import RENDERING_HELP, can_render
from panter_common.errors import InputError


@click.command(help=__doc__)
@click.argument("recording", type=Path, help="A .csv or .mcap file, made with --record.")
@options.option("--video", "FILE.mp4", "Write a film, and open no window.", type=Path)
@options.option(
    "--rate",
    "FACTOR",
    "How fast it plays: 0.25 is slow motion.",
    type=click.FloatRange(0.01, 1000),
    default=1.0,
)
@options.option("--world", "WORLD", "If the recording's own world has moved.")
@options.bundle(log_options.span, options.vehicle)
def command(recording: Path, video: Path | None, rate: float, **given: Any) -> None:
    (log,) = log_options.chosen_logs([recording], given | {"map": ()})
    motion, vehicle = Motion(log), options.chosen_vehicle(given)
    world = recorded_world(log, given["world"], log.setup.seed or 0)
    surface = recorded_surface(log, None, vehicle)
    if video is None:
        window.check_window_can_open()
    else:
        partial = _partial_of(video)
    # These bring in Gazebo and the encoder, which a mistake above need not wait for.
    from panter.playback.film import Camera, write_film
    from panter.playback.stage import FRAME, Stage

    with ExitStack() as resources:
        stage = Stage(motion, vehicle, world, surface, resources, films=video is not None)
        if video is not None:
            resources.callback(partial.unlink, missing_ok=True)
            camera = Camera(world, vehicle.geometry.wheelbase)
            with progress_display("replay") as shown:
                write_film(
                    partial, stage, motion, camera, start=given["from"], rate=rate, progress=shown
                )
            print(f"Film: {partial.replace(video)}")
            return
        stage.show(0.0)
        opened, began = window.open_window(stage.variables), time.monotonic()
        resources.callback(window.close_window, opened)
        say("It plays again and again. To end it, close the window or press Ctrl-C.")
        while opened.poll() is None:
            # It rests for a second at the end.
            stage.show((time.monotonic() - began) * rate % (log.duration + rate))
            time.sleep(FRAME / 2)


def _partial_of(video: Path) -> Path:
    """Where the film is written until it is whole, once it is known that it can be made."""
    if video.suffix.lower() != ".mp4" or video.is_dir():
        raise InputError(f"--video {video}: give a file name that ends in .mp4.")
    partial = video.with_name(f"{video.name}.partial")
    try:
        partial.touch()
        partial.unlink()
    except OSError as error:
        raise InputError(f"--video {video}: {error.strerror}. Choose another folder.") from None
    if not can_render():
        raise InputError(RENDERING_HELP)
    return partial
