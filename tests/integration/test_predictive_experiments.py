"""What the docs promise of the shipped predictive brains, on trials that did not train them."""

import numpy as np
import pytest

from bbd_controller.brains.predictive.equations import MEAN
from bbd_controller.brains.predictive.hierarchy import Hierarchy
from bbd_controller.brains.predictive.trained import TrainedNetwork
from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.core.signals import STILL
from bbd_controller.experiments.base import RunContext
from bbd_controller.experiments.demonstration_common.task import arm
from bbd_controller.experiments.imitation import protocols
from bbd_controller.experiments.imitation.chaos import irregular
from bbd_controller.experiments.imitation.task import ImitationTask
from bbd_controller.experiments.primitives import objects, recognition
from bbd_controller.experiments.rooms import maze
from bbd_controller.experiments.rooms import protocols as rooms_protocols
from bbd_controller.experiments.rooms.travels import travel
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.evaluate import evaluate as evaluate_brain
from tests.support.own import invoke

PRIMITIVES = "primitives", "primitives_objects", "primitives_hierarchy"
SHIPPED = "imitation", "imitation_wide", *PRIMITIVES, "rooms"
UNEVEN = "task.move_s=[1.4,2.6]", "task.pause_s=[0.3,2.5]"


def shipped(config, *assignments):
    setup = configure(config.partition("_")[0], config, assignments)
    return setup, setup.load(0)[0]


def evaluate(config, trials, *assignments):
    setup, file = shipped(config, *assignments)
    return evaluate_brain(setup, file, fresh_seeds(7, trials))


@pytest.mark.parametrize("config", SHIPPED)
def test_shipped_brain_was_trained_under_its_config(config):
    setup, file = shipped(config)
    trained_with, own = file.header.origin["config"], setup.origin_settings
    for key in own.keys() | trained_with.keys():
        if key.startswith(("network.", "training.", "task.")):
            assert trained_with.get(key) == own.get(key), key


def test_narrow_network_follows_a_partner_at_an_uneven_pace_for_longer_than_it_was_taught():
    assert evaluate("imitation", 3, "task.moves=15")["success_rate"] >= 0.95


def test_wide_network_follows_only_with_error_regression():
    assert evaluate("imitation_wide", 6)["success_rate"] >= 0.9
    assert evaluate("imitation_wide", 6, "tuning.iterations=0")["success_rate"] <= 0.75


def test_wide_network_follows_an_uneven_pace_by_regression_of_all_its_units():
    assert evaluate("imitation_wide", 4, *UNEVEN)["success_rate"] >= 0.85
    assert evaluate("imitation_wide", 4, *UNEVEN, "tuning.regressed=top")["success_rate"] < 0.85


def test_a_robot_that_keeps_still_follows_nothing():
    assert evaluate("imitation", 1, "tuning.imagine=true")["success_rate"] == 0


def test_wide_network_imagines_each_order_from_its_initial_state():
    setup, file = shipped("imitation_wide")
    model, steps = TrainedNetwork(file), len(ImitationTask(setup.config, 0).plan.side)
    for index, order in enumerate(model.metadata.intentions):
        ball_x = model.scale.denormalise(model.imagine(index, steps, sampling=1)[:, MEAN])[:, 0]
        assert protocols.choices((ball_x[0] - ball_x) / np.ptp(ball_x) * 1.5) == order


def test_arm_follows_a_ball_that_the_user_drags():
    setup, file = shipped("imitation", "duration_s=6")

    class Dragged(ImitationTask):
        def advance(self, command, halted):
            left_m = 0.1 * np.sin(np.pi * np.clip(self.tick / 20 - 2, 0, 0.5)) ** 2
            self.move("ball", ball.x_m, ball.y_m + left_m, ball.z_m)
            return super().advance(STILL, halted)

    (ball,) = (task := Dragged(setup.config, 0)).handles()
    before_m = task.robot.hand_m("RHand")
    setup.episode(RunContext(file), task).run(setup.config.ticks)
    assert task.robot.hand_m("RHand")[1] - before_m[1] > 0.03


@pytest.mark.parametrize("config", PRIMITIVES)
def test_arm_performs_the_intended_movement(config):
    assert evaluate(config, 10)["success_rate"] >= 0.9


def test_an_imagined_lift_raises_only_the_imagined_ball():
    setup, file = shipped("primitives_objects", "tuning.intention=lift", "tuning.imagine=true")
    episode = setup.episode(RunContext(file))
    task, probes = episode.task, episode.runner.brain.probes
    ball_y = np.array([probes()["prediction"][1] for _ in episode.follow(setup.config.ticks)])
    assert protocols.choices((ball_y - ball_y[0]) / np.ptp(ball_y)) == "LLL"  # Three times up.
    assert not task.outcome()["grasped"]
    for name, angle_rad in arm(objects.HOME_RAD).items():
        assert task.robot.angles_rad[name] == pytest.approx(angle_rad, abs=0.02)


def test_parametric_bias_holds_recognises_and_segments_its_movements():
    file, random = shipped("primitives")[1], np.random.default_rng(7)
    assert all(recognition.held(TrainedNetwork(file)))
    assert np.mean(recognition.recognised(TrainedNetwork(file), 40, random)) >= 0.95
    stream = recognition.recognise_stream(file, random)
    assert np.mean(recognition.changes_found(stream, 0.1)) >= 0.85


@pytest.mark.parametrize("name", objects.PROGRAMS)
def test_primitives_are_told_at_any_phase_and_a_still_arm_shows_none(name):
    config, program = shipped("primitives_objects")[0].config, objects.PROGRAMS[name]
    late_rad = np.roll(objects.trajectory(program, 0.3, config), 3, axis=0)
    assert objects.primitives_in(late_rad, config) == objects.slots(program, config)
    assert objects.primitives_in(0 * late_rad + late_rad.mean(axis=0), config) == "------"


def test_online_gates_identify_rooms_and_places():
    result = evaluate("rooms", 1)
    assert result.pop("success_rate") >= 0.85
    assert min(result.values()) > 0.5


def test_upper_level_helps_the_lower_through_noise_more_than_any_setting_without_it():
    setup, file = shipped("rooms")
    known, fresh = ([travel(setup.config, seed)] for seed in (6, 7))
    names = rooms_protocols.hindsight_wins(Hierarchy(file), known)
    guided, *cuts = rooms_protocols.guidance(file, setup.config.tuning, names, fresh, 7)
    assert guided.experts > max(cut.experts for cut in cuts)


def test_rays_end_on_the_walls_and_pass_the_door_only_while_it_is_open():
    x_m, y_m = maze.DOOR_M
    east_and_north = np.array([0, np.pi / 2])
    assert maze.ranges_m(x_m - 1, y_m, east_and_north, False) == pytest.approx([0.5, 6.5])
    assert maze.ranges_m(x_m - 1, y_m, east_and_north, True) == pytest.approx([2.5, 6.5])
    assert [maze.place(x_m - 1, y_m - 0.2, door) for door in (False, True)] == [
        "corridor",
        "junction",
    ]


def test_brain_for_other_joints_is_refused():
    with pytest.raises(UserError, match=r"the brain learnt RShoulderPitch, .* run has LElbowYaw"):
        shipped("primitives", "taught_joints=[LElbowYaw]")


@pytest.mark.parametrize(("letters", "count"), [("LRLRLR", 0), ("RRRLRLLRLLRLL", 3), ("LRRL", 4)])
def test_irregular_choices_are_those_before_a_cycle(letters, count):
    assert irregular(letters, shortest_tail=3) == count
    assert irregular(letters) == len(letters)  # So few repeats may be chance.


def test_users_own_reflex_is_scored_on_imitation(tmp_path):
    (tmp_path / "reflex.py").write_text(
        "class Reflex:\n"
        "    inputs, outputs = ['ball'], ['targets']\n"
        "    def reset(self, seed): pass\n"
        "    def step(self, inputs):\n"
        "        return {'targets': [0.6, -0.35 - inputs['ball'][0], 0.6, 0.7]}\n"
    )
    own = "--brain", "reflex.py:Reflex", "--workers", 1
    assert invoke("evaluate", "imitation", *own, "--trials", 2)["success_rate"] > 0.5


def test_the_partners_moves_are_not_counted_as_interventions():
    outcome = invoke("run", "imitation", "--no-ros", "--set", "task.moves=1")
    assert outcome["partner_moves"] == 1
    assert "by hand" not in outcome["summary"]
