"""`bbd replay`."""

from typing import Annotated

from typer import Exit, Option

import bbd_controller as bbd
from bbd_controller.api import terminal
from bbd_controller.api.run_options import view_address
from bbd_controller.cli import options, view_options
from bbd_controller.core.errors import UserError


def replay(
    path: options.Bag,
    start: options.Start = 0.0,
    brain: options.Brain = None,
    assignments: options.Assignments = None,
    experiment: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Run this experiment's brain over the sensor topics, as for another tool's bag.",
        ),
    ] = None,
    topics: Annotated[
        list[str] | None,
        Option("--topic", metavar="INPUT=TOPIC", help="Read an input from this topic of the bag."),
    ] = None,
    config: options.Config = None,
    seed: Annotated[int | None, options.SEED] = None,
    view: view_options.View = False,
    view_at: view_options.ViewAt = None,
    out: options.Out = None,
    figure_format: options.Format = "png",
    as_json: options.Json = False,
) -> None:
    """Check that a bag replays bit for bit, or see where another brain would have diverged."""
    from bbd_controller.api.replaying import require_start, verdict_fields

    require_start(start)
    if view or view_at is not None:
        is_drawn = out or figure_format != "png"
        if assignments or experiment or topics or config or is_drawn or seed is not None:
            raise UserError(
                "--view shows a run as it was recorded, and takes only --start, --brain"
            )
        address = view_address(view if view_at is None else view_at)
        assert address is not None
        verdict = view_options.play(path, start, address, brain)
        terminal.result(verdict_fields(verdict), as_json, str(verdict))
        return
    result = bbd.replay(
        path,
        brain,
        settings=assignments,
        start_s=start,
        task=experiment,
        topics=topics,
        config=config,
        seed=seed,
        out=out or True,
        format=figure_format,
    )
    details = result.details
    files = [f"{key.title()}: {details[key]}" for key in ("table", "picture") if key in details]
    terminal.result(details, as_json, result.text, *files)
    if not (files or result.identical):  # With files, a difference is what was asked for.
        raise Exit(1)
