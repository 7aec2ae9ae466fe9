"""Bags and evolved files of a user's brain, which never load code; and `bbd check-brain`."""

import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest

from bbd_controller.core.brain_file import load_brain
from bbd_controller.core.errors import UserError
from tests.support.bags import plain_messages, storage_file
from tests.support.own import FAULTS, PHOTOTAXIS, VEHICLE, copy_examples, faulty, invoke, write
from tests.support.processes import BBD, Background, bbd, is_gone, wait_until

SMALL = "duration_s=3", "evolution.population=4", "evolution.trials=1"
SMALL = [f"--set={each}" for each in (*SMALL, "evolution.validation_trials=2")]
NOISY = """
import json, numpy as np
from bbd_controller.brains.own import Parameter
class Brain:
    inputs, outputs = ["lights"], ["motors"]
    gain = Parameter(0.5, 0, 1)
    def reset(self, seed):
        self.random, self.total = np.random.default_rng(seed), 0.0
    def step(self, inputs):
        self.total += self.random.normal()
        return [self.gain, np.sin(self.total)]
    def probes(self):
        return {"total": self.total}
    def snapshot(self):
        return {"total": self.total, "random": json.dumps(self.random.bit_generator.state)}
    def restore(self, snapshot):
        self.total = snapshot["total"]
        self.random.bit_generator.state = json.loads(snapshot["random"])
"""


@pytest.fixture(autouse=True)
def _examples(_own_domain_and_folder, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    copy_examples()


def evolve(*options, generations=2):
    return invoke(
        "evolve", PHOTOTAXIS, *SMALL, f"--set=evolution.generations={generations}", *options
    )


def test_bag_and_brain_file_load_no_code_and_ask_for_it():
    write("b.py", f"{NOISY}open('imported', 'w').close()")
    invoke("run", PHOTOTAXIS, "--brain", "b.py:Brain", "--no-ros", "--out", "run")
    evolve("--brain", "b.py:Brain", "--workers=1", "--out=evolved")
    Path("imported").unlink()
    write("phototaxis.py", "open('imported', 'w').close()")
    for command in (("replay", "run"), ("run", "preference", "--brain", "evolved/brain.npz")):
        finished = bbd(*command)
        assert finished.returncode == 2
        assert "--brain b.py:Brain" in finished.stderr.splitlines()[-1]
    assert "give it with --brain b.py:Brain" in bbd("analyze", "run").stderr
    assert not Path("imported").exists()
    stored = b"".join(message[3] for message in plain_messages(storage_file(Path("run"))))
    assert os.getcwd().encode() not in stored + Path("evolved/brain.npz").read_bytes()


def test_bag_replays_from_any_time_shows_probes_and_answers_what_if():
    write("b.py", NOISY)
    invoke("run", PHOTOTAXIS, "--brain", "b.py:Brain", "--no-ros", "--out", "run")
    late = invoke("replay", "run", "--brain", "b.py:Brain", "--start", 12)
    assert (late["identical"], late["ticks"], late["problems"]) == (True, 80, [])
    tuned = invoke("replay", "run", "--brain", "b.py:Brain", "--start", 12, "--set=tuning.gain=0.8")
    assert (tuned["parted_tick"], tuned["largest_difference"]) == (120, pytest.approx(0.3))
    assert invoke("replay", "run", "--brain", VEHICLE)["parted_tick"] == 0
    folder = invoke("analyze", "run", "--csv", "--brain", "b.py:Brain")["csv"]
    table = np.genfromtxt(f"{folder}/brain.csv", delimiter=",", names=True)
    assert table["total0"] == pytest.approx(np.random.default_rng(0).normal(size=200).cumsum())


def test_brain_of_your_own_answers_the_bag_of_a_shipped_one():
    invoke("run", "preference", "--no-ros", "--duration=2", "--out=run")
    assert invoke("replay", "run", "--brain", VEHICLE)["parted_tick"] == 0


def test_change_in_an_imported_file_is_told_and_the_replay_differs():
    for folder, speed in (("then", 0.5), ("now", 0.6)):  # A process imports a file only once.
        write(f"{folder}/b.py", f"import speeds\n{NOISY.replace('self.gain,', 'speeds.LEFT,')}")
        write(f"{folder}/speeds.py", f"LEFT = {speed}")
    invoke("run", PHOTOTAXIS, "--brain", "then/b.py:Brain", "--no-ros", "--out", "run")
    finished = bbd("replay", "run", "--brain", "now/b.py:Brain", "--json")
    assert (finished.returncode, json.loads(finished.stdout)["first_divergent_tick"]) == (1, 0)
    assert "b.py, or a file that it imports, has changed" in finished.stderr


def test_evolved_values_are_used_and_are_refused_by_a_class_that_they_do_not_fit():
    write("b.py", NOISY)
    use = evolve("--brain", "b.py:Brain", "--workers=1", "--out=evolved")["use"]
    invoke("run", PHOTOTAXIS, "--brain", use, "--no-ros", "--out", "run")
    assert invoke("replay", "run", "--brain", "b.py:Brain")["identical"]
    other = invoke("replay", "run", "--brain", "b.py:Brain", "--set", "tuning.gain=0.5")
    gain = load_brain(Path("evolved/brain.npz")).arrays["gain"]
    assert 0 < other["largest_difference"] == pytest.approx(abs(gain - 0.5), abs=1e-6)

    write("commented.py", f"{NOISY}# A note.")
    write("renamed.py", NOISY.replace("gain", "speed"))
    assert "has changed" in invoke("check-brain", "commented.py:Brain@evolved/brain.npz")["stderr"]
    for spec, message in (("renamed.py:Brain", "gain is gone"), (VEHICLE, "not of Vehicle")):
        with pytest.raises(UserError, match=message):
            invoke("run", PHOTOTAXIS, "--no-ros", "--brain", f"{spec}@evolved/brain.npz")
    with pytest.raises(UserError, match="begun with the brain's source"):
        evolve("--brain", "commented.py:Brain", "--workers=1", "--out=evolved", "--resume")


def test_evolution_is_the_same_in_processes_and_after_a_resume():
    evolve("--workers=1", "--out=one", generations=1)
    evolve("--workers=1", "--out=one", "--resume", generations=3)
    evolve("--workers=2", "--out=two", generations=3)
    one, two = (load_brain(Path(name, "brain.npz")).arrays for name in ("one", "two"))
    assert one == two
    assert one["cruise"] != 1


def test_killed_evolution_leaves_no_worker():
    with Background(*BBD, "evolve", PHOTOTAXIS, "--workers=2", *SMALL, "--out=e") as run:
        journal = Path("e/evolution.jsonl")
        wait_until(lambda: journal.exists() and "fitness" in journal.read_text(), "it was at work")
        workers = run.nodes()
        run.process.kill()
        assert len(workers) >= 2
        wait_until(lambda: all(map(is_gone, workers)), "no worker was left")


def test_individual_that_diverges_loses_but_code_that_always_does_is_told():
    write("some.py", NOISY.replace("self.gain,", "self.gain if self.gain < 0.55 else np.nan,"))
    evolve("--brain", "some.py:Brain", "--workers=1", "--out=some", generations=4)
    assert "-1e+30" in Path("some/evolution.jsonl").read_text().replace("e30", "e+30")
    assert load_brain(Path("some/brain.npz")).arrays["gain"] < 0.55
    write("all.py", NOISY.replace("self.gain,", "np.nan,"))
    with pytest.raises(UserError, match=r"all.py, line 10: .* returned NaN"):
        evolve("--brain", "all.py:Brain", "--workers=1")
    with pytest.raises(UserError, match="has nothing to evolve"):
        evolve("--brain", faulty("pass"), "--workers=1")
    with pytest.raises(UserError, match=r"line 11: .* IndexError"):
        invoke("evaluate", PHOTOTAXIS, "--brain", faulty(FAULTS["raises"][0]), "--workers=2")


def test_trial_scores_what_a_run_with_its_seed_does():
    scored = invoke("evaluate", PHOTOTAXIS, "--trials=1", "--seed=2", "--robot=turtlebot3")
    ran = invoke("run", PHOTOTAXIS, "--no-ros", "--seed=2000000", "--robot=sim:turtlebot3")
    assert scored["fitness"] == 1 / (1 + ran["final_distance_m"])


def test_shipped_experiments_judge_a_brain_of_your_own():
    for name, sense, act, still in (
        ("phonotaxis", "range_rate", "motors", [0, 0]),
        ("catcher", "rays", "slide", 0),
    ):
        body = f"inputs, outputs = '{sense}', '{act}'\n step = lambda self, inputs: {still}"
        write(f"{name}.py", f"class Still:\n {body}")
        scored = invoke("evaluate", name, f"--brain={name}.py:Still", "--trials=2", "--workers=1")
        assert scored["success_rate"] == 0 if name == "phonotaxis" else 0 < scored["fitness"] < 1


def test_check_passes_a_sound_brain():
    write("b.py", NOISY)
    result = invoke("check-brain", "b.py:Brain")
    assert (result["ok"], result["problems"], result["status"]) == (True, [], 0)
    assert (result["probes"], result["parameters"]) == (["total"], ["gain"])
    assert invoke("check-brain", "phonotaxis")["ok"]
    on_camera = invoke("check-brain", "b.py:Brain", "--experiment=preference", "--robot=turtlebot3")
    assert "on offer are colours[4]" in on_camera["problems"][0]


@pytest.mark.parametrize(
    ("sound", "broken", "line", "message"),
    [
        ("default_rng(seed)", "default_rng()", 8, "a second brain differs at tick 0"),
        ("rng(seed), 0.0", "rng(seed), getattr(self, 'total', 0.0)", 6, "is reset differs"),
        ('{"total": self.total}\n', '{"total": self.random.normal()}\n', 11, "calling probes()"),
        ('= snapshot["total"]', "= 0.0", 13, "restored from its snapshot"),
        ('["random"])', '["rng"])', 17, "restore raised KeyError"),
        ("[self.gain,", "[1 / inputs['lights'].tolist()[0],", 10, "at tick 40, Brain.step raised"),
        ('{"total": self.total}\n', '{"t": [0] * (self.total != 0)}\n', 12, "must stay the same"),
        ('["lights"]', '["light"]', 3, "the nearest valid one is 'lights'"),
        ("def reset(self, seed):", "def reset(self, seed)", 6, "SyntaxError"),
    ],
)
def test_check_explains_each_failure_at_its_line(sound, broken, line, message):
    write("b.py", NOISY.replace(sound, broken))
    result = invoke("check-brain", "b.py:Brain")
    (problem,) = result["problems"]
    assert (result["ok"], result["status"]) == (False, 1)
    assert f"b.py, line {line}: " in problem
    assert message in problem
