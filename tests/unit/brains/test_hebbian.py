import numpy as np
import pytest
from bbd_controller.experiments.phonotaxis.live import PhonotaxisWorld

from bbd_controller.brains import make_brain
from bbd_controller.brains.oscillator.brain import checked_parameters
from bbd_controller.experiments.phonotaxis import task
from bbd_controller.runtime.in_process import answer
from bbd_controller.safety.gate import Gate
from tests.support.helpers import phonotaxis, random_kuramoto

DT_S, RATE_HZ, ALPHA = 0.02, 0.5, 1.5
LEARNING = {"hebbian_rate_hz": RATE_HZ, "hebbian_strength_radps": ALPHA}
SENSES = np.random.default_rng(0).normal(size=(100, 2))


def learner(seed=0):
    brain = make_brain(random_kuramoto(5, seed=3), DT_S)
    brain.reset(seed)
    brain.tune(LEARNING)
    return brain


def run(brain):
    return np.array([brain.step({"sense": sense})["act"] for sense in SENSES]).tobytes()


def test_every_step_agrees_with_equation_3_4_in_float64():
    brain, arrays = learner(), random_kuramoto(5, seed=3).arrays
    k, pairs = arrays["coupling_radps"].copy(), ~np.eye(5, dtype=bool)
    for sense in SENSES:
        theta = brain.probes()["phase_rad"]
        lag = theta - theta[:, None]
        rate = arrays["frequency_radps"] + arrays["input_gain"] @ sense + (k * np.sin(lag)).sum(1)
        k += DT_S * RATE_HZ / (1 + DT_S * RATE_HZ) * (ALPHA * np.cos(lag) - k)
        brain.step({"sense": sense})
        assert brain.probes()["frequency_radps"] == pytest.approx(rate, abs=3e-4)
        assert brain.probes()["coupling_radps"][pairs] == pytest.approx(k[pairs], abs=1e-4)
    assert np.abs(k - arrays["coupling_radps"])[pairs].max() > 1


def test_snapshot_holds_what_was_learnt_even_after_learning_stops_and_nothing_before():
    brain, other = learner(), learner(seed=1)
    at_birth = brain.snapshot()
    assert list(at_birth) == ["phase_turn", "halt_level", "halted"]  # As released bags have it.
    first = run(brain)
    for each in brain, other:
        each.tune({"hebbian_rate_hz": 0})
    other.restore(brain.snapshot())
    assert run(other) == run(brain)
    other.tune(LEARNING)
    other.restore(at_birth)
    assert run(other) == first
    other.reset(0)
    assert run(other) == first


def test_lesion_and_scale_act_on_learnt_couplings_too():
    brain = learner()
    run(brain)
    learnt = brain.probes()["coupling_radps"]
    brain.tune({"lesion": 2, "coupling_scale": 0.5})
    learnt[1] = learnt[:, 1] = 0
    assert brain.probes()["coupling_radps"] == pytest.approx(learnt / 2, abs=1e-5)


def test_learning_agent_after_a_moving_goal_is_the_same_live_and_in_a_population():
    setup = phonotaxis(
        *("duration_s=20", "tuning.hebbian_rate_hz=0.01", "task.goal_speed_mps=0.02"),
        *("task.goal_slows_at_s=10", "task.goal_slows_to=0.5"),
        config="phonotaxis_thesis",
    )
    config, (file, runner) = setup.config, setup.load(7)
    world, gate = PhonotaxisWorld(config, 7), Gate(config, config.period_ns, armed=True)
    start_m = np.hypot(world.state["beacon.x_m"], world.state["beacon.y_m"])
    for tick in range(config.ticks):
        request, command = answer(runner, gate, world.sense(), tick * config.period_ns)
        world.advance(command, request.halted)
    trials = task.run_trials(config, checked_parameters(file), np.array([7, 8], np.uint64), 1)
    assert trials["beacon.distance_m"][0] == world.state["beacon.distance_m"][0]
    fled_m = np.hypot(world.state["beacon.x_m"], world.state["beacon.y_m"]) - start_m
    assert fled_m == pytest.approx(0.3, abs=1e-3)
    couplings = runner.brain.probes()["coupling_radps"]
    assert np.abs(couplings - file.arrays["coupling_radps"]).max() > 0.1
    assert not couplings[-1].any()  # The sensor's oscillator follows the wave alone.
