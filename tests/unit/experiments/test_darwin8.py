"""Darwin VIII's senses, its scoring and its verdicts."""

from functools import cache

import cv2
import numpy as np
import pytest

from bbd_controller.adapters.cochleae import Cochleae
from bbd_controller.adapters.colour_retina import ColourRetina
from bbd_controller.core.config import changed
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import IMAGE_TOPIC, STILL, Audio, Twist
from bbd_controller.experiments.darwin8 import claims, groups, synchrony
from bbd_controller.experiments.darwin8.presentations import Trial
from bbd_controller.experiments.darwin8.task import Darwin8Task
from bbd_controller.experiments.darwin8.views import Perception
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
            pairs += synchrony.count_pairs(brain.network, 0.5)
        gaps_deg[reentry] = synchrony.mean_gap_deg(pairs)
    assert gaps_deg[True][0] < 30 < 80 < gaps_deg[True][1]
    assert gaps_deg[False].min() > 60


def test_a_tone_has_value_and_a_loud_hiss_has_none(brain):
    hiss = np.random.default_rng(0).normal(0, 10_000, 1600).clip(-32767, 32767)
    for samples, has_value in ((hiss, False), (3000 * np.sin(np.arange(1600) * 1.01), True)):
        sound = Cochleae(CONFIG.microphone).adapt(Audio(samples.astype(np.int16), 16_000))
        show(brain, picture(), 4, sound)
        assert (brain.network.means["Value"] > 0) == has_value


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


def test_the_cut_is_of_the_excitatory_return_paths_between_areas_and_no_other(brain):
    pathways = [path for path in brain.anatomy.pathways() if path.projection.coupling != "rate"]
    cut = {(p.source[:2], p.target[:2]) for p in pathways if p.projection.reentrant}
    assert cut == {("V4", "V2"), ("IT", "V4")}
    for path in pathways:
        if (path.source[:2], path.target[:2]) in cut:
            assert path.projection.reentrant == (min(path.projection.weight) >= 0)


def test_shapes_hang_still_wherever_the_robot_goes():
    config = changed(CONFIG, {"protocol.pause_s": 0, "protocol.lesson_s": 2}, "the test")
    still, driven = Darwin8Task(config, 0), Darwin8Task(config, 0)
    first = still.handles()
    for tick in range(1, 30):
        still.advance(STILL, False)
        driven.advance(Twist(0.2, 0.5), False)
        assert still.handles() == driven.handles()
        assert (still.handles() == first) == (tick < 20)


def test_verdicts_follow_the_measurements():
    random = np.random.default_rng(0)
    near, even, far = np.eye(17)[[1, 8, 12]]
    kinds = np.array(
        [[1, 0, 0, 1, 0, 1], [1, 0, 1, 0, 1, 0], [0, 1, 1, 0, 1, 0], [0, 1, 0, 1, 0, 1]]
    )

    def test(share, pairs, left_m):
        places_m = [[[camera, (1, 0.2), (1, -0.2)] for camera in ((0, 0), (0.5, left_m))]]
        share += random.uniform(0, 0.02)
        return groups.Test(share, 0, np.ones(2), 1, np.array(pairs), np.array(places_m), {})

    def differing(changes=(), rate_change=0, **perceived):
        measures = dict.fromkeys(groups.GROUPS, (0.4, [even, even], -0.1))
        measures |= {groups.INTACT: (0.85, [near, far], 0.1), **dict(changes)}
        perception = Perception(np.array([kinds, kinds]), 1, 0.3, 0.9, 0.5)._replace(**perceived)
        runs = [
            groups.SubjectResult(
                {g: test(*m) for g, m in measures.items()}, perception, rate_change
            )
            for _ in range(12)
        ]
        return [index for index, claim in enumerate(claims.judge(runs)) if not claim.holds]

    as_intact = 0.85, [near, far], 0.1
    assert differing() == []
    assert differing({groups.INTACT: (0.7, [far, near], -0.1)}) == [0, 3, 6]
    assert differing({groups.UNTAUGHT: as_intact}) == [0, 6]
    assert differing({groups.CUT_LATE: as_intact}) == [1, 3]
    assert differing({groups.WITH_GAIN[groups.CUT]: as_intact}) == [2, 3]
    assert differing(binding=0.7) == differing(binding_scrambled=0.85) == [4]
    assert differing(invariance=0.5) == differing(invariance_untaught=0.7) == [5]
    assert differing({groups.SCRAMBLED: as_intact}) == differing(rate_change=0.01) == [7]
    assert differing(features=np.array([kinds + np.arange(4)[:, None]] * 2)) == [8]
