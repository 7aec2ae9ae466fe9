"""`bbd evaluate`."""

from typing import Annotated

from typer import Option

import bbd_controller as bbd
from bbd_controller.api import terminal
from bbd_controller.cli import options
from bbd_controller.core.seeds import MAX_TRIALS


def evaluate(
    name: options.Name,
    trials: Annotated[
        int | None,
        Option(
            min=1,
            max=MAX_TRIALS,
            metavar="N",
            help="How many trials. Default: 1000, or 100 if they run in Python.",
        ),
    ] = None,
    robot: options.SimulatedRobot = "sim",
    physics: options.Physics = None,
    config: options.Config = None,
    assignments: options.Assignments = None,
    brain: options.Brain = None,
    seed: options.BatchSeed = 0,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Score a brain on simulated trials that no evolution has seen.

    Prints the task's metrics. For most tasks these include success_rate, fitness (higher is
    better) and first_failed_seeds, each of which `bbd run --seed` repeats.
    """
    result = bbd.evaluate(
        name,
        brain,
        trials=trials,
        robot=robot,
        physics=physics,
        config=config,
        settings=assignments,
        seed=seed,
        workers=workers,
    )
    scores, lines = result.scores, [repr(result)]
    if failed := scores.get("first_failed_seeds"):
        lines.append(
            f"To watch one, give `bbd run` this brain and settings, and --seed {failed[0]}."
        )
    terminal.result(scores, as_json, *lines, *filter(None, [scores.get("note")]))
