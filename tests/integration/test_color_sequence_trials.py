"""Whole trials of the colour sequence."""

import pytest

from bbd_controller.experiments.base import RunContext
from bbd_controller.runtime.configure import configure
from tests.support.helpers import WHEELED


def outcome(*assignments, robot="sim", seed=1000):
    setup = configure("color_sequence", None, assignments, robot)
    episode = setup.episode(RunContext(seed=seed))
    episode.run(setup.config.ticks)
    return episode.task.outcome()


def test_slides_sequence_is_found_in_order_though_a_target_is_moved():
    found = outcome("task.moves_target=true")
    assert found["truly_reached"] == ["yellow", "red", "green", "blue", "red"]
    assert found["success"]
    assert found["target_moved"]


@pytest.mark.parametrize("robot", WHEELED)
def test_each_base_finds_a_sequence(robot):
    assert outcome("task.sequence=Cyan, BLUE.", robot=f"sim:{robot}")["success"]


def test_without_its_condition_of_satisfaction_it_fails():
    assert not outcome("task.sequence=red", "tuning.lesion=satisfaction", "duration_s=40")[
        "success"
    ]
