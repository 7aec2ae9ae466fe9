"""`bbd evaluate`."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from bbd_controller.cli import batches, options, terminal
from bbd_controller.core.files import SUBJECT_FILE
from bbd_controller.core.seeds import MAX_TRIALS, fresh_seeds

if TYPE_CHECKING:
    from bbd_controller.core.brain import Brain


def evaluate(
    name: options.Name,
    trials: Annotated[
        int | None,
        Option(min=1, max=MAX_TRIALS, metavar="N", help="Default: 1000; 100 for your own brain."),
    ] = None,
    robot: options.Robot = "sim",
    config: options.Config = None,
    assignments: options.Assignments = None,
    brain: options.Brain = None,
    seed: options.BatchSeed = 0,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Score a brain on simulated trials that no evolution has seen."""
    from bbd_controller.runtime.evaluate import evaluate as score_brain

    setup = batches.simulated_setup(name, config, assignments, robot, brain)
    file, runner = setup.load(seed)
    trials, workers = trials or (100 if file.code else 1000), batches.cores(workers)
    with terminal.progress(f"Running {trials} trials") as show:
        scores = score_brain(setup, file, fresh_seeds(seed, trials), workers, show)
    result = {"trials": trials, "steps_per_trial": setup.config.ticks, **scores}
    shown = {key: round(v, 4) if isinstance(v, float) else v for key, v in result.items()}
    lines = [f"{key:25}{'never' if value is None else value}" for key, value in shown.items()]
    facts, notes = naivety(name, runner.brain)
    terminal.result(result | facts, as_json, "\n".join(lines + notes))


def naivety(name: str, brain: "Brain") -> tuple[dict[str, Any], list[str]]:
    """Return JSON keys and lines that say whether a brain which learns has yet to be taught."""
    from bbd_controller.core.brain import Learner

    if not isinstance(brain, Learner):
        return {}, []
    if not brain.is_naive:
        return {"naive": False}, []
    note = (
        "This subject is naive: it has learned nothing, and does not learn in these trials. "
        f"Teach one with `bbd run {name} --no-ros --out taught`, and score it with "
        f"`--brain taught/{SUBJECT_FILE}`."
    )
    return {"naive": True, "note": note}, [note]
