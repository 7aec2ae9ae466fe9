"""A user's own brain: how it is found, what it may look like, and how its faults are told."""

import json
import os
import signal
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from bbd_controller.core.errors import UserError
from bbd_controller.runtime.configure import configure
from tests.support.own import FAULTS, VEHICLE, copy_examples, faulty, invoke, names_the_fault, write
from tests.support.processes import BBD, Background, bbd, wait_until

LIGHTS = {"lights": np.array([0.5, 0.25, 0, 0], np.float32)}
PLAIN = """
class Brain:
    inputs, outputs = "lights", "motors"
    def step(self, inputs):
        return inputs["lights"][:2]
"""


@pytest.fixture(autouse=True)
def _own_search_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


def started(spec, experiment="preference", *assignments):
    return configure(experiment, None, assignments, brain=spec).load(0)[1].brain


def motors(spec):
    return started(spec).step(LIGHTS)["motors"].tolist()


@pytest.mark.parametrize("name", ["a b/my brain.py", "json.py", "x@y/é: 1/v1.2.py"])
def test_file_of_any_name_loads_and_hides_no_module(name):
    write(name, PLAIN)
    assert motors(f"{name}:Brain") == [0.5, 0.25]
    assert sys.modules["json"] is json


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
def test_file_saved_on_windows_loads(encoding):
    text = f"# coding: {encoding.removesuffix('-sig')}\n# é{PLAIN}"
    Path("b.py").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert motors("b.py:Brain") == [0.5, 0.25]


def test_module_package_entry_point_and_config_name_the_same_class(monkeypatch):
    write("src/lab_of_mine/__init__.py", "")
    write("src/lab_of_mine/base.py", PLAIN)
    write("src/lab_of_mine/top.py", "from .base import Brain as Base\nclass Brain(Base): pass")
    write("src/lab-1.dist-info/METADATA", "Name: lab\nVersion: 1")
    entry = "[bbd_controller.brains]\nmine = lab_of_mine.top:Brain"
    write("src/lab-1.dist-info/entry_points.txt", entry)
    write("src/mine.yaml", "brain: lab_of_mine/top.py:Brain")
    assert configure("preference", "src/mine.yaml").load(0)[0].code.__module__ == "lab_of_mine.top"
    monkeypatch.syspath_prepend("src")
    for spec in ("src/lab_of_mine/top.py:Brain", "lab_of_mine.top:Brain", "mine"):
        assert motors(spec) == [0.5, 0.25]
        assert configure("preference", brain=spec).config.brain.startswith(os.getcwd())
    assert "mine" in invoke("list")["brains"]


@pytest.mark.parametrize("options", ["", "frozen=True", "slots=True"])
def test_dataclass_gets_its_parameters_its_time_step_and_its_neighbours(options):
    write("lab/helper_of_mine.py", "def twice(x): return 2 * x")
    write(
        "lab/b.py",
        f"""
        from __future__ import annotations
        from dataclasses import dataclass
        from bbd_controller.brains.own import Channel, Parameter
        @dataclass({options})
        class Brain:
            dt_s: float
            gain: float = Parameter(2, 0, 5)
            inputs = [Channel("lights", 4, "brightness")]
            outputs = ["motors"]
            def step(self, inputs):
                from helper_of_mine import twice
                return {{"motors": (twice(self.gain), 10 * self.dt_s)}}
        """,
    )
    brain = started("lab/b.py:Brain")
    assert brain.step(LIGHTS)["motors"].tolist() == [4, 1]
    brain.tune({"gain": "3"})
    with pytest.raises(UserError, match="gain should be from 0 to 5"):
        brain.tune({"gain": 6})
    assert brain.step(LIGHTS)["motors"].tolist() == [6, 1]


@pytest.mark.parametrize(
    ("experiment", "sense", "act", "value"),
    [
        ("phonotaxis", "range_rate", "motors", [1, 1]),
        ("catcher", "rays", "slide", 0.5),
        ("bimanual", "angles", "targets", [1.0, 1.0]),
        ("darwin7", "taste", "appetitive", True),
    ],
)
def test_brain_with_some_of_the_channels_runs_prints_and_replays(experiment, sense, act, value):
    write(
        "b.py",
        f"""
        class Brain:
            inputs, outputs = ["{sense}"], ["{act}"]
            def step(self, inputs):
                print(*inputs)
                inputs["{sense}"] += 1
                return {value}
        """,
    )
    outcome = invoke(
        "run", experiment, "--brain=b.py:Brain", "--no-ros", "--duration=1", "--report"
    )
    assert outcome["stderr"].splitlines().count(sense) >= outcome["ticks"] > 1
    assert invoke("replay", outcome["bag"], "--brain", "b.py:Brain")["identical"]


@pytest.mark.parametrize(
    ("text", "spec", "message"),
    [
        (PLAIN, "b.py", "as in b.py:Name"),
        (PLAIN, "c.py:Brain", "there is no file c.py"),
        (PLAIN, "b.py:brain", "has no brain; it has Brain"),
        (PLAIN, "absent_module:Brain", "No module named 'absent_module'"),
        (PLAIN, "b.py:Brain@phonotaxis.npz", "No such file"),
        ("x = 1\ndef f(:\n", "b.py:Brain", "b.py, line 2: loading it raised SyntaxError"),
        ("\n\nimport absent_module", "b.py:Brain", "b.py, line 1: .* ModuleNotFoundError"),
        ("raise SystemExit", "b.py:Brain", "b.py, line 1: loading it raised SystemExit$"),
        ("def Brain(): pass", "b.py:Brain", "should be a class with a step"),
        (PLAIN.replace('"lights", ', "4, "), "b.py:Brain", "line 1: Brain should list its inputs"),
        (PLAIN.replace('"lights", ', '"eyes", '), "b.py:Brain", r"on offer are lights\[4\]"),
        (PLAIN + "    def __init__(self, n): pass", "b.py:Brain", "given dt_s at most.*'n'"),
        (PLAIN + "    def probes(self): return self.x", "b.py:Brain", "line 5: before any step"),
        (PLAIN + "    def probes(self): return {'a b': 1}", "b.py:Brain", "a probe's name"),
        (PLAIN + "    def probes(self): return {'motors': 1}", "b.py:Brain", "rename it"),
        (PLAIN + "    plots = ['x']", "b.py:Brain", "only Plots of its probes"),
    ],
)
def test_mistake_is_named_before_anything_runs(text, spec, message):
    write("b.py", text)
    with pytest.raises((UserError, OSError), match=message):
        invoke("run", "preference", "--brain", spec, "--no-ros")
    assert not Path("runs").exists()


def test_tuning_of_the_shipped_brains_is_refused_rather_than_ignored():
    copy_examples()
    with pytest.raises(UserError, match=r"unknown key 'tuning.lesion'"):
        started(VEHICLE, "preference", "tuning.lesion=1")


@pytest.mark.parametrize("fault", FAULTS)
def test_fault_ends_a_run_in_one_process_and_keeps_its_bag(fault):
    spec = faulty(FAULTS[fault][0])
    with pytest.raises(UserError) as raised:
        invoke("run", "preference", "--brain", spec, "--no-ros", "--out", "run")
    assert names_the_fault(str(raised.value), fault)
    assert not json.loads(Path("run/outcome.json").read_text())["completed"]
    replayed = invoke("replay", "run", "--brain", spec)
    assert (replayed["identical"], replayed["ticks"]) == (True, 5)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("return", "returned None, not a dict of motors"),
        ("return {'motor': [1, 1]}", "returned motor, but the outputs that it declares"),
        ("return ['1', '2']", "not an array of numbers"),
        ("return [1, [2]]", "not an array of numbers"),
        ("return [1, -1e300]", r"returned -1e\+300 in motors"),
        ("inputs['light']", "'light' is not among the inputs that it declares: lights"),
        ("sys.exit(0)", "raised SystemExit"),
        ("re.compile('(')", "raised .*rror: missing"),
        ("raise ValueError('a\\nb')", "raised ValueError: a b"),
    ],
)
def test_fault_at_the_first_step_is_told_in_one_line(line, message):
    with pytest.raises(UserError, match=rf"faulty.py, line (9 or )?11: at tick 0, .*{message}"):
        invoke("run", "preference", "--brain", faulty(line, "True"), "--no-ros")


def test_hang_that_heeds_no_alarm_ends_the_process_and_shows_its_line():
    spec = faulty("sum(range(10**15))")  # One call into C.
    finished = bbd("run", "preference", "--brain", spec, "--no-ros")
    assert finished.returncode == 1
    assert 'faulty.py", line 11 in step' in finished.stderr


@pytest.mark.realtime
def test_pause_of_a_batch_is_no_hang():
    line = f"os.kill(os.getpid(), {signal.SIGSTOP.value}); return [0, 0]"
    options = "--brain", faulty(line, "self.ticks == 3"), "--set=duration_s=20"
    with Background(*BBD, "evaluate", "preference", "--trials=1", *options) as run:
        wait_until(lambda: run.process.status() == "stopped", "it paused")
        time.sleep(3)  # Longer than the limit and its grace.
        run.process.send_signal(signal.SIGCONT)
        assert run.exit_status() == 0
