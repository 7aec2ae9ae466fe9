"""The Python API gives the commands' bytes, writes nothing unasked, and leaves Python as it was."""

import json
import os
import pickle
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import bbd_controller as bbd
from bbd_controller.analysis import load as load_bag
from bbd_controller.core import held
from bbd_controller.core.log import LOG
from bbd_controller.recording.bag import Bag
from tests.support import ROOT
from tests.support.own import files_in, invoke

SMALL = {
    "network.neurons": 3,
    "duration_s": 10,
    "evolution.generations": 3,
    "evolution.population": 8,
    "evolution.trials": 2,
    "evolution.validation_trials": 4,
}
NOISE = "disturbances.range_noise_m"


def sets(settings):
    return [f"--set={key}={value}" for key, value in settings.items()]


def printed(*command):
    return {key: v for key, v in invoke(*command).items() if key not in ("status", "stderr")}


def contents(folder):
    """A bag counts by its messages, without the random name that each gate gives its session."""
    files = files_in(folder)
    for name in (name for name in files if name.endswith(".mcap")):
        files[name] = [
            (topic.name, time_ns, re.sub(rb'"session":"\w+"', b"", data))
            for topic, time_ns, data in Bag(Path(folder, name)).messages()
        ]
    return files


def assert_same_files(command, call):
    """Both write to the same place in turn, since some files hold their own paths."""
    result = printed(*command, "--out", "out")
    Path("out").rename("by_command")
    returned = call(out="out")
    assert contents("out") == contents("by_command")
    return result, returned


@pytest.fixture(scope="module")
def brain():
    return bbd.evolve("phonotaxis", "ctrnn", settings=SMALL, seed=1, workers=1)


def test_evolve_gives_the_commands_bytes(brain):
    result, kept = assert_same_files(
        ["evolve", "phonotaxis", "--brain=ctrnn", *sets(SMALL), "--seed=1"],
        lambda out: bbd.evolve("phonotaxis", brain="ctrnn", settings=SMALL, seed=1, out=out),
    )
    brain.save("mine.npz")
    assert Path("mine.npz").read_bytes() == kept.path.read_bytes()
    assert set(files_in("out")) == {"brain.npz", "evolution.jsonl", "fitness.csv", "fitness.png"}
    assert result["fitness"] == brain.metrics["fitness"] == brain.history["validation_fitness"][-1]
    log = [json.loads(line) for line in Path("out/evolution.jsonl").read_text().splitlines()[1:]]
    assert brain.history["best_fitness"].tolist() == [max(entry["fitness"]) for entry in log]
    assert bbd.Table.read_csv("out/fitness.csv").rows() == brain.history.rows()
    assert bbd.load("out").history.rows() == brain.history.rows()
    assert bbd.load("mine.npz").to_bytes() == pickle.loads(pickle.dumps(brain)).to_bytes()


def test_train_gives_the_commands_bytes():
    settings = {"training": {"epochs": 2}}
    result, runs = assert_same_files(
        ["train", "primitives", "--set=training.epochs=2", "--runs=2", "--workers=1"],
        lambda out: bbd.train("primitives", settings=settings, runs=2, workers=1, out=out),
    )
    assert runs.scores["error"].tolist() == [run["error"] for run in result["runs"]]
    assert str(runs.best.path) == result["brain"] == str(bbd.load("out").best.path)
    alone = bbd.train("primitives", settings=settings, seed=1)
    assert alone.to_bytes() == Path("out/seed-1/brain.npz").read_bytes()


def test_evaluate_gives_the_commands_scores_and_each_trial_can_be_run(brain):
    brain.save("mine.npz")
    result = bbd.evaluate("phonotaxis", brain=brain, trials=np.int64(20), seed=2)
    command = "evaluate", "phonotaxis", "--brain=mine.npz", "--trials=20", "--seed=2"
    assert result.scores == printed(*command)
    assert result.steps_per_trial == 500  # The brain's own settings apply.
    assert result.fitness == pytest.approx(result.per_trial["fitness"].mean())
    trial = result.per_trial.rows()[7]
    outcome = bbd.run("phonotaxis", brain, seed=trial["seed"]).outcome
    assert outcome["final_distance_m"] == pytest.approx(trial["final_distance_m"])
    with pytest.raises(AttributeError, match="there are trials, steps_per_trial, success_rate"):
        _ = result.sucess_rate


def test_sweep_gives_the_commands_bytes(brain):
    brain.save("mine.npz")
    options = {"measure": "fitness", "trials": 4, "workers": 1}
    over = {NOISE: np.array([0.05, 0.1, 0.2]), "task.arrival_m": [0.2, 0.3]}
    result, swept = assert_same_files(
        [
            *("sweep", "phonotaxis", "--brain=mine.npz", f"--over={NOISE}=0.05,0.1,0.2"),
            *("--over=task.arrival_m=0.2,0.3", *(f"--{key}={v}" for key, v in options.items())),
        ],
        lambda out: bbd.sweep("phonotaxis", Path("mine.npz"), over=over, **options, out=out),
    )
    assert swept.details == result
    in_memory, loaded = bbd.sweep("phonotaxis", brain, over=over, **options), bbd.load("out")
    assert in_memory.mean.tolist() == loaded.mean.tolist() == result["mean"]
    np.testing.assert_allclose(loaded.scores["f_d"], in_memory.scores["f_d"], rtol=1e-5)
    cell = in_memory.table.where({NOISE: 0.2, "task.arrival_m": 0.2})
    assert cell["fitness_high"].tolist() == [result["high"][2][0]]


def test_run_and_replay_give_the_commands_bytes(brain):
    brain.save("brain.npz")
    options = {"robot": "sim:turtlebot3", "seed": 4, "duration_s": 2}
    command = "run", "phonotaxis", "--robot=sim:turtlebot3", "--seed=4", "--duration=2", "--no-ros"
    outcome, kept = assert_same_files(
        [*command, "--brain=brain.npz"],
        lambda out: bbd.run("phonotaxis", "brain.npz", **options, out=out),
    )
    assert kept.outcome == outcome == bbd.load("out").outcome
    run = bbd.run("phonotaxis", brain, **options)
    run.save("saved")
    assert run._repr_png_() == Path("saved/path.png").read_bytes() == kept._repr_png_()
    assert Path(bbd.load("saved").outcome["picture"]) == Path("saved/path.png").resolve()
    table = np.genfromtxt("out/trajectory.csv", delimiter=",", names=True)
    assert run.trajectory["x_m"].tolist() == table["x_m"].tolist()
    assert run.probes["state"].shape == (100, 3)
    assert run.probes["state"].tolist() == load_bag("out")["brain"]["state"].tolist()

    assert bbd.replay(run).identical
    assert bbd.replay(run).details == printed("replay", "out")
    Path("by_command").rename("recorded")
    Path("out").rename("unused")
    lesion = {"tuning.lesion": 1}
    details, replayed = assert_same_files(
        ["replay", "recorded", *sets(lesion)], lambda out: bbd.replay(run, settings=lesion, out=out)
    )
    assert replayed.details == details
    assert not replayed.identical
    assert bbd.replay(run, settings=lesion).table.rows() == replayed.table.rows()


def test_calls_leave_no_file_no_output_and_no_change_to_the_process(brain, monkeypatch, capfd):
    monkeypatch.setattr(tempfile, "tempdir", str(Path.cwd()))

    def state():
        handlers = [signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM)]
        return handlers, dict(os.environ), list(LOG.handlers), LOG.level, len(held._held)

    before, quiet = state(), {"progress": False}
    bbd.evolve("phonotaxis", "ctrnn", settings=SMALL, runs=2, trials=4, workers=1, **quiet)
    bbd.evaluate("phonotaxis", brain, trials=2, **quiet)
    bbd.sweep("phonotaxis", brain, over={NOISE: [0, 0.1]}, trials=2, **quiet)
    bbd.replay(bbd.run("phonotaxis", brain, duration_s=1, **quiet), "phonotaxis", **quiet)
    assert list(Path().iterdir()) == []
    assert capfd.readouterr() == ("", "")
    assert state() == before


def test_simulation_runs_in_a_thread_but_a_robot_does_not(brain):
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(bbd.run, "phonotaxis", brain, duration_s=1).result().outcome["completed"]
        with pytest.raises(bbd.UserError, match="only the main thread"):
            pool.submit(bbd.run, "phonotaxis", robot="turtlebot3").result()


def test_interrupt_ends_a_run_keeps_its_files_and_reaches_the_caller(brain):
    def interrupt():
        while not (table := Path("out/trajectory.csv")).exists() or table.stat().st_size < 300:
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        bbd.run("phonotaxis", brain, speed=1, out="out")
    assert not bbd.load("out").outcome["completed"]
    assert bbd.replay("out").identical


@pytest.mark.parametrize(
    ("call", "arguments", "message"),
    [
        ("evaluate", {"task": "phonotaxs"}, "unknown experiment 'phonotaxs'; the nearest valid"),
        ("evaluate", {"task": 3}, "should be an Experiment"),
        ("evaluate", {"brain": 3}, "a brain should be a name, .* not a"),
        ("evaluate", {"brain": "ctrnn"}, "ctrnn is a family, not a brain"),
        ("evaluate", {"settings": {"duration": 3}}, "the nearest valid one is 'duration_s'"),
        ("evaluate", {"settings": {"duration_s": -1}}, "duration_s should be from"),
        ("evaluate", {"settings": {"duration_s": None}}, "duration_s should be a number"),
        ("evaluate", {"trials": 0}, "trials should be a whole number from 1"),
        ("evaluate", {"seed": -1}, "seed should be a whole number from 0"),
        ("evaluate", {"seed": 0.5}, "seed should be a whole number from 0"),
        ("evaluate", {"workers": 0}, "workers should be a whole number from 1"),
        ("evolve", {"resume": True}, "resume is for files: give `out` too"),
        ("evolve", {"format": "pdf"}, "format is for files: give `out` too"),
        ("evolve", {"format": "jpg", "out": "o"}, "format should be one of png, pdf, svg"),
        ("evolve", {"trials": 5}, "it needs --runs or --over"),
        ("sweep", {"over": {NOISE: 0.1}}, "a list of values, not 0.1"),
        ("sweep", {"over": {NOISE: [0.1]}}, "takes 2 to 1,000 different values"),
        ("run", {"robot": "turtlebot3", "start": "no"}, "start should be True or False"),
        ("run", {"robot": "turtlebot3", "ros": False}, "are for simulations"),
        ("run", {"robot": "turtlebot3", "speed": "max"}, "are for simulations"),
        ("run", {"robot": "turtlebot3", "namespace": ""}, "--namespace is empty"),
        ("run", {"speed": 0}, "the speed should be from"),
    ],
)
def test_bad_argument_is_an_exception_with_a_clear_message(call, arguments, message):
    with pytest.raises(bbd.UserError, match=message) as raised:
        getattr(bbd, call)(**{"task": "phonotaxis"} | arguments)
    assert "<object" not in str(raised.value)
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    ("name", "message"),
    [("none.npz", "there is no file"), ("ctrnn", "is a family"), (".", "holds no finished")],
)
def test_load_names_what_it_cannot_find(name, message):
    with pytest.raises(bbd.UserError, match=message):
        bbd.load(name)


def test_table_keeps_text_as_text_and_numbers_exact():
    table = bbd.Table.from_rows([{"name": "=<b>", "x": -0.1 - 0.2}, {"name": "a,b", "x": None}])
    table.to_csv("table.csv")
    assert Path("table.csv").read_text() == 'name,x\n\'=<b>,-0.30000000000000004\n"a,b",\n'
    assert "<td>=&lt;b&gt;</td>" in table._repr_html_()
    assert table.where(name="=<b>").rows() == [{"name": "=<b>", "x": -0.1 - 0.2}]


def test_import_loads_no_dependency_and_every_name_is_there_for_type_checkers():
    program = "import sys, bbd_controller; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
    source = (ROOT / "bbd_controller/__init__.py").read_text()
    for name in set(dir(bbd)) - {"__version__"}:
        assert f"from {getattr(bbd, name).__module__} import {name} as {name}\n" in source
        assert getattr(bbd, name).__doc__
