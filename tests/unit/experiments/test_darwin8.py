"""Darwin VIII's senses, its reflex, its scoring and its verdicts."""

from functools import cache

import cv2
import numpy as np
import pytest

from bbd_controller.adapters.cochleae import Cochleae
from bbd_controller.adapters.colour_retina import ColourRetina
from bbd_controller.core.config import changed
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import IMAGE_TOPIC, STILL, Audio
from bbd_controller.experiments.darwin8 import claims, groups, synchrony
from bbd_controller.experiments.darwin8.orienting import Orienting
from bbd_controller.experiments.darwin8.presentations import Trial
from bbd_controller.experiments.darwin8.task import Darwin8Task
from bbd_controller.runtime.configure import configure
from bbd_controller.sim.cards import KINDS
from tests.support.darwin import picture, shipped

CONFIG = configure("darwin8").config
SILENCE = np.zeros((2, 64))


@cache
def wired():
    return shipped("darwin8", 7)


@pytest.fixture
def brain():
    wired().reset(7)
    wired().tune(CONFIG.tuning.model_dump())
    return wired()


def show(brain, image, cycles, sound=SILENCE):
    for _ in range(cycles):
        gaze = brain.step({"colour": ColourRetina().adapt(image), "sound": sound})["gaze"]
    return gaze


@pytest.mark.parametrize("size", [(640, 480), (1280, 720), (320, 120), (240, 320), (97, 73)])
def test_a_shape_looks_the_same_in_an_image_of_any_size(size):
    image, (columns, rows) = np.full((size[1], size[0], 3), 120, np.uint8), size
    half = columns // 12
    image[rows // 2 - half : rows // 2 + half, 2 * half : 4 * half] = 190, 50, 50
    red, green = ColourRetina().adapt(image)
    assert not green.any()
    np.testing.assert_allclose(np.argwhere(red > 0.5).mean(axis=0), (23.5, 23.5), atol=1)
    assert red.sum() == pytest.approx(256, rel=0.15)


def test_skin_wood_and_shadows_have_no_colour_and_a_grey_camera_is_refused():
    for colour in ((224, 172, 140), (180, 120, 70), (6, 0, 0), (255, 255, 255), (40, 60, 200)):
        assert not ColourRetina().adapt(np.full((1, 1000, 3), colour, np.uint8)).any()
    with pytest.raises(UserError, match="grey"):
        ColourRetina().adapt(np.zeros((48, 64), np.uint8))


def test_each_feature_map_responds_to_two_of_the_four_shapes(brain):
    names = synchrony.maps("V4")
    answers = []
    for kind in KINDS:
        show(brain, picture(kind), 8)
        answers.append([int(brain.network.rates[name].sum() > 6) for name in names])
    expected = [[1, 0, 0, 1, 0, 1], [1, 0, 1, 0, 1, 0], [0, 1, 1, 0, 1, 0], [0, 1, 0, 1, 0, 1]]
    assert answers == expected


def test_reentry_gives_each_object_a_phase_of_its_own(brain):
    gaps_deg, image = {}, picture("red_square", "red_diamond")
    for reentry in (True, False):
        brain.tune({"reentry": reentry})
        pairs = 0
        for _ in range(10):
            brain.network.all_rates[:] = 0
            show(brain, image, 20)
            pairs += synchrony.count_pairs(brain.network, groups.PHASE_MAPS, 0.5)
        gaps_deg[reentry] = synchrony.mean_gap_deg(pairs)
    assert gaps_deg[True][0] < 30 < 80 < gaps_deg[True][1]
    assert gaps_deg[False].min() > 60


def test_a_tone_has_value_and_a_loud_hiss_has_none(brain):
    hiss = np.random.default_rng(0).normal(0, 10_000, 1600).clip(-32767, 32767)
    for samples, has_value in ((hiss, False), (3000 * np.sin(np.arange(1600) * 1.01), True)):
        sound = Cochleae(CONFIG.microphone).adapt(Audio(samples.astype(np.int16), 16_000))
        show(brain, picture(), 4, sound)
        assert (brain.network.means["Value"] > 0) == has_value


def test_a_base_stays_near_where_it_began_and_rests_with_nothing_in_view():
    reflex, seen = Orienting(CONFIG), np.random.default_rng(0).random(500) > 0.05
    twists = [reflex.adapt({"gaze": np.array([0, 0, each])})[0] for each in [*seen, *[0] * 40]]
    gone_m = np.cumsum([twist.linear_mps * CONFIG.dt_s for twist in twists])
    np.testing.assert_allclose((gone_m.min(), gone_m.max()), (0, 0.2), atol=1e-6)
    assert twists[-1] == STILL


def test_a_dragged_shape_stays_where_it_was_put():
    task = Darwin8Task(changed(CONFIG, {"protocol.pause_s": 0}, "the test"), 0)
    (handle,) = task.handles()
    task.move(handle.name, -1.0, 0.0, 0.2)
    task.advance(STILL, False)
    assert task.handles()[0][1:3] == (-1.0, 0.0)
    assert cv2.blur(ColourRetina().adapt(task.sense()[IMAGE_TOPIC]).max(0), (3, 3)).max() < 0.5


def test_an_episode_is_scored_by_its_trials():
    task = Darwin8Task(CONFIG, 0)
    with pytest.raises(UserError, match="duration_s"):
        task.score()
    task.trials = [Trial(0, 1, *KINDS[:2], share, 0, 0, 0) for share in (0.9, 0.2)]
    assert task.score()[:2] == (0.5, 0.55)


def test_darwin7s_anatomy_is_refused_for_its_channels():
    with pytest.raises(UserError, match=r"has image\[64, 64\] among its inputs, but .* colour"):
        configure("darwin8", brain=configure("darwin7").config.brain).load(0)


def test_verdicts_follow_the_measurements():
    random = np.random.default_rng(0)
    near, far = np.eye(17)[[1, 12]]
    kinds = np.array(
        [[1, 0, 0, 1, 0, 1], [1, 0, 1, 0, 1, 0], [0, 1, 1, 0, 1, 0], [0, 1, 0, 1, 0, 1]]
    )

    def verdicts(intact, others, pairs, maps, rate_change):
        def result():
            shares = {g: intact if g == groups.INTACT else others for g in groups.GROUPS}
            tests = {
                group: groups.Test(share + random.uniform(0, 0.02), 0, np.array(pairs), {})
                for group, share in shares.items()
            }
            return groups.SubjectResult(
                tests, maps + random.normal(0, 0.01, (2, 4, 6)), rate_change
            )

        return [claim.verdict for claim in claims.judge([result() for _ in range(12)])]

    assert set(verdicts(0.85, 0.4, [near, far], kinds, 0)) == {"reproduced"}
    assert set(verdicts(0.7, 0.8, [far, near], kinds + np.arange(4)[:, None], 0)) == {"differs"}
    assert verdicts(0.85, 0.4, [near, far], kinds, 0.01).count("differs") == 1
