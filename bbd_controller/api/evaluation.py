"""`evaluate`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bbd_controller.api import batches, terminal
from bbd_controller.api.session import session, whole_number
from bbd_controller.api.table import Table
from bbd_controller.core.brain import Brain, Learner
from bbd_controller.core.files import SUBJECT_FILE
from bbd_controller.core.seeds import MAX_BATCH_SEED, MAX_TRIALS, fresh_seeds
from bbd_controller.runtime.evaluate import evaluate_each, usual_trials
from bbd_controller.runtime.naming import PathLike, SettingsLike, assignments, make_setup


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation:
    """A brain's scores. Each is also an attribute, such as `success_rate` and `fitness`.

    Attributes:
        scores: What `bbd evaluate --json` prints. A time that never came is None.
        per_trial: Each trial's `seed`, `success`, `fitness` and other metrics. It is empty for an
            experiment whose trials are not separate episodes.
    """

    scores: dict[str, Any]
    per_trial: Table

    def __getattr__(self, name: str) -> Any:
        if name in (scores := vars(self).get("scores", {})):
            return scores[name]
        raise AttributeError(f"there is no score {name!r}; there are {', '.join(scores)}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.scores]

    def __repr__(self) -> str:
        scores = {k: v for k, v in self.scores.items() if k not in ("naive", "note")}
        width = max(25, *(len(key) + 2 for key in scores))
        return "\n".join(f"{key:{width}}{_as_text(value)}" for key, value in scores.items())


def evaluate(
    task: object,
    brain: object = None,
    *,
    trials: int | None = None,
    robot: PathLike = "sim",
    physics: str | None = None,
    config: PathLike | None = None,
    settings: SettingsLike | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: bool = True,
) -> Evaluation:
    """Score a brain on simulated trials that no evolution has seen.

    Args:
        task: An experiment's name, "file.py:NAME", your own task class or `Experiment`, or a
            Gymnasium environment or its id.
        brain: A shipped name, a file, "file.py:Class", a `Brain`, or your own class or object.
            By default, the task's own.
        trials: By default 1,000, or 100 if they run in Python.
        robot: The body to simulate: "sim", a robot's name, or its profile's file.
        physics: "kinematic" or "mujoco".
        config: A config file, or a shipped one's name.
        settings: Changes to the config, as `--set` makes: {"duration_s": 20}. Dicts may be nested,
            and values may be NumPy's.
        seed: Chooses the trials. `run` repeats any one, given its seed from `per_trial`.
        workers: The cores to use, with the same result. By default all.
        progress: Whether to show a progress bar, and notes about compiling.

    Returns:
        The scores, over all trials and for each.
    """
    with session(progress):
        seed, cores = whole_number("seed", seed, 0, MAX_BATCH_SEED), batches.cores(workers)
        setup = make_setup(task, brain, robot, config, assignments(settings, physics))
        file, runner = setup.load(seed)
        trials = usual_trials(setup, file) if trials is None else trials
        seeds = fresh_seeds(seed, trials := whole_number("trials", trials, 1, MAX_TRIALS))
        with terminal.progress(f"Running {trials} trials") as show:
            scores, each = evaluate_each(setup, file, seeds, cores, show, workers is None)
        table = Table()
        if each:
            columns = {"success": each.success, "fitness": each.fitness, **each.metrics}
            table |= {name: np.asarray(c, float) for name, c in columns.items() if np.ndim(c) == 1}
            table = Table({"seed": seeds.astype(np.int64)} | table)
        facts = {"trials": trials, "steps_per_trial": setup.config.ticks}
        return Evaluation(facts | scores | untrained_note(setup.name, runner.brain), table)


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(map(_as_text, value)) or "none"
    return "never" if value is None else str(round(value, 4) if isinstance(value, float) else value)


def untrained_note(name: str, brain: Brain) -> dict[str, Any]:
    """Return JSON keys that say whether a learning brain is still untrained."""
    if not isinstance(brain, Learner):
        return {}
    if not brain.is_naive:
        return {"naive": False}
    note = (
        "This subject is naive: it had learned nothing before these trials. "
        f"Teach one with `bbd run {name} --no-ros --out taught`, and score it with "
        f"`--brain taught/{SUBJECT_FILE}`."
    )
    return {"naive": True, "note": note}
