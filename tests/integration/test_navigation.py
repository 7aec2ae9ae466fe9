"""Navigation: its rooms, its shipped brain, and a lab's own map."""

import cmath
import shutil
from pathlib import Path

import numpy as np
import pytest

from bbd_controller.core.errors import UserError
from bbd_controller.core.scene import GOAL
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.core.signals import SCAN_TOPIC, Twist
from bbd_controller.experiments.base import RunContext
from bbd_controller.experiments.navigation import course
from bbd_controller.experiments.navigation.task import scenery
from bbd_controller.recording.bag import Bag
from bbd_controller.recording.manifest import read_run
from bbd_controller.runtime import evaluate
from bbd_controller.runtime.configure import configure
from bbd_controller.sim.free_space import free_space
from bbd_controller.sim.settings import Arena
from tests.support.maps import lab
from tests.support.own import invoke, write
from tests.support.physics import needs_mujoco

ROOM = "arena.segments=[[0,0,6,0],[6,0,6,4],[6,4,0,4],[0,4,0,0],[4,0,4,1.8],[4,2.2,4,4]]"


def options(*assignments):
    return [f"--set={each}" for each in assignments]


def scores(*assignments, trials=200):
    return invoke(
        "evaluate", "navigation", "--trials", trials, "--workers=1", *options(*assignments)
    )


def test_shipped_brain_reaches_goals_that_it_cannot_without_its_lidar():
    intact = scores()
    assert intact["success_rate"] > 0.9
    assert intact["touched_rate"] == 0
    assert scores("sectors.reach_m=0.05")["success_rate"] < 0.3


def task_in(physics, seed):
    return configure(
        "navigation", None, [f"physics={physics}", "disturbances.wheel_gain=1"]
    ).make_task(seed)


@needs_mujoco
def test_lidar_finds_the_same_furniture_in_mujoco():
    for seed in range(3):
        ours, theirs = (task_in(each, seed).sense()[SCAN_TOPIC] for each in ("kinematic", "mujoco"))
        np.testing.assert_allclose(ours.ranges_m, theirs.ranges_m, atol=1e-3)


@pytest.mark.parametrize("physics", ["kinematic", pytest.param("mujoco", marks=needs_mujoco)])
def test_driving_into_furniture_ends_the_trial_as_a_failure(physics):
    task = task_in(physics, 0)
    piece = task.handles()[1]
    task.body.turn_to(cmath.phase(complex(piece.x_m, piece.y_m) - task.body.place_m))
    assert any(task.advance(Twist(0.2, 0), False) for _ in range(200))
    assert not task.body.touched_wall
    assert (task.outcome()["touched"], task.outcome()["arrived"]) == (True, False)


def test_robot_follows_a_goal_that_is_dragged():
    episode = configure("navigation", None, ["task.furniture=0"]).episode(RunContext())
    episode.run(10)
    episode.task.move(GOAL, 0.5, -0.5, 0)
    episode.run(600)
    assert abs(episode.task.body.place_m - (0.5 - 0.5j)) < 0.25


def test_every_drawn_room_has_a_way_to_its_goal_and_depends_on_its_seed_alone():
    config, seeds = configure("navigation").config, fresh_seeds(5, 30)
    drawn, reach_m = course.draw(config, seeds), config.body.radius_m + config.limits.clearance_m
    for trial, seed in enumerate(seeds.tolist()):
        for alone, together in zip(course.draw(config, seed), drawn, strict=True):
            np.testing.assert_allclose(alone[..., 0], together[..., trial])
        pieces_m = np.array(scenery(config, seed).objects_m)
        sides_m = np.dstack([pieces_m, np.roll(pieces_m, 1, axis=1)]).reshape(-1, 4)
        start_m, goal_m = ((end_m[trial].real, end_m[trial].imag) for end_m in drawn[:2])
        space = free_space(Arena(walls=True, segments=sides_m), 0.125, reach_m, start_m)
        space.require_goal(goal_m, 0.05)


def test_episodes_on_a_map_give_the_scores_of_the_kernel(monkeypatch):
    settings = *lab("lab", 0).settings, "task.furniture=2", "duration_s=20"
    fused = scores(*settings, trials=3)
    monkeypatch.setattr(evaluate.Fusion, "of", lambda *_: None)
    assert scores(*settings, trials=3)["fitness"] == fused["fitness"] > 0


def test_brain_and_bag_that_were_made_on_a_map_need_no_map_file():
    Path("maps").mkdir()
    mapped = lab("maps/lab", 1)
    ends = f"task: {{start_m: {mapped.start_m}, goal_m: {mapped.goal_m}}}"
    write("maps/study.yaml", f"arena: {{map: lab.yaml}}\n{ends}")
    sizes = "evolution={generations: 2, population: 8, trials: 1, validation_trials: 4}"
    evolved = invoke(
        "evolve", "navigation", "--config=maps/study.yaml", "--set", sizes, "--workers=1"
    )
    brain = "--brain", evolved["brain"]
    before = invoke("evaluate", "navigation", *brain, "--trials=8")
    invoke("run", "navigation", *brain, "--no-ros", "--duration=2", "--speed=max", "--out=run")
    shutil.rmtree("maps")
    after = invoke("evaluate", "navigation", *brain, "--trials=8")
    assert after["fitness"] == before["fitness"]
    assert after["median_final_distance_m"] > 1
    assert invoke("replay", "run")["identical"]
    drawn = read_run(Bag(Path("run")), None).manifest.scenery
    assert len(drawn.ends_m) > 12
    assert drawn.goal_m == pytest.approx(mapped.goal_m)


@pytest.mark.parametrize("command", ["run", "evaluate", "evolve"])
@pytest.mark.parametrize(
    ("ends", "message"),
    [
        ("start_m: [4, 1]", r"^the start, \[4, 1\], is inside a wall"),
        ("start_m: [0.1, 1]", "is 0.10 m from a wall"),
        ("goal_m: [4, 1]", r"the goal, \[4, 1\], is inside a wall"),
        ("start_m: [1, 1], goal_m: [5, 2]", r"the goal, \[5, 2\], is out of reach.* 0.65 m wide"),
        ("goal_m: [1, 2, 3]", r"task.goal_m should be \[x, y\] or random"),
    ],
)
def test_ends_that_cannot_work_are_named_before_anything_runs(command, ends, message):
    with pytest.raises(UserError, match=message):
        invoke(command, "navigation", *options(ROOM, f"task={{{ends}}}"))
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([], "^a real robot needs a goal"),
        (["task={start_m: [1, 1], goal_m: [9, 1]}"], "start_heading_rad"),
    ],
)
def test_real_robot_is_refused_a_goal_that_it_could_not_locate(given, message):
    with pytest.raises(UserError, match=message):
        configure("navigation", None, given, "turtlebot3").load(0)


@pytest.mark.parametrize(
    "name", ["phonotaxis", "preference", "intermittency", "color_sequence", "darwin7", "darwin8"]
)
def test_every_wheeled_task_starts_inside_a_mapped_room_and_stores_its_walls(name):
    mapped = lab("lab", 2)
    Path(mapped.map).write_text(Path(mapped.map).read_text().replace("origin: [-", "origin: [1"))
    invoke("run", name, f"--set=arena.map={mapped.map}", "--no-ros", "--duration=1", "--out=run")
    table = np.genfromtxt("run/trajectory.csv", delimiter=",", names=True)
    space = free_space(Arena(map=mapped.map), 0.1, 0.1, None)
    assert space.clearance_m(table["x_m"][0] + 1j * table["y_m"][0]) > 0.4
    assert len(read_run(Bag(Path("run")), None).manifest.scenery.ends_m) > 12
