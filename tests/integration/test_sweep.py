import csv
import json
from functools import wraps
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from typer.testing import CliRunner

from bbd_controller.cli.main import app
from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.runtime import sweep as sweeping
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.evaluate import evaluate
from bbd_controller.runtime.sweep import estimate

SCALE, DELAY = "tuning.sensor_frequency_scale", "disturbances.sensor_delay_s"
STILL_BRAIN = """
class Still:
    inputs, outputs = ["lights"], ["motors"]

    def reset(self, seed):
        pass

    def step(self, inputs):
        return {"motors": [0, 0]}
"""


def sweep(name, *words, out="out"):
    command = ["sweep", name, *words, "--workers", "1", "--out", out, "--json"]
    return json.loads(CliRunner().invoke(app, command, catch_exceptions=False).stdout)


def table(result):
    with Path(result["table"]).open(newline="") as file:
        return list(csv.DictReader(file))


def scores(name, *assignments, trials):
    setup = configure(name, None, assignments)
    return evaluate(setup, setup.brain_file, fresh_seeds(0, trials))


@pytest.mark.parametrize(
    ("name", "axes", "measure"),
    [
        ("phonotaxis", {SCALE: "0.98:1.02:3", DELAY: "0.3,[0,0.2]"}, "efficiency"),
        ("phonotaxis", {DELAY: "0.3,0.1", "task.arrival_m": "0.3,0.5,0.4"}, "f_p"),
        ("intermittency", {"tuning.strategy": "optimal,complete"}, "performance"),
    ],
)
def test_every_cell_is_what_evaluate_gives_for_its_settings(name, axes, measure):
    over = [word for key, values in axes.items() for word in ("--over", f"{key}={values}")]
    result = sweep(name, *over, "--trials", "21", "--measure", measure)
    rows = table(result)
    assert len(rows) == np.size(result["mean"]) == len({row[measure] for row in rows}) > 1
    for row in rows:
        expected = scores(name, *(f"{key}={row[key]}" for key in axes), trials=21)
        for score in "success_rate", measure:
            low, mean, high = (float(row[score + end]) for end in ("_low", "", "_high"))
            assert low <= mean <= high
            assert mean == pytest.approx(expected[score], rel=1e-5)
        cell = tuple(result["over"][key].index(row[key]) for key in axes)
        assert np.array(result["mean"])[cell] == pytest.approx(expected[measure])
    assert Path(result["picture"]).stat().st_size > 10_000


def test_score_that_is_never_reached_is_an_empty_cell():
    result = sweep(
        "phonotaxis", "--over", "tuning.input_scale=0,1", "--measure", "median_arrival_s"
    )
    assert [row["median_arrival_s"] == "" for row in table(result)] == [True, False]
    assert result["mean"][0] is None


def test_users_brain_is_swept_beside_a_shipped_one_but_not_over_the_other_ones_tuning():
    Path("mine.py").write_text(STILL_BRAIN)
    brains = (
        "--over",
        "brain=mine.py:Still,intermittency",
        "--set",
        "duration_s=30",
        "--trials",
        "4",
    )
    result = sweep("intermittency", *brains, "--set", "prey.speed_mps=0")
    assert result["mean"] == [0, 1]
    assert [float(row["performance"]) > 0 for row in table(result)] == [False, True]
    with pytest.raises(UserError, match=r"mine.py:Still: unknown key 'tuning.bout_scale'"):
        sweep("intermittency", *brains, "--over", "tuning.bout_scale=1,2", out="other")


def test_interval_holds_the_true_mean_in_95_percent_of_sweeps():
    sizes = [3] * 5 + [2] * 3
    batches = np.random.default_rng(0).normal(0, 1 / np.sqrt(sizes), (20_000, 8))
    _, low, high = estimate("score", batches, sizes)
    assert np.mean((low < 0) & (high > 0)) == pytest.approx(0.95, abs=0.005)


def test_rate_at_which_every_trial_succeeds_has_wilsons_interval():
    wilson = stats.binomtest(32, 32).proportion_ci(method="wilson")
    assert estimate("success_rate", np.ones(8), [4] * 8) == pytest.approx((1, *wilson))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "give one or two of --over"),
        ("--over rate_hz", "KEY=VALUE"),
        ("--over rate_hs=20,30", "nearest valid one is 'rate_hz'"),
        ("--over rate_hz=20", "different values"),
        ("--over rate_hz=20,20", "different values"),
        ("--over rate_hz=20:30", "LOW:HIGH:COUNT"),
        ("--over rate_hz=20:30:0.5", "whole COUNT"),
        ("--over rate_hz=20:inf:3", "finite"),
        ("--over rate_hz=20:30:1e9", "from 2 to 1,000"),
        ("--over rate_hz=20,500", "rate_hz should be from 1 to 200"),
        (f"--over {DELAY}=0,200", "should be from 0 to 100"),
        ("--over rate_hz=20,30 --over rate_hz=40,50", "twice"),
        (f"--over rate_hz=20:30:1000 --over {DELAY}=0:1:1000", "at most 100,000 cells"),
        ("--over rate_hz=20:30:100 --trials 1000000", "at most 10,000,000 trials"),
        ("--over beacon=topic,microphone", "no sound"),
        ("--over brain=phonotaxis,absent", "there is no file absent"),
        (f"--over {SCALE}=1,2 --measure eficiency", "nearest valid one is 'efficiency'"),
    ],
)
def test_mistake_is_named_and_nothing_is_written(words, message):
    with pytest.raises(UserError, match=message):
        sweep("phonotaxis", *words.split())
    assert not Path("out").exists()


def test_earlier_sweep_is_not_overwritten_and_an_experiment_without_trials_is_refused():
    Path("out").mkdir()
    Path("out/sweep.csv").write_text("mine")
    with pytest.raises(UserError, match="exists already"):
        sweep("phonotaxis", "--over", f"{SCALE}=1,2")
    assert Path("out/sweep.csv").read_text() == "mine"
    with pytest.raises(UserError, match="bbd reproduce coordination"):
        sweep("coordination", "--over", "hkb.a_radps=1,2")


def test_sweep_in_parts_resumes_with_only_the_rest_and_gives_the_same_table(monkeypatch):
    words = "--over", f"{DELAY}=0,0.1,0.3", "--over", f"{SCALE}=0.9,1", "--trials", "8"
    whole, done, part = table(sweep("phonotaxis", *words, out="whole")), [], sweeping._part

    @wraps(part)
    def interrupted(*arguments):
        done.append(arguments[2])
        if len(done) == 2:
            raise KeyboardInterrupt
        return part(*arguments)

    monkeypatch.setattr(sweeping, "_TRIALS_IN_A_PART", 16)
    monkeypatch.setattr(sweeping, "_part", interrupted)
    with pytest.raises(json.JSONDecodeError):  # It printed no result.
        sweep("phonotaxis", *words)
    assert table({"table": "out/sweep.csv"}) == whole[:2]
    for change in ("--seed", "1"), ("--brain", "phonotaxis_noisy"), ("--measure", "absent"):
        with pytest.raises(UserError, match=r"begun with|unknown measure"):
            sweep("phonotaxis", *words, "--resume", *change)
    assert table(sweep("phonotaxis", *words, "--resume")) == whole
    assert [rows.start for rows in done] == [0, 1, 1, 2]
    assert not Path("out/unfinished.jsonl").exists()
