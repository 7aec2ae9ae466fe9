"""`bbd evolve --runs --over`: its tables, its intervals, resuming, and what it refuses."""

from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import bbd_controller as bbd
from bbd_controller.api.conditions import condition_folder
from bbd_controller.runtime import evolve as evolving
from tests.integration.test_api import NOISE, SMALL, assert_same_files, printed, sets
from tests.support.own import PHOTOTAXIS, VEHICLE, copy_examples, files_in, invoke

FAMILIES = "--over=brain=ctrnn,kuramoto"
COMMAND = "evolve", "phonotaxis", *sets(SMALL), "--trials=16", "--seed=5"


def study(brain=None, **options):
    usual = {"settings": SMALL, "trials": 16, "seed": 5, "workers": 1}
    return bbd.evolve("phonotaxis", brain, **usual | options)


def test_study_is_its_single_runs_scored_by_evaluate_with_intervals_across_seeds():
    over = {"brain": ["ctrnn", "kuramoto"]}
    result, made = assert_same_files(
        [*COMMAND, "--runs=3", FAMILIES, "--workers=2"],
        lambda out: study(runs=3, over=over, out=out),
    )
    # `network.neurons` applies to the family that has it.
    of_kuramoto = sets({key: v for key, v in SMALL.items() if key != "network.neurons"})
    invoke("evolve", "phonotaxis", "--brain=kuramoto", *of_kuramoto, "--seed=6", "--out=one")
    assert files_in("one") == files_in("out/brain=kuramoto/seed-6")
    assert made.brains[0].header.origin["config"]["network.neurons"] == 3

    scores, summary, curves = (bbd.Table.read_csv(path) for path in result["tables"].values())
    assert scores["brain"].tolist() == ["ctrnn"] * 3 + ["kuramoto"] * 3
    (row,) = scores.where(brain="kuramoto", seed=6).rows()
    command = "evaluate", "phonotaxis", "--brain=one/brain.npz", *of_kuramoto
    alone = printed(*command, "--trials=16", "--seed=5")
    assert (row["fitness"], row["f_d"]) == (alone["fitness"], alone["f_d"])
    curve = curves.where(brain="kuramoto", seed=6)["validation_fitness"]
    assert curve.tolist() == bbd.load("one").history["validation_fitness"].tolist()
    assert curve[-1] == row["validation_fitness"]

    values = scores.where(brain="ctrnn")["fitness"]
    interval = stats.t.interval(0.95, 2, values.mean(), stats.sem(values))
    assert (summary["fitness_low"][0], summary["fitness_high"][0]) == pytest.approx(interval)
    assert result["conditions"][0]["fitness"] == pytest.approx(values.mean())
    assert result["fitness"] == scores["validation_fitness"].max()
    assert repr(bbd.load("out").summary) == repr(made.summary)
    assert bbd.load("out/brain=ctrnn").scores["seed"].tolist() == [5, 6, 7]

    axes = made.figure().axes
    assert [label.get_text() for label in axes[1].get_xticklabels()] == over["brain"]
    means = [line.get_ydata()[-1] for line in axes[0].lines if line.get_gid() == "mean"]
    assert means == pytest.approx(scores["validation_fitness"].reshape(2, 3).mean(axis=1))


def test_each_condition_is_evolved_and_scored_under_its_own_values():
    made = study("ctrnn", over={NOISE: [0.0, 0.2], "task.arrival_m": "0.2:0.3:2"})
    assert made.scores[NOISE].tolist() == [0, 0, 0.2, 0.2]
    assert np.isnan(made.summary["fitness_low"]).all()  # One seed gives no interval.
    settings = SMALL | {NOISE: 0.2, "task.arrival_m": 0.2}
    brain = bbd.evolve("phonotaxis", "ctrnn", settings=settings, seed=5)
    assert brain.to_bytes() == made.brains[2].to_bytes()
    scored = bbd.evaluate("phonotaxis", brain, settings=settings, trials=16, seed=5)
    assert scored.fitness == made.scores["fitness"][2]


def test_task_with_no_success_rate_is_compared_and_swept_by_fitness():
    sizes = {key: value for key, value in SMALL.items() if key.startswith("evolution")}
    options = {"trials": 2, "workers": 1}
    made = bbd.evolve("Pendulum-v1", "ctrnn", runs=2, settings=sizes, **options)
    assert [axes.get_ylabel() for axes in made.figure().axes[1:]] == ["fitness"]
    assert bbd.sweep("Pendulum-v1", over={"brain": made.brains}, **options).measure == "fitness"


def test_class_is_scored_with_its_evolved_parameters_not_those_it_began_with():
    copy_examples()
    sizes = {key: value for key, value in SMALL.items() if key.startswith("evolution")}
    settings = sizes | {"duration_s": 1, "evolution.generations": 1}
    over = {"tuning.cruise": [0.1, 0.9]}
    made = bbd.evolve(PHOTOTAXIS, VEHICLE, over=over, settings=settings, trials=2, workers=1)
    assert made.brains[0].arrays["cruise"] != 0.1
    alone = bbd.evaluate(PHOTOTAXIS, made.brains[0], trials=2, workers=1)
    assert alone.fitness == made.scores["fitness"][0]


def test_interrupted_study_does_only_the_rest_and_may_grow(monkeypatch):
    study("ctrnn", runs=2, over={NOISE: [0, 0.1, 0.2]}, out="whole")
    begun, evolve_in = [], evolving.evolve_in

    def interrupted(setup, seed, *more):
        begun.append((setup.config.disturbances.range_noise_m[0], seed))
        if len(begun) == 4:
            raise KeyboardInterrupt
        return evolve_in(setup, seed, *more)

    monkeypatch.setattr(evolving, "evolve_in", interrupted)
    with pytest.raises(KeyboardInterrupt):
        study("ctrnn", runs=2, over={NOISE: [0, 0.1]}, out="out")
    assert bbd.load("out").summary["runs"].tolist() == [2, 1]
    for options, message in [
        ({"resume": False}, "add --resume"),
        ({"over": {NOISE: [0, 0.2]}}, f"begun with the condition {NOISE}=0.1"),
        ({"settings": SMALL | {"duration_s": 9}}, "begun with duration_s=10"),
    ]:
        usual = {"runs": 2, "over": {NOISE: [0, 0.1]}, "out": "out", "resume": True}
        with pytest.raises(bbd.UserError, match=message):
            study("ctrnn", **usual | options)
    study("ctrnn", runs=2, over={NOISE: [0, 0.1, 0.2]}, out="out", resume=True)
    assert begun[4:] == [(0.2, 5), (0.1, 6), (0.2, 6)]
    assert files_in("out") == files_in("whole")


def test_failed_run_loses_no_other(monkeypatch):
    evolve_in = evolving.evolve_in

    def failing(setup, seed, *more):
        if seed == 6:
            raise bbd.Failure("out of memory")
        return evolve_in(setup, seed, *more)

    monkeypatch.setattr(evolving, "evolve_in", failing)
    with pytest.raises(bbd.Failure, match="seed 6: out of memory") as raised:
        study("ctrnn", runs=3)
    assert raised.value.finished.scores["seed"].tolist() == [5, 7]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([f"--over={NOISE}=0,0.1,-1", "--brain=ctrnn"], f"--over {NOISE}=-1: .* should be from"),
        (["--over=network.neuron=2,3", "--brain=ctrnn"], "nearest valid one is 'network.neurons'"),
        (["--over=duration=2,3"], "--over: unknown key 'duration'"),
        (["--over=brain=ctrnn,kuramato"], "--over brain=kuramato: evolve takes --brain as a"),
        ([FAMILIES, "--over=network.neurons=2,3"], "brain=kuramoto,network.neurons=2: unknown key"),
        ([FAMILIES, "--set=network.size=3"], "none of the brains in --over has .* network.size"),
        ([FAMILIES, "--brain=ctrnn"], "brain is both set and varied"),
        (["--over=duration_s=2,3", "--set=duration_s=4"], "duration_s is both set and varied"),
        (["--over=duration_s=2,2"], "2 to 1,000 different values"),
        (["--over=duration_s=1:101:101"], "at most 100 conditions"),
    ],
)
def test_bad_value_is_refused_before_any_work(options, message):
    with pytest.raises(bbd.UserError, match=message):
        invoke("evolve", "phonotaxis", "--runs=2", *options)
    assert list(Path().iterdir()) == []


def test_every_condition_has_a_folder_of_its_own_inside_the_study():
    labels = "../a b", "../a_b", ".._a_b", "x" * 300, "x" * 301, "[0, 0.2]"
    names = {condition_folder({"brain": label}) for label in labels}
    assert len(names) == len(labels)
    assert all(Path(name).name == name and len(name) < 255 for name in names)
