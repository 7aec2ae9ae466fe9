"""The catcher's rays, its oscillator circuit and its verdicts."""

import numpy as np
import pytest

from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.catcher import claims, oscillator, task, verdicts
from bbd_controller.kernels.population import Population
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.evolve import genome_of
from bbd_controller.runtime.fusion import Fusion


def catcher(*assignments):
    return configure("catcher", None, assignments)


def cast_rays(setup, agents):
    """Return the hits, the drops, and the random heights and focuses of that many agents."""
    config, fusion = setup.config, Fusion.of(setup, setup.brain_file.header)
    random, seeds = np.random.default_rng(0), fresh_seeds(0, agents)
    world, drop = Population(fusion.world_layout(config), agents), task.draw_drop(config, seeds, 0)
    world.fill(fusion.world_values(config, seeds))
    task.CatcherTrials(config, world, seeds, "evaluate").release(drop)
    height_m, focus = random.uniform(0.15, 2.75, agents), random.random(agents)
    world.fill({"tick": config.pause_ticks, "object.height_m": height_m, "body.focus": focus})
    world.bind(task.CatcherTrials.sense)()
    return world["hits"], drop, height_m, focus


def test_ray_hits_if_a_point_along_it_is_inside_the_object():
    setup = catcher("rays.noise=0", "rays.fan_rad=[0.1, 1.5]", "rays.length_m=2.2")
    hits, drop, height_m, focus = cast_rays(setup, 500)
    angle_rad = np.linspace(-0.5, 0.5, 7)[:, None] * (0.1 + 1.4 * focus)
    along_m = np.linspace(0, 2.35, 1000)[:, None, None]
    x_m, y_m = along_m * np.sin(angle_rad) - drop.offset_m, along_m * np.cos(angle_rad) - height_m
    inside_m = drop.half_width_m - np.where(
        drop.is_diamond, abs(x_m) + abs(y_m), np.hypot(x_m, y_m)
    )
    clear = abs(inside_m.max(axis=0)) > 0.003
    assert 0.1 < hits.mean() < 0.9
    assert np.array_equal(hits[clear], inside_m.max(axis=0)[clear] > 0)


def test_rays_are_wrong_with_the_set_probability():
    clean, noisy = (cast_rays(catcher(f"rays.noise={p}"), 5000)[0] for p in (0, 0.1))
    assert (clean != noisy).mean() == pytest.approx(0.1, abs=0.005)


def test_oscillator_is_unstable_with_nothing_in_sight_and_bistable_with_an_object():
    assert [each.stability for each in oscillator.circuit(False).equilibria()] == ["unstable"]
    seeing = oscillator.circuit(True)
    held = [seeing.rate(e.state)[0] for e in seeing.equilibria() if e.stability == "stable"]
    assert held == pytest.approx([0.07, 0.93], abs=0.01)


def test_too_long_a_step_is_refused_before_evolving_or_running():
    setup = catcher("rate_hz=4")
    with pytest.raises(UserError, match=r"too long for the smallest network\.tau_s"):
        genome_of(setup)
    with pytest.raises(UserError, match="too long for the smallest tau_s"):
        setup.load(0)


def test_best_width_threshold_is_the_best_of_all_thresholds():
    random = np.random.default_rng(0)
    is_diamond = random.random(200) < 0.5
    width_m = random.uniform(0.2, 0.4, 200) * np.where(is_diamond, np.sqrt(2), 1)
    best = max(np.mean((width_m > limit_m) == is_diamond) for limit_m in [0, *width_m])
    assert claims.best_by_width(width_m, is_diamond) == best


def test_verdicts_follow_the_measurements_and_the_controls():
    counts = np.array([[[[90, 90], [100, 100]]] * 2, [[[96, 72], [100, 100]]] * 2])
    runs = np.linspace(0.7, 0.8, 10)

    def success(by_width):
        return verdicts.judge_success(counts, (0.2, 0.4), [by_width] * 2, runs)

    def focus(open_loss, half_open_loss):
        fixed = {verdicts.OPEN: runs - open_loss, verdicts.HALF_OPEN: runs - half_open_loss}
        return verdicts.judge_focus({verdicts.FOCUS: runs, **fixed}, 10)

    def oscillating(caught, caught_if_cut):
        by_shape, if_cut = np.array([[[0.5], [caught]], [[0.8], [caught_if_cut]]])
        return [verdicts.judge_oscillator(by_shape, np.array([0.9]), if_cut, 9)]

    def shape(share):
        return verdicts.judge_shape(*np.full((2, 1000), share), [0.28, 0.4], 5)

    for found, expected in [
        (success(0.8), "rdd"),
        (success(0.94), "ddd"),
        (focus(0.1, 0.1), "rr"),
        (focus(0.005, 0.1), "dr"),
        (focus(0.1, 0.005), "dd"),
        (oscillating(0.4, 0.02), "r"),
        (oscillating(0.99, 0.02), "d"),
        (oscillating(0.4, 0.2), "d"),
        (shape(0.51), "dd"),
        (shape(0.7), "dr"),
    ]:
        assert "".join(claim.verdict[0] for claim in found) == expected
