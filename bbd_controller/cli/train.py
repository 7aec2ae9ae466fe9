"""`bbd train`: trains a predictive brain on demonstrations."""

from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from bbd_controller.cli import batches, options, terminal
from bbd_controller.core.signals import Outcome

_DEMONSTRATIONS = Argument(
    metavar="[DEMONSTRATION]...",
    help="Bags, CSV or Webots .motion files, or folders of them. Default: a simulated tutor's.",
)


def train(
    name: options.Name,
    demonstrations: Annotated[list[Path] | None, _DEMONSTRATIONS] = None,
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
    from bbd_controller.cli.training_runs import TrainingCommand, TrainingOptions, run_training
    from bbd_controller.learning.training_run import CHECKPOINT
    from bbd_controller.runtime import train
    from bbd_controller.runtime.configure import configure

    train.require_trained(name)
    setup = configure(name, config, assignments or [], makes_brain=True)
    paths = demonstrations or []
    with terminal.progress("Reading the demonstrations") if paths else nullcontext():
        loaded = train.given_demonstrations(
            setup, paths, lambda text: terminal.notify(f"warning: {text}")
        )
    command = batches.command(["train", name, *(p.name for p in paths)], config, [], assignments)

    def work(seed: int, cores: int) -> Any:
        return partial(train.train_in, setup, loaded, seed, f"{command} --seed {seed}")

    task = TrainingCommand(
        label=f"train-{name}",
        kind="training",
        record=CHECKPOINT,
        work=work,
        settings=train.identity(setup, loaded),
        length={key: setup.origin_settings[key] for key in train.LENGTH},
        loss=lambda run: run["held_out_error" if run["held_out"] else "error"],
        describe=_describe,
        completed=_completed,
    )
    run_training(task, TrainingOptions(seed, runs, resume, workers, cluster, out, as_json))


def _describe(run: Outcome) -> str:
    held = run["held_out"]
    tested = f"{run['held_out_error']:.4f} on {held} held out" if held else "none was held out"
    return f"RMS error {run['error']:.4f} on {run['takes'] - held} learnt; {tested}."


def _completed(run: Outcome) -> tuple[Outcome, str]:
    movements = f"Movements: {', '.join(run['movements'])}.\n" if run.get("movements") else ""
    return run, f"{movements}Brain: {run['brain']}"
