"""`bbd export`."""

import math
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from bbd_controller.api import terminal
from bbd_controller.cli import options
from bbd_controller.cli.view_options import open_recorded
from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.files import atomic, output_dir, user_path

_MAX_LENGTH_S = 30  # A longer run is sped up to this, unless a speed is given.
_OUTCOME_S = 2  # The last frame stays this long, so that its outcome can be read.
_MAX_GIF_PIXELS = 400_000_000  # A GIF is built in memory.


def export(
    path: options.Bag,
    file: Annotated[Path, Argument(metavar="FILE", help="The video: NAME.gif or NAME.mp4.")],
    start: options.Start = 0.0,
    duration: Annotated[
        float | None,
        Option(min=0.01, max=1e9, metavar="S", help="Show this many seconds of the run."),
    ] = None,
    speed: Annotated[
        float | None,
        Option(
            min=0.01,
            max=1e4,
            metavar="X",
            help=f"Playback speed. Default: 1, or to fit in {_MAX_LENGTH_S} s.",
        ),
    ] = None,
    width: Annotated[
        int, Option(min=200, max=3840, metavar="PIXELS", help="The video's width.")
    ] = 800,
    brain: options.OwnBrain = None,
    as_json: options.Json = False,
) -> None:
    """Make a GIF or an MP4 of a recorded run: the arena, the camera and the brain."""
    from bbd_controller.view import video

    if any(math.isnan(number or 0) for number in (start, duration, speed)):
        raise UserError("--start, --duration and --speed should be numbers")
    if (suffix := file.suffix.lower()) not in video.FRAMES_PER_S:
        raise UserError(f"the video's name should end in .gif or .mp4, which {file} does not")
    if (file := user_path(file).absolute()).exists():
        raise UserError(f"{file} exists already; choose another name")
    end_s = start + (duration or math.inf)
    with terminal.progress(f"Reading {path}") as show:
        recorded, _ = open_recorded(path, start, show, end_s, brain)
        with closing(recorded):
            length_s = min(end_s, recorded.times_s[-1]) - start
            speed = speed or max(1, math.ceil(length_s / _MAX_LENGTH_S))
            step_s = speed / video.FRAMES_PER_S[suffix]
            count = int(length_s / step_s + 1e-9) + 1
            if suffix == ".gif" and count * width**2 * 0.6 > _MAX_GIF_PIXELS:
                raise UserError(
                    f"{count:,} frames of that width are too many for a GIF: make an MP4, or use "
                    "--speed, --duration or --width"
                )
            times_s = [start + number * step_s for number in range(count)]
            if end_s >= (last_s := recorded.times_s[-1]) and recorded.at(last_s).ending:
                times_s += [last_s] * round(_OUTCOME_S * video.FRAMES_PER_S[suffix])
                count = len(times_s)

            def frames() -> Iterator[Any]:
                for number, frame in enumerate(video.pictures(recorded, times_s, speed, width)):
                    show(number / count, f"frame {number + 1:,} of {count:,}")
                    yield frame

            output_dir(file.parent, "", [])
            try:
                with atomic(file) as partial:
                    video.write_video(partial, frames())
            except OSError as error:
                raise Failure(f"{file} was not written: {error.strerror or error}") from None
    terminal.result({"film": str(file), "frames": count, "speed": speed}, as_json, f"Video: {file}")
