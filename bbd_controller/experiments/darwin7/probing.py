"""Test stimuli, and an area's response to each alone, from rest and with learning off."""

import numpy as np

from bbd_controller.adapters.cochleae import Cochleae
from bbd_controller.brains.darwin.brain import DarwinBrain
from bbd_controller.core.signals import Audio
from bbd_controller.experiments.darwin7.config import Darwin7Config
from bbd_controller.experiments.darwin7.presentations import CLASSES, Presenter
from bbd_controller.experiments.darwin_common.probing import response
from bbd_controller.sim.blocks import BLOBBED_HZ, STRIPED_HZ
from bbd_controller.sim.sound import Beeper

GAPS_M = 0.15, 0.1, 0.05  # Of the views on the way in.
_BACKED_OFF_TICKS = 4  # By then the block is near the top of the picture.
_SETTLING_CYCLES = 19  # IT overshoots at first, and has settled by then.


def record_views(config: Darwin7Config, brain: DarwinBrain, seed: int, each: int) -> np.ndarray:
    """Return images as (class, block, view): on the way in, backing off, and in the gripper."""
    presenter = Presenter(config, brain, seed)

    def views(name: str) -> list[np.ndarray]:
        frames, gaps_m = presenter.present(name)
        way_in, held = abs(np.subtract.outer(GAPS_M, gaps_m)).argmin(axis=1), len(gaps_m) - 1
        return [
            frames[min(at, len(frames) - 1)] for at in (*way_in, held + _BACKED_OFF_TICKS, held)
        ]

    return np.array([[views(name) for _ in range(each)] for name in CLASSES])


def it_patterns(brain: DarwinBrain, images: np.ndarray) -> np.ndarray:
    """Return IT's rates for each image, on a last axis that takes the place of the image's two."""
    flat = images.reshape(-1, *images.shape[-2:])
    patterns = [response(brain, {"image": image}, ["IT"], _SETTLING_CYCLES) for image in flat]
    return np.reshape(patterns, (*images.shape[:-2], -1))


def aud_patterns(config: Darwin7Config, brain: DarwinBrain) -> np.ndarray:
    """Return Aud's rates for the two tones, from a block in the gripper."""
    microphone, ears = config.microphone, Cochleae(config.microphone)
    beeper = Beeper(microphone, config.dt_s, config.blocks.sound_noise, np.random.default_rng(0))
    distance_m = config.gripper.reach_m - config.camera.forward_m
    tones = (beeper.hear([(pitch_hz, distance_m, 0.0)]) for pitch_hz in (STRIPED_HZ, BLOBBED_HZ))
    sounds = (ears.adapt(Audio(samples, microphone.rate_hz)) for samples in tones)
    return np.concatenate(
        [response(brain, {"sound": s}, ["Aud"], _SETTLING_CYCLES) for s in sounds]
    )
