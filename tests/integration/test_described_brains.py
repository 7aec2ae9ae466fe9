"""Anatomies and field architectures on tasks that were not made for them."""

import math
from pathlib import Path

import pytest
import yaml

from bbd_controller.analysis import report
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import share_dir
from bbd_controller.core.signals import JOINTS_TOPIC
from bbd_controller.experiments import EXPERIMENTS
from bbd_controller.experiments.base import Experiment, RunContext
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.registry import load_experiment
from tests.support.own import invoke, write

TASKS = [name for name in EXPERIMENTS if isinstance(load_experiment(name), Experiment)]
EXAMPLES = pytest.mark.parametrize("name", ["field.yaml", "anatomy.yaml"])


def example(name):
    """Save the manual's brain for `preference`, and return the file."""
    (path := Path("mine.yaml")).write_text((share_dir() / "examples" / name).read_text())
    return path


def channels(name):
    setup = configure(name)
    inputs, output = setup.experiment.adapters(setup.config, RunContext())
    return [adapter.channel for adapter in inputs], output.channels


def architecture(inputs, outputs):
    """Return a file in which the first input drives every output, through one node."""
    over = {c.name: [f"{c.name}_{axis}" for axis in range(len(c.shape))] for c in inputs + outputs}
    tree = {
        "dimensions": {
            name: size
            for c in inputs + outputs
            for name, size in zip(over[c.name], c.shape, strict=True)
        },
        "inputs": {c.name: over[c.name] for c in inputs},
        "outputs": {c.name: over[c.name] for c in outputs},
        "units": {c.name: c.unit for c in inputs + outputs},
        "fields": {"node": {"rest": 1, "shown": "node"}},
        "couplings": [
            {"from": inputs[0].name, "to": "node", "gain": 1e-4},
            *({"from": "node", "to": c.name, "gain": 0.4} for c in outputs),
        ],
    }
    Path("fields.yaml").write_text(yaml.safe_dump(tree))
    return "fields.yaml"


def anatomy(inputs, outputs):
    """Return a file in which the first input projects to an area for each output."""
    stacks = {c.name: [f"{c.name}_{n}" for n in range(math.prod(c.shape[:-2]))] for c in inputs}
    areas = {name: {"shape": list(c.shape[-2:])} for c in inputs for name in stacks[c.name]}
    projection = {"from": stacks[inputs[0].name][0], "wiring": "topographic", "weight": 0.4}
    tree = {
        "areas": areas | {c.name: {"shape": list(c.shape)} for c in outputs},
        "inputs": stacks,
        "outputs": {c.name: {"area": c.name, "read": "rates"} for c in outputs},
        "projections": [{**projection, "to": [c.name for c in outputs]}],
    }
    Path("anatomy.yaml").write_text(yaml.safe_dump(tree))
    return "anatomy.yaml"


@EXAMPLES
def test_manuals_example_drives_to_the_lights_and_replays(name):
    own = "preference", "--brain", example(name)
    scores = invoke("evaluate", *own, "--trials", 1, "--workers", 1)
    assert scores["success_rate"] >= 0.9
    assert scores["light_a_rate"] >= 0.9 or name == "field.yaml"
    assert not scores.get("naive")  # Neither has anything to learn.
    outcome = invoke("run", *own, "--no-ros", "--duration", 20)
    assert outcome["presentations"][0]["chose"] in ("A", "B")
    assert invoke("replay", outcome["bag"])["identical"]


@pytest.mark.parametrize(
    ("name", "part"), [("field.yaml", "choice"), ("anatomy.yaml", "Left,Right")]
)
def test_its_familys_tuning_applies(name, part):
    setup = configure("preference", None, [f"tuning.lesion={part}"], brain=str(example(name)))
    (episode := setup.episode(RunContext())).run(20)
    assert episode.task.body.odometry[:2] == (0, 0)


@EXAMPLES
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("lights", "lamps", r"lamps\[4\] .* inputs, but those on offer are lights\[4\] \(bright"),
        ("top speed", "m/s", r"motors\[2\] \(m/s\) .* are motors\[2\] \(top speed\), halted\[1\]"),
    ],
)
def test_mismatch_lists_the_channels_on_offer(name, old, new, message):
    (path := example(name)).write_text(path.read_text().replace(old, new))
    with pytest.raises(UserError, match=rf"mine\.yaml: .*{message}"):
        invoke("evaluate", "preference", "--brain", path)


@pytest.mark.parametrize("describe", [architecture, anatomy])
@pytest.mark.parametrize("name", TASKS)
def test_it_runs_on_any_task_with_one_of_its_outputs(name, describe):
    inputs, outputs = channels(name)
    setup = configure(name, brain=describe(inputs[:1], [outputs[0]]))
    (episode := setup.episode(RunContext())).run(5)
    assert (episode.runner.ticks, list(episode.runner.outputs)) == (5, [outputs[0].name])


def test_outputs_that_are_left_out_are_at_rest():
    inputs, (forward, turn, *_) = channels("color_sequence")
    for driven, moves in ((forward, [True, False, False]), (turn, [False, True, False])):
        setup = configure("color_sequence", brain=architecture(inputs, [driven]))
        (episode := setup.episode(RunContext())).run(5)
        assert [abs(speed) > 0.05 for speed in episode.task.body.odometry.twist] == moves


def test_joints_that_are_left_out_hold_their_angles():
    setup = configure("primitives", brain=architecture(channels("primitives")[0], []))
    first, *_, last = (each[JOINTS_TOPIC] for each in setup.episode(RunContext()).follow(30))
    assert last == pytest.approx(first, abs=0.02)
    assert abs(last["RElbowRoll"]) > 0.5


def own_sections(subject):
    return subject.experiment_sections(subject) if subject.experiment_sections else {}


@pytest.mark.parametrize(
    ("name", "describe", "titles"),
    [
        ("darwin7", architecture, []),
        ("darwin8", architecture, ["Gaze"]),
        ("color_sequence", anatomy, ["Path"]),
        ("rooms", anatomy, []),
        ("imitation", None, []),
        ("primitives", None, []),
    ],
)
def test_summary_report_and_score_accept_another_family(name, describe, titles, monkeypatch):
    settings = ["duration_s=2", *["protocol.lessons=0", "protocol.trial_s=1"] * (name == "darwin8")]
    inputs, outputs = channels(name)
    write(
        "still.py",
        """
        class Still:
            inputs, outputs = ["angles"], ["targets"]
            def step(self, inputs):
                return inputs["angles"]
        """,
    )
    brain = describe(inputs[:1], [outputs[-1]]) if describe else "still.py:Still"
    own = name, "--brain", brain, *(word for each in settings for word in ("--set", each))
    outcome = invoke("run", *own, "--no-ros")
    assert (outcome["completed"], bool(outcome["summary"])) == (True, True)
    sections = []
    # Only the experiment's own sections are drawn, and their errors are not caught.
    monkeypatch.setattr(
        report, "write_report", lambda bags, *_: sections.append(own_sections(*bags))
    )
    invoke("analyze", outcome["bag"])
    assert [title for title, figures in sections[0].items() if figures] == titles
    if name != "darwin7":  # Its trials are blocks, which this brain would never find.
        assert 0 <= invoke("evaluate", *own, "--trials", 1, "--workers", 1)["success_rate"] <= 0.5
