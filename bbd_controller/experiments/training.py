"""Training a predictive brain in a folder, on a tutor's takes."""

import zlib
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from bbd_controller import __version__
from bbd_controller.core.brain_file import save_brain
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import PACKAGE_DIR
from bbd_controller.experiments import BRAIN_FILE
from bbd_controller.experiments.base import OnProgress, Outcome
from bbd_controller.experiments.finding import load_experiment
from bbd_controller.experiments.setup import Setup
from bbd_controller.experiments.taught.config import TaughtConfig
from bbd_controller.experiments.taught.samples import Take
from bbd_controller.experiments.taught.takes import read_takes
from bbd_controller.learning.course import CHECKPOINT, Checkpoint, Course, follow
from bbd_controller.learning.descent import Progress

LENGTH = "training.epochs", "training.rate"  # A training may go on for longer, or at another rate.
# What a checkpoint must agree in, beside its takes.
_IDENTITY = "rate_hz", "taught_joints", "network.", "training.batch", "training.held_out"


def require_trained(name: str) -> None:
    load_experiment(name)
    trained = sorted(path.parent.name for path in PACKAGE_DIR.glob("experiments/*/teaching.py"))
    if name not in trained:
        raise UserError(f"{name} is not trained from takes; these are: {', '.join(trained)}")


def given_takes(setup: Setup, paths: Sequence[Path], warn: Callable[[str], None]) -> list[Take]:
    if paths and not isinstance(setup.config, TaughtConfig):
        raise UserError(f"{setup.name} learns from its own simulation, and takes no files")
    return read_takes(paths, setup.config, warn) if paths else []


def identity(setup: Setup, takes: Sequence[Take]) -> dict[str, Any]:
    settings = {key: value for key, value in setup.origin_settings.items() if key not in LENGTH}
    summed = zlib.crc32(b"".join(take.movement.encode() + take.values.tobytes() for take in takes))
    return {"experiment": setup.name, **settings, "checksum": summed}


def train_in(
    setup: Setup, takes: list[Take], seed: int, command: str, folder: Path, show: OnProgress
) -> Outcome:
    """Begin a training in a folder, or go on with the one there. Without takes, it makes some."""
    show(0.0, "preparing the takes")
    teaching = import_module(f"{__package__}.{setup.name}.teaching")
    course: Course = teaching.make_course(setup.config, takes, seed)
    settings, epochs = setup.origin_settings, setup.config.training.epochs
    fixed = {key: value for key, value in settings.items() if key.startswith(_IDENTITY)}
    checkpoint = Checkpoint(
        folder / CHECKPOINT, {"experiment": setup.name, "seed": seed, **fixed, **course.facts}
    )

    def tell(stage: int, now: Progress) -> None:
        lesson = f"lesson {stage + 1} of {course.stages}, " * (course.stages > 1)
        text = f"{lesson}epoch {now.epoch} of {epochs}, error {now.error:.4f}"
        show((stage + now.epoch / epochs) / course.stages, text)

    done = follow(course, setup.config.training, seed, checkpoint, tell)
    origin = {"command": command, "version": __version__, **course.facts, "config": settings}
    save_brain(folder / BRAIN_FILE, brain := course.brain(done, origin))
    error, held_out_error = course.errors(brain)
    return {"epochs": epochs, **course.facts, "error": error, "held_out_error": held_out_error}
