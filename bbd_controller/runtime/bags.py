"""Opening the bag of a run."""

import re
from pathlib import Path

import numpy as np

from bbd_controller.brains import open_brain, own_spec
from bbd_controller.brains.own.file import lacks_code
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import flatten
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import BAG_FOLDER
from bbd_controller.recording.bag import Bag
from bbd_controller.recording.manifest import Manifest, Run, code_wanted, read_run
from bbd_controller.recording.run_bag import RunBag
from bbd_controller.runtime.registry import find_brain
from bbd_controller.runtime.setup import Setup
from bbd_controller.sim.urdf import describe, mounts


def open_bag(setup: Setup, seed: int, folder: Path, now_ns: int) -> RunBag:
    config = setup.config
    manifest = Manifest(
        experiment=setup.label,
        description=setup.experiment.describe(),
        # A bag is shared; this computer's paths need not be.
        robot=re.sub("^(sim:)?.*/", r"\1", setup.robot),
        namespace=setup.namespace,
        seed=seed,
        period_ns=config.period_ns,
        config=flatten(config) | {"brain": setup.brain_label},
        scenery=setup.experiment.scenery(config, seed) if setup.simulated else None,
    )
    run = Run(manifest, setup.brain_file, now_ns)
    bag = RunBag(folder / BAG_FOLDER, run, setup.message_type, config.joint_model.joints)
    if setup.simulated:
        bag.write_body(describe(config), mounts(config))
    return bag


def given_brain(typed: str | None) -> BrainFile | None:
    return open_brain(find_brain(typed)) if typed else None


def open_run(bag: Bag, brain: str | None) -> tuple[Run | None, str | None]:
    """Return a bag's run for a replay, and `brain` unless it is only the code of the bag's own."""
    given = given_brain(brain)
    run = read_run(bag, given)
    if run and not given and lacks_code(run.brain):
        raise UserError(f"{bag.path} cannot be replayed: {code_wanted(run.brain)}")
    if not (run and given and run.brain.code):
        return run, brain
    has_values = bool((spec := own_spec(find_brain(str(brain)))) and spec.values)
    is_same = all(np.array_equal(v, run.brain.arrays[name]) for name, v in given.arrays.items())
    return run, brain if has_values and not is_same else None
