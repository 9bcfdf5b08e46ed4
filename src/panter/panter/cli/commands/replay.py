"""Watch a recording in the Gazebo window, or make a film of it.

It shows the motion that was recorded, and simulates nothing. The vehicle is the recorded one, which
--set changes and --vehicle replaces.
"""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import rich_click as click

from panter.calibration.recorded import recorded_surface, recorded_world
from panter.cli import log_options, options
from panter.cli.log_vehicle import log_vehicle
from panter.cli.messages import print_message, progress_display
from panter.replay.film_file import check_film_path, film_draft
from panter.replay.motion import Motion
from panter.simulation.engines import window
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
@options.option("--world", "WORLD", "If the recording's own world has moved or changed.")
@options.bundle(log_options.span, options.vehicle)
def command(recording: Path, video: Path | None, rate: float, **given: Any) -> None:
    (log,) = log_options.chosen_logs([recording], given | {"map": ()})
    motion, source = Motion(log), log_vehicle(given, [log])
    vehicle, world = source.vehicle, recorded_world(log, given["world"])
    surface = recorded_surface(log, None, vehicle)
    if video is None:
        window.check_window_can_open()
    else:
        check_film_path(video)
        if not can_render():
            raise InputError(RENDERING_HELP)
    print_message(source.sentence)
    # These bring in Gazebo and the encoder, which a mistake above need not wait for.
    from panter.replay.film import Camera, write_film
    from panter.replay.stage import FRAME, Stage

    with ExitStack() as resources:
        stage = Stage(motion, vehicle, world, surface, resources, films=video is not None)
        if video is not None:
            camera = Camera(world, vehicle.geometry.wheelbase)
            with film_draft(video) as draft, progress_display("replay") as shown:
                write_film(
                    draft, stage, motion, camera, start=given["from"], rate=rate, progress=shown
                )
            print(f"Film: {video}")
            return
        stage.show(0.0)
        opened, began = window.open_window(stage.variables), time.monotonic()
        resources.callback(window.close_window, opened)
        print_message("It plays again and again. To end it, close the window or press Ctrl-C.")
        while opened.poll() is None:
            # It rests for a second at the end.
            stage.show((time.monotonic() - began) * rate % (log.duration + rate))
            time.sleep(FRAME / 2)
