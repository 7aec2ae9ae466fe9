"""The cycle measures of bimanual coordination, its brain, and the robots that it refuses."""

import math

import numpy as np
import pytest

from bbd_controller.core.errors import UserError
from bbd_controller.experiments.bimanual.cycles import find_cycles
from bbd_controller.runtime.configure import configure

TIME_S = np.arange(0, 40, 0.02)


def test_cycles_give_tempo_amplitude_and_phase_of_noisy_arms():
    noise = np.random.default_rng(0).normal(0, 0.003, (2, len(TIME_S)))
    left, right = (0.6 + 0.3 * np.sin(math.tau * 0.8 * TIME_S - lag) for lag in (0, 2))
    cycles = find_cycles(TIME_S, left + noise[0], right + noise[1])
    assert len(cycles.time_s) >= 25
    assert cycles.tempo_hz == pytest.approx(0.8, abs=0.01)
    assert cycles.amplitude_rad == pytest.approx(0.3, abs=0.01)
    assert cycles.phase_rad == pytest.approx(2, abs=0.03)
    assert len(find_cycles(TIME_S, *noise).time_s) == 0
    assert not find_cycles(TIME_S, left, noise[1]).is_in_phase.any()


def test_oscillators_are_coupled_only_through_the_measured_angles():
    def targets_rad(coupling, gap_rad):
        brain = configure("bimanual", None, [f"tuning.coupling_scale={coupling}"]).load(0)[1].brain
        measured = (np.float32([gap_rad * math.sin(tick / 10), 0]) for tick in range(500))
        return np.array([brain.step({"angles": angles})["targets"] for angles in measured])

    assert np.array_equal(targets_rad(1, 0.0), targets_rad(0, 0.4))
    assert np.abs(targets_rad(1, 0.4) - targets_rad(0, 0.4)).max() > 0.02


@pytest.mark.parametrize(
    ("name", "robot", "advice"),
    [
        ("bimanual", "sim:turtlebot3", "needs a NAO"),
        ("darwin7", "nao", "needs a wheeled robot"),
    ],
)
def test_experiment_refuses_a_body_that_it_cannot_use(name, robot, advice):
    with pytest.raises(UserError, match=advice):
        configure(name, robot=robot)


def test_robot_whose_joints_are_not_to_move_is_refused():
    with pytest.raises(UserError, match="joints cannot be commanded"):
        configure("bimanual", assignments=["joints.movable=false"], robot="nao")
