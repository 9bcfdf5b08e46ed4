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
from panter.replay.film_file import check_film_path, partial_film
from panter.replay.motion import RecordedMotion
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
def command(recording: Path, video: Path | None, rate: float, **arguments: Any) -> None:
    (log,) = log_options.chosen_logs([recording], arguments | {"map": ()})
    motion, source = RecordedMotion(log), log_vehicle(arguments, [log])
    vehicle, world = source.vehicle, recorded_world(log, arguments["world"])
    surface = recorded_surface(log, None, vehicle)
    if video is None:
        window.check_window_can_open()
    else:
        check_film_path(video)
        if not can_render():
            raise InputError(RENDERING_HELP)
    print_message(source.sentence)
    # These import Gazebo and the video encoder, which are slow to load. So the checks come first.
    from panter.replay.film import Camera, write_film
    from panter.replay.scene import FRAME_PERIOD, ReplayScene

    with ExitStack() as resources:
        scene = ReplayScene(
            motion, vehicle, world, surface, resources, is_filming=video is not None
        )
        if video is not None:
            camera = Camera(world, vehicle.geometry.wheelbase)
            with partial_film(video) as partial_path, progress_display("replay") as progress:
                write_film(
                    partial_path,
                    scene,
                    motion,
                    camera,
                    start=arguments["from"],
                    rate=rate,
                    progress=progress,
                )
            print(f"Film: {video}")
            return
        scene.show(0.0)
        window_process, start_time = window.open_window(scene.environment), time.monotonic()
        resources.callback(window.close_window, window_process)
        print_message("It plays again and again. To end it, close the window or press Ctrl-C.")
        while window_process.poll() is None:
            # The picture stands still for a second at the end, and then the recording starts again.
            scene.show((time.monotonic() - start_time) * rate % (log.duration + rate))
            time.sleep(FRAME_PERIOD / 2)
