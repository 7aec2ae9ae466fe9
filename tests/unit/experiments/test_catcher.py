"""The catcher's rays, its oscillator circuit and its verdicts."""

import numpy as np
import pytest

from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.catcher import claims, oscillator, task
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
    hits, drop, height_m, focus = cast_rays(catcher("rays.noise=0", "rays.fan_rad=[0.1, 1.5]"), 500)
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
