"""Darwin VII in its arena: the reflexes, and what it learns."""

import numpy as np
import pytest

from bbd_controller.core.config import changed
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import BUMPER_TOPIC, STILL, TASTE_TOPIC
from bbd_controller.experiments.base import RunContext
from bbd_controller.experiments.darwin7 import perception
from bbd_controller.experiments.darwin7.config import on_robot
from bbd_controller.experiments.darwin7.encounters import rightness
from bbd_controller.experiments.darwin7.foraging import meet
from bbd_controller.experiments.darwin7.reflexes import CHANNELS, Reflexes
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.setup import Setup

CONFIG = configure("darwin7").config
TURTLEBOT = on_robot(CONFIG, "turtlebot3")
SILENT = {"blocks.beeping": False}


def foraging(config, changes, seed=1):
    return Setup.of("darwin7", changed(config, changes, "test")).episode(RunContext(seed=seed))


def outputs(**given):
    return {c.name: np.array(given.get(c.name, np.zeros(c.shape)), np.float32) for c in CHANNELS}


@pytest.mark.parametrize(
    ("config", "changes", "trigger"),
    [
        (CONFIG, SILENT, "sight"),
        (CONFIG, SILENT | {"blocks.tastes": "swapped"}, "sight"),
        (CONFIG, {"blocks.patterned": False}, "sound"),
        (TURTLEBOT, {}, "sight"),
    ],
    ids=["sight", "swapped", "sound", "turtlebot3"],
)
def test_a_naive_subject_learns_what_tastes_good(config, changes, trigger):
    life = foraging(config, changes)
    encounters = meet(life, 12)
    assert (encounters[0].response, encounters[0].trigger) == ("none", "taste")
    for kind in ("good", "bad"):
        assert rightness(encounters, kind)[6:12].sum() >= 5
    assert {each.trigger for each in encounters if each.response != "none"} == {trigger}
    assert not any(each.tasted for each in encounters if each.response == "aversive")
    assert not life.task.outcome()["touched_wall"]


def test_without_value_only_taste_causes_responses():
    encounters = meet(foraging(CONFIG, {"tuning.lesion": "Value"}), 5)
    assert {(each.kind, each.response, each.taste_response) for each in encounters} == {
        ("good", "none", "appetitive"),
        ("bad", "none", "aversive"),
    }


def test_every_area_takes_part_and_a_seed_repeats():
    first, second, active = foraging(CONFIG, {}), foraging(CONFIG, {}), set()
    events = first.simulation.events
    while len({each["kind"] for each in events}) < 2 and first.simulation.tick < 3000:
        first.tick()
        second.tick()
        active |= {name for name, mean in first.runner.brain.network.means.items() if mean > 0}
    assert active == set(first.runner.brain.anatomy.areas)
    assert (first.task.pose, events) == (second.task.pose, second.simulation.events)


def test_without_its_colliculus_it_finds_no_block():
    life = foraging(CONFIG, {"tuning.lesion": "Collic"})
    life.run(600)
    assert not life.simulation.events


@pytest.mark.parametrize(
    ("taste_tick", "still_s", "kind"), [(50, 11.6, "bad"), (-1, 20, "unknown")]
)
def test_a_robot_with_no_gripper_stands_until_a_taste_comes_or_gives_up(taste_tick, still_s, kind):
    reflexes, at_block = Reflexes(TURTLEBOT, 0), outputs(gaze=[0, 0.4, 0.1])
    while not reflexes.is_tasting:
        assert reflexes.adapt(at_block)[0] == STILL
    ticks = 1
    while reflexes.adapt(at_block)[0] == STILL:
        ticks += 1
        reflexes.receive(TASTE_TOPIC, -1.0 if ticks == taste_tick else 0.0)
    assert ticks * TURTLEBOT.dt_s == pytest.approx(still_s)
    assert [each["kind"] for each in reflexes.events] == [kind]


def test_a_robot_with_only_a_bumper_backs_off_and_turns():
    reflexes = Reflexes(CONFIG, 0)
    assert reflexes.adapt(outputs())[0].linear_mps > 0
    reflexes.receive(BUMPER_TOPIC, True)
    twists = [reflexes.adapt(outputs())[0] for _ in range(40)]
    assert twists[0].linear_mps < 0
    assert max(twist.linear_mps for twist in twists) == 0
    assert twists[6].angular_radps != 0


def test_a_camera_that_cannot_see_the_gripper_is_refused():
    with pytest.raises(UserError, match=r"camera\.tilt_rad near 1\.25"):
        configure("darwin7", assignments=["camera.tilt_rad=0.3"])


def test_measures_of_it_tell_categories_from_noise():
    noise = np.random.default_rng(0).random((3, 8, 4, 300)) ** 20
    categories = np.broadcast_to(np.tile(np.eye(3), 100)[:, None, None], noise.shape)
    assert perception.invariance(categories) == 1
    assert perception.invariance(noise) < 0.05
    assert perception.decoding(categories, 0)[-1] == 1
    assert perception.decoding(noise, 0)[-1] == pytest.approx(1 / 3, abs=0.1)
    within, between = perception.overlaps(np.array([categories, categories[[0, 2, 1]]]))
    np.testing.assert_allclose([*within, *between[0]], [0, 0, 1, 0, 0], atol=1e-9)
