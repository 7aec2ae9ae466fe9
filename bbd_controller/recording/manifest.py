"""The topic names in a run's bag, and the manifest that describes the run."""

from dataclasses import replace
from importlib.metadata import version
from io import BytesIO
from itertools import chain, islice
from platform import machine, python_version
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, field_validator

from bbd_controller import __version__
from bbd_controller.brains.own.file import change_since, is_same_class, misfit
from bbd_controller.core.brain_file import BrainFile, read_brain
from bbd_controller.core.errors import UserError
from bbd_controller.core.scene import is_near
from bbd_controller.core.seeds import MAX_SEED
from bbd_controller.core.signals import NS_PER_S, Scenery
from bbd_controller.core.versions import read_versioned
from bbd_controller.messages import cdr
from bbd_controller.recording.bag import Bag
from bbd_controller.recording.ticks import BAG_FORMAT

# Prefix of every recorded topic, sensors included: if a bag is played near a live robot, an old
# scan could hide an obstacle, and an old command could move the robot.
RECORDED = "recorded"
MANIFEST, BRAIN_FILE, OUTCOME = "run/manifest", "run/brain_file", "run/outcome"
TICKS, REQUESTED, APPLIED = "brain/ticks", "brain/cmd_vel", "cmd_vel"
EFFECTORS, PICTURES = "cmd_effectors", "camera/image_raw/compressed"
GATE_STATE, DIAGNOSTICS = "safety_gate/state", "diagnostics"
_FIRST_MESSAGES = 1000  # The manifest is first, but conversion may reorder equal times.


def library_versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "numba", "llvmlite")}
    versions = {"bbd_controller": __version__, "python": python_version(), **libraries}
    return versions | {"cpu": machine()}


class Manifest(BaseModel):
    format_version: int = BAG_FORMAT
    experiment: str
    description: str = ""
    robot: str
    namespace: str
    seed: int = Field(ge=0, le=MAX_SEED)
    period_ns: int = Field(ge=NS_PER_S // 1000, le=NS_PER_S)  # Some brains' work grows with it.
    config: dict[str, Any]  # Only displayed. Replay ignores it, so settings can change.
    scenery: Scenery | None  # Known only in simulation.
    versions: dict[str, str] = Field(default_factory=library_versions)

    @field_validator("scenery")
    @classmethod
    def _is_finite(cls, scenery: Scenery | None) -> Scenery | None:
        if scenery is None:
            return None
        points_m = scenery.goal_m or (), *scenery.walls_m, *scenery.segments_m
        if not is_near(scenery.goal_radius_m, *chain(*points_m, *chain(*scenery.objects_m))):
            raise ValueError("it is not finite")
        return scenery

    def topic(self, name: str) -> str:
        return f"{self.namespace.rstrip('/')}/{RECORDED}/{name}"


class Run(NamedTuple):
    manifest: Manifest
    brain: BrainFile
    start_ns: int  # When recording began. Times that users see count from here.


def code_wanted(brain: BrainFile) -> str:
    source = brain.header.source or "file.py:Class"
    return (
        f"its brain is {source}, and a bag never loads code; give it with --brain {source} "
        f'(in Python, brain="{source}")'
    )


def read_run(bag: Bag, given: BrainFile | None = None) -> Run | None:
    """Return the run's manifest and brain, or None if another tool recorded the bag.

    A user's brain gets its code from `given`, if that is of the same class.
    """
    found: dict[str, Any] = {}
    for topic, time_ns, data in islice(bag.messages(), _FIRST_MESSAGES):
        for name, type_name in ((MANIFEST, cdr.STRING), (BRAIN_FILE, cdr.OCTETS)):
            if topic.name.endswith(f"/{RECORDED}/{name}") and topic.type_name == type_name:
                found[name] = getattr(cdr.decode(data, type_name), "data", None)
                start_ns = time_ns
        if len(found) == 2:
            break
    if MANIFEST not in found:
        return None
    try:
        manifest = read_versioned(Manifest, found[MANIFEST] or "", str(bag.path))
    except ValueError:
        raise UserError(f"{bag.path} is damaged: its manifest cannot be read") from None
    if found.get(BRAIN_FILE) is None:
        bag.add_problem("the bag's brain is lost, so it is read like another tool's bag")
        return None
    brain = read_brain(BytesIO(found[BRAIN_FILE]), f"the brain in {bag.path}")
    if given and given.code and is_same_class(brain, given):
        if change := change_since(brain, given, "this bag was recorded"):
            bag.add_problem(change)
        if problem := misfit(brain, given.code):
            bag.add_problem(f"{problem}, so this is another brain than the bag's")
        else:
            brain = replace(brain, code=given.code)
    return Run(manifest, brain, start_ns)
