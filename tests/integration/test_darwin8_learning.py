"""What Darwin VIII learns from a tone."""

import pytest

from bbd_controller.core.config import changed
from bbd_controller.experiments.darwin8 import groups
from bbd_controller.experiments.darwin_common.subjects import episode_with
from bbd_controller.runtime.configure import configure
from tests.support.darwin import shipped

CONFIG = configure("darwin8").config


@pytest.fixture(scope="module")
def wired():
    return shipped("darwin8", 7)


@pytest.fixture
def brain(wired):
    wired.reset(7)
    return wired


def score(config, brain, changes):
    episode = episode_with(
        "darwin8", changed(config, groups.NO_LESSONS | changes, "the test"), brain, 2
    )
    episode.run(8 * config.trial_ticks)
    return episode.task.outcome()["on_target"]


@pytest.mark.parametrize(
    ("robot", "target"),
    [("sim", "red_square"), ("sim:turtlebot3", "green_diamond"), ("sim:nao", "green_square")],
)
def test_a_tone_makes_a_shape_the_target(brain, robot, target):
    config = configure("darwin8", None, [f"protocol.target={target}"], robot).config
    episode_with("darwin8", config, brain, 1).run(config.lesson_ticks + 10)
    assert score(config, brain, {}) > 0.8
    if robot == "sim":
        assert score(config, brain, {"tuning.scramble": "Salience"}) < 0.6


def test_nothing_is_learned_without_value(brain):
    initial = brain.snapshot()["weights"]
    episode_with("darwin8", changed(CONFIG, {"tuning.lesion": "Value"}, "the test"), brain, 1).run(
        CONFIG.lesson_ticks
    )
    assert (brain.snapshot()["weights"] == initial).all()


def test_a_new_lesson_replaces_the_old_target(brain):
    for target in ("red_diamond", "red_square"):
        config = changed(CONFIG, {"protocol.target": target}, "the test")
        episode_with("darwin8", config, brain, 1).run(config.lesson_ticks + 10)
    assert score(config, brain, {}) > 0.8
