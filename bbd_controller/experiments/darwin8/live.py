"""A subject tick by tick: the brain's side, and the whole loop in one process."""

import numpy as np

from bbd_controller.adapters.cochleae import SOUND, Cochleae
from bbd_controller.adapters.colour_retina import COLOUR, ColourRetina
from bbd_controller.brains.started import started
from bbd_controller.core.brain import Brain, Tunable, match_channels
from bbd_controller.core.brain_file import OWN, BrainFile
from bbd_controller.core.config import changed, flatten
from bbd_controller.core.errors import UserError
from bbd_controller.core.runner import InputAdapter, TickRunner
from bbd_controller.core.signals import AUDIO_TOPIC, IMAGE_TOPIC, Outcome
from bbd_controller.experiments.base import Score
from bbd_controller.experiments.darwin8.config import Darwin8Config
from bbd_controller.experiments.darwin8.orienting import Orienting
from bbd_controller.experiments.darwin8.task import Darwin8World
from bbd_controller.experiments.darwin_common.ears import MaybeDeaf
from bbd_controller.runtime.episode import Loop

NO_LESSONS = {"protocol.lessons": 0, "tuning.learning": False}
_MOST = 0.5


class LookingRunner(TickRunner):
    def __init__(self, config: Darwin8Config, brain: Brain) -> None:
        inputs: list[InputAdapter] = [ColourRetina(), Cochleae(config.microphone)]
        super().__init__(brain, inputs, Orienting(config))


class RobotRunner(MaybeDeaf, LookingRunner):
    def __init__(self, config: Darwin8Config, brain: Brain) -> None:
        super().__init__(config, brain)
        self.optional_topics = (AUDIO_TOPIC,)

    @property
    def topics(self) -> list[str]:
        return [IMAGE_TOPIC]


def _started(config: Darwin8Config, file: BrainFile, seed: int) -> Brain:
    if file.header.family != OWN:  # Or another experiment's brain would be refused for its tuning.
        match_channels("inputs", file.header.inputs, (COLOUR, SOUND))
    return started(file, config.dt_s, seed, config.tuning)


def make_runner(config: Darwin8Config, file: BrainFile, seed: int) -> LookingRunner:
    return LookingRunner(config, _started(config, file, seed))


def make_real_runner(config: Darwin8Config, file: BrainFile, seed: int) -> RobotRunner:
    return RobotRunner(config, _started(config, file, seed))


class Looking(Loop):
    """A brain, as it is now, in a new room."""

    def __init__(self, config: Darwin8Config, brain: Brain, seed: int) -> None:
        if isinstance(brain, Tunable):
            brain.tune(flatten(config.tuning))
        self.config = config
        self.world, self.runner = Darwin8World(config, seed), LookingRunner(config, brain)
        super().__init__(config, self.runner, self.world)


def judge(config: Darwin8Config, outcome: Outcome) -> Score:
    """Score a whole run of a user's brain, which has had the lessons."""
    if not (shares := [trial["on_target"] for trial in outcome["trials"]]):
        raise UserError("duration_s should be long enough for the lessons and a trial")
    return Score(float(np.mean(np.array(shares) > _MOST)), outcome["on_target"])


def evaluate(config: Darwin8Config, file: BrainFile, seeds: np.ndarray, workers: int) -> Outcome:
    """A trial, with learning off, succeeds if the gaze is on the target for most of it."""
    frozen, seed = changed(config, NO_LESSONS, "evaluate"), int(seeds[0])
    life = Looking(frozen, make_runner(frozen, file, seed).brain, seed)
    life.run(len(seeds) * config.trial_ticks)
    shares = np.array([trial.on_target for trial in life.world.trials])
    return {
        "steps_per_trial": config.trial_ticks,
        "success_rate": (shares > _MOST).mean().item(),
        "on_target": shares.mean().item(),
    }
