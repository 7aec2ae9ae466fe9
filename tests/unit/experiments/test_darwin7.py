"""Darwin VII's reflexes, settings and measures."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import BUMPER_TOPIC, STILL, TASTE_TOPIC
from bbd_controller.experiments.darwin7 import perception
from bbd_controller.experiments.darwin7.actions import CHANNELS
from bbd_controller.experiments.darwin7.config import on_robot
from bbd_controller.experiments.darwin7.frozen import frozen
from bbd_controller.experiments.darwin7.presentations import CLASSES, Presenter
from bbd_controller.experiments.darwin7.reflexes import Reflexes
from bbd_controller.experiments.darwin_common.probing import show
from bbd_controller.runtime.configure import configure
from tests.support.darwin import shipped, subject

CONFIG = configure("darwin7").config
TURTLEBOT = on_robot(CONFIG, "turtlebot3")
FEATURES = "VisB", "VisH", "VisV"


def outputs(**rates):
    return {c.name: np.array(rates.get(c.name, np.zeros(c.shape)), np.float32) for c in CHANNELS}


@pytest.mark.parametrize(
    ("taste_tick", "still_s", "kind"), [(50, 11.0, "bad"), (-1, 20, "unknown")]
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


def meet(cue, on_taste):
    """Return the encounter with a block in reach, given Mot_app's lead before a taste and after."""
    reflexes = Reflexes(TURTLEBOT, 0)
    for _ in range(200):
        lead = on_taste if reflexes.is_tasting else cue
        reflexes.receive(TASTE_TOPIC, float(reflexes.is_tasting))
        rates = {"appetitive": [max(lead, 0)], "aversive": [max(-lead, 0)]}
        assert reflexes.adapt(outputs(gaze=[0, 0.4, 0.1], **rates))[0].linear_mps <= 0
        if reflexes.events:
            assert not reflexes.is_tasting
            return reflexes.events[0]
    pytest.fail("it does not leave the block")


@pytest.mark.parametrize(
    ("cue", "on_taste", "looked_s", "held_s"),
    [
        (0, 0, 4.0, 1.2),
        (0.29, 0.29, 4.0, 1.2),
        (0, 0.31, 4.0, 1.8),
        (0.31, 0.31, 1.0, 1.8),
        (0.31, -0.31, 1.0, 1.2),
        (-0.31, 0, 1.0, 0),
    ],
)
def test_the_motor_areas_decide_whether_to_grip_and_for_how_long(cue, on_taste, looked_s, held_s):
    met = meet(cue, on_taste)
    assert (met["looked_s"], met["held_s"], met["tasted"]) == (looked_s, held_s, held_s > 0)


@given(st.lists(st.lists(st.floats(-1, 1), min_size=5, max_size=5), min_size=1, max_size=40))
def test_no_output_of_the_network_drives_the_robot_on_into_a_wall(history):
    reflexes = Reflexes(CONFIG, 0)
    reflexes.receive(BUMPER_TOPIC, True)
    for good, bad, *gaze in history:
        twist, _ = reflexes.adapt(outputs(appetitive=[good], aversive=[bad], gaze=gaze))
        assert twist.linear_mps <= 0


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
    assert perception.invariance(noise) == pytest.approx(1 / 3, abs=0.12)
    assert perception.invariance(1 + categories / 100) == 1  # However slight the difference is.
    assert perception.decoding(categories, 0)[-1] == 1
    assert perception.decoding(noise, 0)[-1] == pytest.approx(1 / 3, abs=0.1)
    assert perception.decoding(categories, 0, is_mislabelled=True)[-1] < 0.5
    subjects = perception.gripped(np.array([categories, categories[[0, 2, 1]]]))
    np.testing.assert_allclose(perception.within_subjects(subjects), 0)
    np.testing.assert_allclose(perception.overlaps(subjects), [[1, 0, 0]])
    np.testing.assert_allclose(perception.overlaps(perception.permuted(subjects)), 1 / 3, atol=0.12)


def test_a_frozen_area_keeps_its_wiring_and_the_others_go_on_learning():
    usual = shipped("darwin7", 1)
    network = subject(1, frozen(usual.anatomy, "Aud", 3)).network
    fixed = set(usual.network.plastic_pathways) - set(network.plastic_pathways)
    assert fixed == {"LCoch->Aud", "RCoch->Aud"}
    for name, synapses in usual.network.synapses.items():
        expected = synapses.weights * (3 if name in fixed else 1)
        np.testing.assert_allclose(network.weights(name), expected, rtol=1e-5)


@pytest.mark.parametrize(("name", "area"), list(zip(CLASSES, FEATURES, strict=True)))
def test_the_robot_goes_to_a_presented_block_and_sees_its_class(name, area):
    brain = shipped("darwin7", 1)
    frames, gaps_m = Presenter(CONFIG, brain, 1).present(name)
    assert (max(gaps_m) > 0.39, gaps_m[-1] < 0.01) == (True, True)
    show(brain, [{"image": frames[len(gaps_m) - 1]}])
    assert max(FEATURES, key=brain.network.means.get) == area
