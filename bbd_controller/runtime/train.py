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
from bbd_controller.core.log import OnProgress
from bbd_controller.core.signals import Outcome
from bbd_controller.experiments import BRAIN_FILE, EXPERIMENTS
from bbd_controller.experiments.demonstration_common.config import DemonstrationConfig
from bbd_controller.experiments.demonstration_common.loading import read_demonstrations
from bbd_controller.learning.descent import Progress
from bbd_controller.learning.training_run import CHECKPOINT, Checkpoint, TrainingRun, follow
from bbd_controller.recording.demonstrations.samples import Demonstration
from bbd_controller.runtime.registry import load_experiment
from bbd_controller.runtime.setup import Setup

LENGTH = "training.epochs", "training.rate"  # A training may go on for longer, or at another rate.
# What a checkpoint must agree in, beside its takes.
_IDENTITY = "rate_hz", "taught_joints", "network.", "training.batch", "training.held_out"


def require_trained(name: str) -> None:
    load_experiment(name)
    trained = [
        each
        for each in EXPERIMENTS
        if (PACKAGE_DIR / "experiments" / each / "training.py").exists()
    ]
    if name not in trained:
        raise UserError(
            f"{name} is not trained from takes; these are: {', '.join(sorted(trained))}"
        )


def given_demonstrations(
    setup: Setup, paths: Sequence[Path], warn: Callable[[str], None]
) -> list[Demonstration]:
    if paths and not isinstance(setup.config, DemonstrationConfig):
        raise UserError(f"{setup.name} learns from its own simulation, and takes no files")
    return read_demonstrations(paths, setup.config, warn) if paths else []


def identity(setup: Setup, takes: Sequence[Demonstration]) -> dict[str, Any]:
    settings = {key: value for key, value in setup.origin_settings.items() if key not in LENGTH}
    summed = zlib.crc32(b"".join(take.movement.encode() + take.values.tobytes() for take in takes))
    return {"experiment": setup.name, **settings, "checksum": summed}


def train_in(
    setup: Setup,
    takes: list[Demonstration],
    seed: int,
    command: str,
    folder: Path,
    show: OnProgress,
) -> Outcome:
    """Begin a training in a folder, or go on with the one there. Without takes, it makes some."""
    show(0.0, "preparing the takes")
    teaching = import_module(f"bbd_controller.experiments.{setup.name}.training")
    course: TrainingRun = teaching.make_training_run(setup.config, takes, seed)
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
