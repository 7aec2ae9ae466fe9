"""The catcher: its rays, its live parts beside its batches, and its shipped brains."""

import numpy as np
import pytest

from bbd_controller.brains.ctrnn.brain import checked_parameters
from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.catcher import batch, claims, genome, live, oscillator, task
from bbd_controller.kernels.population import Population
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.in_process import answer
from bbd_controller.safety.gate import Gate


def catcher(*assignments, config=None):
    return configure("catcher", config, assignments)


def evaluate(*assignments, config=None):
    setup = catcher(*assignments, config=config)
    return setup.experiment.evaluate(setup.config, setup.load(0)[0], fresh_seeds(1, 1000), 1)


def cast(config, agents):
    random, seeds = np.random.default_rng(0), fresh_seeds(0, agents)
    world, drop = Population(task.world_layout(config), agents), task.draw_drop(config, seeds, 0)
    world.fill(task.world_values(config, seeds))
    task.begin_drop(world, config, drop)
    height_m, focus = random.uniform(0.15, 2.75, agents), random.random(agents)
    world.fill({"tick": config.pause_ticks, "object.height_m": height_m, "body.focus": focus})
    world.bind(task.sense_world)()
    return world["rays.hits"], drop, height_m, focus


def test_rays_hit_what_points_along_them_lie_in():
    config = catcher("rays.noise=0", "rays.fan_rad=[0.1, 1.5]").config
    hits, drop, height_m, focus = cast(config, 500)
    angle_rad = np.linspace(-0.5, 0.5, 7)[:, None] * (0.1 + 1.4 * focus)
    along_m = np.linspace(0, 2.35, 1000)[:, None, None]
    x_m, y_m = along_m * np.sin(angle_rad) - drop.offset_m, along_m * np.cos(angle_rad) - height_m
    inside_m = drop.half_width_m - np.where(
        drop.is_diamond, abs(x_m) + abs(y_m), np.hypot(x_m, y_m)
    )
    clear = abs(inside_m.max(axis=0)) > 0.003
    assert 0.1 < hits.mean() < 0.9
    assert np.array_equal(hits[clear], inside_m.max(axis=0)[clear] > 0)


def test_rays_read_wrong_as_often_as_the_noise_says():
    clean, noisy = (cast(catcher(f"rays.noise={p}").config, 5000)[0] for p in (0, 0.1))
    assert (clean != noisy).mean() == pytest.approx(0.1, abs=0.005)


@pytest.mark.parametrize("name", ["catcher", "catcher_self"])
def test_live_run_through_the_gate_is_the_batch_to_the_bit(name):
    setup = catcher(config=name)
    config, (file, runner) = setup.config, setup.load(5)
    world, gate = live.CatcherWorld(config, 5), Gate(config, config.period_ns, armed=True)
    for tick in range(3 * config.ticks_per_drop):
        request, command = answer(runner, gate, world.sense(), tick * config.period_ns)
        world.set_effectors(gate.effectors)
        world.advance(command, request.halted)
    catchers = task.Catchers(config, checked_parameters(file, config.dt_s), np.array([5, 6]), 1)
    assert len(world.outcome()["drops"]) == 3
    for number, landed in enumerate(world.outcome()["drops"]):
        batch.play(config, catchers, task.draw_drop(config, catchers.seeds, number))
        assert landed["gap_m"] == task.gap_m(catchers.state)[0]


@pytest.mark.parametrize("told", ["circles", "diamonds"])
def test_shipped_brain_does_as_it_is_told_and_needs_its_senses(told):
    assert evaluate(f"task.instruction={told}")["success_rate"] > 0.85
    assert evaluate(f"task.instruction={told}", "tuning.input_scale=0")["success_rate"] < 0.6


def test_oscillator_circles_in_the_dark_and_holds_either_order_in_sight():
    assert [each.stability for each in oscillator.circuit(False).equilibria()] == ["unstable"]
    seeing = oscillator.circuit(True)
    held = [seeing.rate(e.state)[0] for e in seeing.equilibria() if e.stability == "stable"]
    assert held == pytest.approx([0.07, 0.93], abs=0.01)


def test_self_instructing_brain_treats_the_same_circle_both_ways():
    same = "task.shape=circle", "task.size_m=0.3", "task.offset_m=0.2"
    assert 0.1 < evaluate(*same, config="catcher_self")["circles_caught_rate"] < 0.9


def test_diverged_individual_has_no_score_and_leaves_the_others_alone():
    config = catcher().config
    genes = np.random.default_rng(0).random((4, genome.gene_count(config)))
    fitness, seeds = batch.problem(config, 1).fitness, fresh_seeds(0, 3)
    sound = fitness(genes, seeds)
    genes[1, 0] = np.nan
    np.testing.assert_array_equal(fitness(genes, seeds), [sound[0], np.nan, *sound[2:]])


def test_too_long_a_step_is_refused_before_evolving_or_running():
    setup = catcher("rate_hz=4")
    with pytest.raises(UserError, match=r"too long for the smallest network\.tau_s"):
        batch.problem(setup.config, 1)
    with pytest.raises(UserError, match="too long for the smallest tau_s"):
        setup.load(0)


def test_verdicts_follow_the_measurements():
    counts = np.array([[[[90, 90], [100, 100]]] * 2, [[[96, 72], [100, 100]]] * 2])
    runs = np.linspace(0.7, 0.8, 10)
    found = [
        *claims.judge_success(counts, (0.2, 0.4), matched=np.array([0.4, 0.6])),
        *(claims.judge_focus(np.array([runs + gain, runs]), 10, "open") for gain in (0.1, 0.005)),
        *(
            claims.judge_oscillator(np.array([[0.5], [share]]), np.array([0.9]), 9)
            for share in (0.4, 0.99)
        ),
    ]
    assert "".join(claim.verdict[0] for claim in found) == "rddd" + "rd" + "rd"
