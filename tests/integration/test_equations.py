"""Users' compiled tasks, adapters and brains, and the stock parts."""

import math
import subprocess
import sys

import numpy as np
import pytest

import bbd_controller as bbd
from bbd_controller import equations as eq
from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.core.signals import STILL, Twist
from bbd_controller.experiments.floor import Floor
from bbd_controller.runtime.evaluate import evaluate_each
from bbd_controller.runtime.fusion import Fusion
from bbd_controller.runtime.naming import make_setup
from tests.support import parts
from tests.support.own import copy_examples, invoke, write
from tests.support.physics import needs_mujoco

TASK, BRAIN = (f"{parts.__file__}:{name}" for name in ("Everything", "Mixer"))


def scores(trials, task=TASK, brain=BRAIN, **settings):
    setup = make_setup(task, brain, settings=settings)
    success, fitness, metrics = evaluate_each(setup, setup.brain_file, fresh_seeds(1, trials))[1]
    return np.array([success, fitness, *metrics.values()])


@pytest.mark.parametrize("patience_s", [100, 2])
def test_fused_trials_are_those_of_episodes(monkeypatch, patience_s):
    setup = make_setup(TASK, BRAIN)
    assert Fusion.of(setup, setup.brain_file.header)
    fused = scores(70, tuning={"patience_s": patience_s})
    success, _, time_s, touches, _ = fused
    if patience_s == 100:
        assert 0 < success.mean() < 1
        assert (time_s[success > 0] < 6).any()
        assert touches.any()
    else:
        assert time_s.max() < 4
    monkeypatch.setattr(Fusion, "of", lambda *_: None)
    assert scores(70, tuning={"patience_s": patience_s}).tolist() == fused.tolist()


def test_uncompiled_trials_give_the_same_bytes(monkeypatch):
    compiled = scores(3, duration_s=1)
    monkeypatch.setenv("BBD_UNCOMPILED", "1")
    assert scores(3, duration_s=1).tolist() == compiled.tolist()
    monkeypatch.setattr(Fusion, "of", lambda *_: None)
    assert scores(1, duration_s=1).tolist() == compiled[:, :1].tolist()


def test_a_fused_sweep_of_a_parameter_gives_what_setting_it_does():
    swept = bbd.sweep(TASK, BRAIN, over={"tuning.gain": [-0.5, 0.3]}, trials=8, seed=1)
    alone = [
        bbd.evaluate(TASK, BRAIN, settings={"tuning.gain": gain}, trials=8, seed=1).fitness
        for gain in (-0.5, 0.3)
    ]
    assert list(swept.table["fitness"]) == pytest.approx(alone)
    assert alone[0] != alone[1]


def test_an_object_of_a_compiled_class_brings_its_parameters():
    brain = parts.Mixer()
    brain.gain = -0.5
    assert scores(4, brain=brain).tolist() == scores(4, tuning={"gain": -0.5}).tolist()
    brain.turn = 1
    with pytest.raises(UserError, match="not turn"):
        scores(4, brain=brain)


def test_a_compiled_brain_keeps_the_contract_and_replays():
    assert invoke("check-brain", BRAIN, "--experiment", TASK)["problems"] == []
    run = invoke("run", TASK, "--brain", BRAIN, "--no-ros", "--seed", 10**6, "--out", "run")
    assert run["fitness"] == scores(1)[1, 0]
    replayed = invoke("replay", "run", "--brain", BRAIN)
    assert (replayed["status"], replayed["ticks"]) == (0, round(run["time_s"] * 10))
    assert invoke("replay", "run", "--brain", BRAIN, "--set", "tuning.gain=0")["identical"] is False


class Room(Floor):
    default_robot = "turtlebot3"

    @staticmethod
    def parts(config, draw):
        return parts.stock_parts(config, draw) | {"start": eq.Start(0.5, 0.5, math.pi / 2)}


def room(**settings):
    return make_setup(Room, "ctrnn", settings=settings, makes_brain=True).make_task(0)


def test_stock_sensors_read_what_the_geometry_says():
    task = room()
    task.world.smell.value = [3, 4]
    read = task.sense()
    assert read["rays"] == pytest.approx([0.5, 1.5], abs=1e-5)
    assert read["beacon/range"] == pytest.approx(math.hypot(0.5, 1), abs=0.005)
    assert (read["bumper"], read["smell"].tolist()) == (False, [3, 4])
    facing = math.cos(math.atan2(0.5, 0.3) - math.pi / 3)
    lit = facing / (1 + (0.5**2 + 0.3**2) / 1.5**2)
    assert read["light_sensors"] == pytest.approx([lit, 0, 0, 0], abs=1e-4)  # B is behind a wall.
    task.move("far_lamp", 0.9, 0.8, 0)
    assert task.sense()["light_sensors"][3] > 0.5
    assert [each.name for each in task.handles()] == ["near_lamp", "far_lamp", "beacon", "goal"]
    assert task.beams()[0].to_m[:2] == pytest.approx((0.5, 1), abs=1e-5)
    shown = []
    for _ in range(9):
        shown.append(task.sense()["cue"][1])
        task.advance(STILL, False)
    assert shown == [0, 0, 0, 2, 2, 2, 2, 0, 0]


@pytest.mark.parametrize("physics", ["kinematic", pytest.param("mujoco", marks=needs_mujoco)])
def test_a_floors_walls_are_solid(physics):
    task = room(physics=physics)
    for _ in range(40):
        task.sense()
        task.advance(Twist(0.2, 0), False)
    assert task.pose.y_m == pytest.approx(1 - task.config.body.radius_m, abs=0.01)
    assert task.sense()["bumper"]
    assert task.world.battery.charge < 5


def task_with(**members):
    members = {"score": lambda config, world: eq.Score(0, world.x_m)} | members
    return type("Mine", (eq.CompiledFloor,), members)


def with_parts(**given):
    return task_with(parts=lambda config, draw: {"cue": eq.TimedCue(1)} | given)


@eq.equation
def from_a_missing_wall(world):
    world.x_m, _ = eq.from_wall(world.walls, 0, world.x_m, world.y_m)


BOX = eq.Walls([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])
CUE = {"parts": lambda config, draw: {"cue": eq.TimedCue(1)}}


@pytest.mark.parametrize(
    ("task", "message"),
    [
        (with_parts(box=BOX, start=eq.Start(0.95, 0)), "the start, .* from a wall"),
        (with_parts(box=BOX, goal=eq.Zone(3, 0, 0.2)), "the goal, .* out of reach"),
        (with_parts(one=eq.Start(), two=eq.Start()), "one Start, and has one and two"),
        (with_parts(one=eq.Beacon(0, 1), two=eq.Beacon(1, 0)), "both use beacon/range"),
        (with_parts(done=0), "named 'done'"),
        (with_parts(**{"my cue": eq.Sensor()}), "named 'my cue'"),
        (with_parts(seen=np.zeros(3)), "seen: should be a number, an array from `draw`"),
        (with_parts(goal=eq.Zone(math.nan, 0, 1)), "goal: x_m should not be NaN"),
        (with_parts(lidar=eq.Lidar()), "needs a lidar"),
        (task_with(parts=lambda config, draw: [BOX]), "should return a dict"),
        (task_with(**CUE, step=lambda world: None), "should be marked @equation"),
        (task_with(**CUE, begin=from_a_missing_wall), r"line \d+: there is no wall of that number"),
        (task_with(**CUE, score=lambda config, world: world.x), r"line \d+: .* no field x, only"),
        (task_with(parts=lambda config, draw: eq.Zone()), r"line \d+: .* raised TypeError"),
        (task_with(**CUE, score=lambda config, world: world.x_m), "should return a Score"),
        (type("Mine", (eq.CompiledFloor,), {}), "needs a score"),
    ],
)
def test_a_mistake_in_a_task_is_named(task, message):
    with pytest.raises((UserError, Failure), match=message):
        bbd.evolve(task, "ctrnn", settings={"evolution.generations": 1, "duration_s": 0.1})


def test_a_task_with_no_brain_says_how_to_make_one():
    with pytest.raises(UserError, match="--brain ctrnn"):
        bbd.evaluate(TASK)


BRAIN_FILE = """
    from bbd_controller import equations as eq
    from speeds import SPEED
    class Mine:
        inputs, outputs = ["cue"], ["motors"]
        @eq.equation
        def step(self):
            self.motors[0] = self.motors[1] = {}
"""


def test_a_brain_that_gives_nan_in_a_kernel_is_named():
    write("speeds.py", "SPEED = 0.5")
    write("mine.py", BRAIN_FILE.format("eq.sqrt(1 - self.cue[1])"))
    with pytest.raises(UserError, match=r"line 5: at tick 3, Mine.step gave NaN in motors"):
        scores(4, brain="mine.py:Mine")


def test_editing_a_file_or_its_import_compiles_it_again():
    script = (
        "from bbd_controller.brains import make_brain, open_brain;"
        "from bbd_controller.core.brain import Channel as C;"
        "file = open_brain('mine.py:Mine').fitted([C('cue', (1,), '')], [C('motors', (2,), '')]);"
        "print(make_brain(file, 0.1).step({'cue': [1]})['motors'][0])"
    )
    for speed, formula, expected in [(1, "SPEED", 1), (2, "SPEED", 2), (2, "-SPEED", -2)]:
        write("speeds.py", f"SPEED = {speed}")
        write("mine.py", BRAIN_FILE.format(formula))
        command = [sys.executable, "-B", "-c", script]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        assert float(done.stdout) == expected


def test_the_feed_forward_example_learns_to_navigate():
    copy_examples()
    spec, sizes = "feed_forward.py:FeedForward", ["evolution.generations=10", "duration_s=60"]
    invoke("evolve", "navigation", "--brain", spec, *(f"--set={s}" for s in sizes), "--out", "made")
    before, after = (
        invoke("evaluate", "navigation", "--brain", brain, "--trials", 200)["success_rate"]
        for brain in (spec, f"{spec}@made/brain.npz")
    )
    assert after > before + 0.2
