"""`bbd train`: a predictive brain from a tutor's takes."""

import shlex
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from bbd_controller import __version__
from bbd_controller.cli import options, terminal
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import PACKAGE_DIR, output_dir

_BRAIN_FILE = "brain.npz"
_TAKES = Argument(
    metavar="[TAKE]...",
    help="Bags from `bbd tutor`, CSV files, or folders of them. Default: a simulated tutor's.",
)
# What a checkpoint must agree in. A training may go on for longer, or at another rate.
_IDENTITY = "rate_hz", "taught_joints", "network.", "training.batch", "training.held_out"


def train(
    name: options.Name,
    takes: Annotated[list[Path] | None, _TAKES] = None,
    resume: Annotated[
        bool, Option("--resume", help="Go on with the training in --out, or else the newest.")
    ] = False,
    config: options.Config = None,
    assignments: options.Assignments = None,
    seed: options.BatchSeed = 0,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Train a predictive brain. After a kill, repeat the command with --resume."""
    from bbd_controller.core.brain_file import save_brain
    from bbd_controller.core.config import flatten
    from bbd_controller.experiments.setup import configure, load_experiment
    from bbd_controller.learning.course import CHECKPOINT, Checkpoint, follow

    load_experiment(name)
    trained = sorted(path.parent.name for path in PACKAGE_DIR.glob("experiments/*/teaching.py"))
    if name not in trained:
        raise UserError(f"{name} is not trained from takes; these are: {', '.join(trained)}")
    settings = configure(name, config, assignments or []).config
    with terminal.progress("Reading the takes" if takes else "Simulating the takes"):
        course = import_module(f"bbd_controller.experiments.{name}.teaching").make_course(
            settings, takes or [], seed, lambda problem: terminal.remark(f"warning: {problem}")
        )
    label, flat = f"train-{name}", flatten(settings, defaults=False)
    folder = _to_resume(out, label) if resume else output_dir(out, label, [_BRAIN_FILE, CHECKPOINT])
    identity = {key: value for key, value in flat.items() if key.startswith(_IDENTITY)}
    checkpoint = Checkpoint(
        folder / CHECKPOINT, {"experiment": name, "seed": seed, **identity, **course.facts}
    )
    epochs = settings.training.epochs
    with terminal.progress(f"Training in {folder}") as show:

        def tell(stage: int, now: Any) -> None:
            level = f"level {stage + 1}, " * (course.stages > 1)
            text = f"{level}epoch {now.epoch} of {epochs}, error {now.error:.4f}"
            show((stage + now.epoch / epochs) / course.stages, text)

        done = follow(course, settings.training, seed, checkpoint, tell)

    del flat["brain"]
    words = ["bbd", "train", name, *(take.name for take in takes or [])]
    words += ["--config", Path(config).name] if config else []
    words += [word for assignment in assignments or [] for word in ("--set", assignment)]
    origin = {"command": shlex.join([*words, "--seed", str(seed)]), "version": __version__}
    brain = course.brain(done, {**origin, **course.facts, "config": flat})
    path = folder / _BRAIN_FILE
    save_brain(path, brain)
    error, held_out_error = course.errors(brain)
    held = course.facts["held_out"]
    tested = f"{held_out_error:.4f} on {held} held out" if held else "none was held out"
    lines = [f"RMS error {error:.4f} on {course.facts['takes'] - held} learnt; {tested}."]
    if movements := course.facts.get("movements"):
        lines.insert(0, f"Movements: {', '.join(movements)}.")
    result = {"brain": str(path), "epochs": epochs, **course.facts}
    result |= {"error": error, "held_out_error": held_out_error}
    terminal.result(result, as_json, "\n".join([*lines, f"Brain: {path}"]))


def _to_resume(out: Path | None, label: str) -> Path:
    from bbd_controller.learning.course import CHECKPOINT

    wanted = out.expanduser() / CHECKPOINT if out else Path("runs", f"{label}-*", CHECKPOINT)
    found = [path for path in ([wanted] if out else Path().glob(str(wanted))) if path.exists()]
    if not found:
        raise UserError(f"there is no training to resume: no {wanted}")
    return max(found, key=lambda path: path.stat().st_mtime_ns).parent.resolve()
