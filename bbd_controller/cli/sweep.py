"""`bbd sweep`."""

from typing import Annotated

from typer import Option

import bbd_controller as bbd
from bbd_controller.api import terminal
from bbd_controller.cli import options
from bbd_controller.core.seeds import MAX_TRIALS


def sweep(
    name: options.Name,
    over: options.Over = None,
    measure: Annotated[
        str | None,
        Option(
            metavar="SCORE",
            help="Which score of `bbd evaluate` to draw. Default: success_rate, or else fitness.",
        ),
    ] = None,
    trials: Annotated[
        int, Option(min=2, max=MAX_TRIALS, metavar="N", help="Trials in each cell of the grid.")
    ] = 32,
    resume: options.Resume = False,
    robot: options.SimulatedRobot = "sim",
    physics: options.Physics = None,
    config: options.Config = None,
    assignments: options.Assignments = None,
    brain: options.Brain = None,
    seed: options.BatchSeed = 0,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    out: options.Out = None,
    figure_format: options.Format = "png",
    as_json: options.Json = False,
) -> None:
    """Score a brain over one or two settings: a table and a plot, with confidence intervals."""
    result = bbd.sweep(
        name,
        brain,
        over=over or [],
        measure=measure,
        trials=trials,
        robot=robot,
        physics=physics,
        config=config,
        settings=assignments,
        seed=seed,
        workers=workers,
        cluster=cluster,
        out=out or True,
        format=figure_format,
        resume=resume,
    )
    details = result.details
    lines = [*result.lines(), *filter(None, [details.get("note")])]
    lines += [f"Table: {details['table']}", f"Picture: {details['picture']}"]
    terminal.result(details, as_json, *lines)
