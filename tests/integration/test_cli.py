import json
import os
import signal
import subprocess

import pytest
from typer.testing import CliRunner

from bbd_controller.api.conditions import Given, conditions_of
from bbd_controller.cli.main import app
from bbd_controller.experiments import EXPERIMENTS
from bbd_controller.runtime.configure import configure
from tests.support import DATA
from tests.support.own import invoke
from tests.support.processes import BBD, Background, bbd
from tests.support.reader import parse_arguments


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run fonotaxis", "nearest valid one is 'phonotaxis'"),
        ("run phonotaxis --robot turtelbot3", "nearest valid one is 'turtlebot3'"),
        ("run phonotaxis --robot turtlebot3 --no-ros", "for simulations"),
        ("run phonotaxis --set rate=5", "nearest valid one is 'rate_hz'"),
        ("run phonotaxis --speed 0", "speed should be from"),
        ("run phonotaxis --duration nan", "duration_s should be a finite number"),
        ("run phonotaxis --config nowhere.yaml", "there is no file nowhere.yaml"),
        ("run phonotaxis --no-ros --brain text", "damaged or is not a brain file"),
        ("run phonotaxis --no-ros --out text", "File exists"),
        ("run phonotaxis --no-ros --out .", "outcome.json exists already"),
        ("evaluate phonotaxis --config .", "Is a directory"),
        ("evolve phonotaxis --resume", "no evolution to resume"),
        ("evolve darwin7", "darwin7 is not evolved"),
        ("run darwin7 --no-ros --set tuning.lesion=Valve", "nearest valid one is 'Value'"),
        ("run catcher --robot turtlebot3", "takes no --robot"),
        ("taste sweet", "a taste is good or bad"),
        ("evaluate phonotaxis --set beacon=microphone", "make no sound"),
        ("run phonotaxis --robot create2 --address ttyNONE", "there is no port ttyNONE"),
        ("onboard --robot sim", "is a simulation"),
    ],
)
def test_mistake_gives_one_line_and_status_2_and_loses_nothing(tmp_path, arguments, message):
    for name in ("text", "outcome.json"):
        (tmp_path / name).write_text("mine")
    finished = bbd(*arguments.split())
    assert (finished.returncode, finished.stdout) == (2, "")
    (line,) = finished.stderr.splitlines()
    assert message in line
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine", "mine"]


def test_list_gives_experiments_robots_and_families_that_evolve_explains():
    listed = invoke("list")
    assert listed["experiments"] == list(EXPERIMENTS)
    assert {"sim", "turtlebot3"} <= set(listed["robots"])
    assert {"ctrnn", "kuramoto"} <= set(listed["families"])
    usage = CliRunner().invoke(app, ["evolve", "--help"]).stdout
    assert all(family in usage for family in listed["families"])
    examples = [line.split() for line in usage.splitlines() if line.strip().startswith("bbd ")]
    assert len(examples) == 3
    for _, _, name, _, family, _, assignment in examples[:2]:
        assert configure(name, None, [assignment], brain=family, makes_brain=True)
    study = parse_arguments(*examples[2][1:])
    assert len(conditions_of(Given(study["name"], None, "sim", None, []), study["over"], 10)) == 2


def test_evaluate_prints_one_json_object_or_a_table_with_the_failed_seeds():
    command = "evaluate", "phonotaxis", "--trials=3", "--seed=2", "--set=duration_s=1"
    scores = invoke(*command)
    assert (scores["trials"], scores["steps_per_trial"], scores["success_rate"]) == (3, 50, 0)
    assert scores["first_failed_seeds"] == [2_000_000, 2_000_001, 2_000_002]
    *rows, advice = CliRunner().invoke(app, command).stdout.splitlines()
    table = dict(row.split(maxsplit=1) for row in rows)
    assert float(table["fitness"]) == pytest.approx(scores["fitness"], abs=1e-4)
    assert table["first_failed_seeds"] == "2000000 2000001 2000002"
    assert "--seed 2000000" in advice


def test_first_run_says_what_it_compiles_and_the_next_has_no_need(tmp_path):
    command = [*BBD, "replay", DATA / "released_0.3.0/intermittency", "--json"]
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    first, second = (
        subprocess.run(command, env=environment, capture_output=True, text=True) for _ in range(2)
    )
    assert (first.returncode, second.returncode) == (0, 0), first.stderr + second.stderr
    assert "Compiling brains.intermittent" in first.stderr
    assert "Compiling" not in second.stderr
    assert json.loads(first.stdout) == json.loads(second.stdout)


def test_interrupted_run_keeps_what_it_has(tmp_path):
    with Background(*BBD, "run", "phonotaxis", "--no-ros", "--speed", 1, "--out", "[b]") as run:
        run.wait_for("beacon range")
        run.process.send_signal(signal.SIGINT)
        assert run.exit_status() == 130
        assert "[b]/path.png" in run.output()
    outcome = json.loads((tmp_path / "[b]/outcome.json").read_text())
    assert not outcome["completed"]
    assert len((tmp_path / "[b]/trajectory.csv").read_text().splitlines()) == outcome["ticks"] + 1
