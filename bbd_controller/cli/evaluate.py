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
        Option(
            min=1, max=MAX_TRIALS, metavar="N", help="Default: 1000, or 100 if they run slowly."
        ),
    ] = None,
    robot: options.Robot = "sim",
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
    from bbd_controller.runtime.evaluate import evaluate as score_brain
    from bbd_controller.runtime.fusion import Fusion
    from bbd_controller.runtime.naming import make_setup

    assignments = options.with_physics(assignments, physics)
    setup = make_setup(name, brain, robot, config, assignments)
    file, runner = setup.load(seed)
    is_fast = not file.code and (setup.experiment.evaluate or Fusion.of(setup, file.header))
    trials, workers = trials or (1000 if is_fast else 100), batches.cores(workers)
    with terminal.progress(f"Running {trials} trials") as show:
        scores = score_brain(setup, file, fresh_seeds(seed, trials), workers, show)
    result = {"trials": trials, "steps_per_trial": setup.config.ticks, **scores}
    width = max(25, *(len(key) + 2 for key in result))
    lines = [f"{key:{width}}{_as_text(value)}" for key, value in result.items()]
    if failed := scores.get("first_failed_seeds"):
        lines.append(
            f"To watch one, give `bbd run` this brain and settings, and --seed {failed[0]}."
        )
    fields, notes = untrained_note(name, runner.brain)
    terminal.result(result | fields, as_json, *lines, *notes)


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(map(_as_text, value)) or "none"
    return "never" if value is None else str(round(value, 4) if isinstance(value, float) else value)


def untrained_note(name: str, brain: "Brain") -> tuple[dict[str, Any], list[str]]:
    """Return JSON keys and lines that say whether a learning brain is still untrained."""
    from bbd_controller.core.brain import Learner

    if not isinstance(brain, Learner):
        return {}, []
    if not brain.is_naive:
        return {"naive": False}, []
    note = (
        "This subject is naive: it had learned nothing before these trials. "
        f"Teach one with `bbd run {name} --no-ros --out taught`, and score it with "
        f"`--brain taught/{SUBJECT_FILE}`."
    )
    return {"naive": True, "note": note}, [note]
