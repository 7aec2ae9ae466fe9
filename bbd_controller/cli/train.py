"""`bbd train`: trains a predictive brain on demonstrations."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

import bbd_controller as bbd
from bbd_controller.api import terminal
from bbd_controller.cli import options
from bbd_controller.cli.made_brains import Printed, of_runs, showing_finished

_DEMONSTRATIONS = Argument(
    metavar="[DEMONSTRATION]...",
    help="Bags, CSV or Webots .motion files, or folders of them. Default: a simulated tutor's.",
)


def train(
    name: options.Name,
    demonstrations: Annotated[list[Path] | None, _DEMONSTRATIONS] = None,
    robot: options.SimulatedRobot = "sim",
    runs: options.Runs = None,
    resume: options.Resume = False,
    config: options.Config = None,
    assignments: options.Assignments = None,
    seed: options.BatchSeed = 0,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Train a predictive brain. After a kill, repeat the command with --resume."""
    from bbd_controller.api.training_runs import SUMMARY

    def show(made: Any) -> None:
        if isinstance(made, bbd.Brain):
            result, lines = _of_brain(made)
        else:
            result, lines = of_runs(made, [f"seed {n}" for n in made.scores["seed"]], _of_brain)
            result["summary"] = str(made.folder / SUMMARY)
        terminal.result(result, as_json, *lines)

    given: dict[str, Any] = {"runs": runs, "config": config, "settings": assignments, "seed": seed}
    given |= {"workers": workers, "cluster": cluster, "out": out or True, "resume": resume}
    with showing_finished(show):
        show(bbd.train(name, demonstrations or [], robot=robot, **given))


def _of_brain(brain: "bbd.Brain") -> Printed:
    run, held = brain.metrics, brain.metrics["held_out"]
    tested = f"{run['held_out_error']:.4f} on {held} held out" if held else "none was held out"
    lines = [f"RMS error {run['error']:.4f} on {run['takes'] - held} demonstrations; {tested}."]
    lines += [f"Movements: {', '.join(run['movements'])}."] if run.get("movements") else []
    if rhythms := run.get("rhythms"):
        lines += [f"These end in motion, so a run goes on with them: {', '.join(rhythms)}."]
    return {"brain": str(brain.path), **run}, [*lines, f"Brain: {brain.path}"]
