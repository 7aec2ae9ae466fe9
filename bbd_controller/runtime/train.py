"""Trains a predictive brain on demonstrations, with its checkpoint and result in a folder."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from bbd_controller import __version__
from bbd_controller.core.brain_file import save_brain
from bbd_controller.core.config import changed
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import PACKAGE_DIR
from bbd_controller.core.log import OnProgress
from bbd_controller.core.signals import Outcome
from bbd_controller.experiments import BRAIN_FILE, EXPERIMENTS
from bbd_controller.learning.descent import Progress
from bbd_controller.learning.training_run import (
    CHECKPOINT,
    Checkpoint,
    TrainingRun,
    train_with_checkpoint,
)
from bbd_controller.recording.demonstrations.loading import read_demonstrations
from bbd_controller.recording.demonstrations.samples import Demonstration
from bbd_controller.recording.demonstrations.settings import SignalsConfig
from bbd_controller.runtime.registry import load_experiment
from bbd_controller.runtime.setup import Setup

LENGTH = "training.epochs", "training.rate"  # Settings that may change on resuming.
# Settings that must match a checkpoint's, as must the demonstrations.
_IDENTITY = "rate_hz", "taught_joints", "network.", "training.batch", "training.held_out"


def require_trained(name: str) -> None:
    load_experiment(name)
    folder = PACKAGE_DIR / "experiments"
    trained = [each for each in EXPERIMENTS if (folder / each / "training.py").exists()]
    if name not in trained:
        names = ", ".join(sorted(trained))
        raise UserError(f"{name} is not trained from demonstrations; these are: {names}")


def given_demonstrations(
    setup: Setup, paths: Sequence[Path], warn: Callable[[str], None]
) -> tuple[Setup, list[Demonstration]]:
    """Return them, and the setup with the joints that they name."""
    if not paths:
        config = setup.config
        if isinstance(config, SignalsConfig) and (config.joints.urdf or not config.taught_joints):
            raise UserError("give demonstrations: the simulated tutor moves only a NAO's right arm")
        return setup, []
    if not isinstance(setup.config, SignalsConfig):
        raise UserError(f"{setup.name} learns from its own simulation, and takes no files")
    loaded = read_demonstrations(paths, setup.config, warn)
    config = changed(setup.config, {"taught_joints": loaded[0].joints}, "")
    return replace(setup, config=config), loaded


def identity(setup: Setup, demonstrations: Sequence[Demonstration]) -> dict[str, Any]:
    settings = {key: value for key, value in setup.origin_settings.items() if key not in LENGTH}
    data = b"".join(each.movement.encode() + each.values.tobytes() for each in demonstrations)
    return {"experiment": setup.name, **settings, "checksum": zlib.crc32(data)}


def train_in(
    setup: Setup,
    demonstrations: list[Demonstration],
    seed: int,
    command: str,
    folder: Path,
    show: OnProgress,
) -> Outcome:
    """Start or resume a training in a folder. Given no demonstrations, it simulates some."""
    show(0.0, "preparing the demonstrations")
    module = import_module(f"bbd_controller.experiments.{setup.name}.training")
    run: TrainingRun = module.make_training_run(setup.config, demonstrations, seed)
    settings, epochs = setup.origin_settings, setup.config.training.epochs
    fixed = {key: value for key, value in settings.items() if key.startswith(_IDENTITY)}
    fixed = {"experiment": setup.name, "seed": seed, **fixed, **run.facts}
    checkpoint = Checkpoint(folder / CHECKPOINT, fixed)

    def on_progress(stage: int, now: Progress) -> None:
        prefix = f"stage {stage + 1} of {run.stages}, " * (run.stages > 1)
        text = f"{prefix}epoch {now.epoch} of {epochs}, error {now.error:.4f}"
        show((stage + now.epoch / epochs) / run.stages, text)

    done = train_with_checkpoint(run, setup.config.training, seed, checkpoint, on_progress)
    origin = {"command": command, "version": __version__, **run.facts, "config": settings}
    save_brain(folder / BRAIN_FILE, brain := run.brain(done, origin))
    error, held_out_error = run.errors(brain)
    return {"epochs": epochs, **run.facts, "error": error, "held_out_error": held_out_error}
