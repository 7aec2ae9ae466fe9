"""A user's changes to a run appear in its summary, outcome, report and comparisons."""

import json
import shutil
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

from bbd_controller.analysis.bag_summary import BagSummary
from bbd_controller.core.interventions import (
    InterventionLog,
    Move,
    TuningChange,
    as_json,
    describe,
)
from bbd_controller.core.scene import Handle, Scene
from bbd_controller.core.signals import Scenery
from bbd_controller.plotting import drawing
from bbd_controller.recording.bag import Bag
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.in_process import InProcessRun
from tests.integration.test_analysis import Page
from tests.support.own import invoke
from tests.support.processes import BBD, Background, bbd, wait_until

needs_ros = pytest.mark.skipif(not find_spec("rclpy"), reason="ROS 2 is not installed")
LIVE = (
    *("bimanual", "catcher", "color_sequence", "darwin7", "darwin8", "imitation"),
    *("intermittency", "navigation", "phonotaxis", "preference", "primitives", "rooms"),
)


def simulate(folder, acts, name="phonotaxis", duration_s=5):
    """`acts` maps a tick to a function of the run, which is called before that tick."""
    Path(folder).mkdir()
    setup = configure(name, None, [f"duration_s={duration_s}"])
    with closing(InProcessRun(setup, 0, Path(folder), record=True)) as run:
        while not run.simulation.over:
            acts.get(run.simulation.tick, id)(run)
            run.tick()
    return outcome_of(folder)


def outcome_of(folder):
    return json.loads(Path(folder, "outcome.json").read_text())


def in_bag(folder):
    return as_json(BagSummary(Bag(Path(folder)), []).interventions.entries)


def tune(**changes):
    return lambda run: run.brain.tune(changes)


def drag(number, *places_m):
    return lambda run: [run.simulation.move("beacon", (*at_m, 0), number) for at_m in places_m]


def test_lesion_before_the_first_tick_is_reported_everywhere():
    intact = simulate("intact", {}, "darwin7", 2)
    lesioned = simulate("lesioned", {0: tune(lesion="IT")}, "darwin7", 2)
    assert intact["interventions"] == []
    assert lesioned["interventions"] == [
        {"kind": "tuning", "time_s": 0, "name": "tuning.lesion", "before": "none", "after": "IT"}
    ]
    sentence = "Interventions: tuning.lesion set to IT at 0.00 s."
    assert lesioned["summary"] == f"{intact['summary']} {sentence}"

    report = Path(invoke("analyze", "intact", "lesioned")["report"])
    page = Page(report)
    assert {"1. intact", "2. lesioned (1 intervention)", lesioned["summary"]} <= {*page.texts}
    assert page.row("Interventions", 2) == ["none", "1"]
    assert page.row("tuning.lesion", 2) == ["none", "none, then set to IT at 0.00 s"]
    assert '<tr class="differs">\n    <th>tuning.lesion</th>' in report.read_text()


def test_tuning_changes_drags_and_stops_are_the_same_in_the_outcome_and_in_the_bag():
    acts = {
        50: drag(1, (9, 9), (1, 0)),
        60: drag(1, (1, -1)),
        100: drag(1, (1, -2)),
        101: drag(2, (0.5, 0.5)),
        150: tune(lesion=2, coupling_scale=0.5),
        175: tune(lesion=0),
        200: lambda run: run.gate.stop(),
        210: tune(lesion=1),  # The brain is held, so this acts only once it is resumed.
        225: lambda run: run.gate.resume(run.gate.decided_ns),
    }
    outcome = simulate("run", acts)
    assert outcome["interventions"] == in_bag("run")
    first, second, *_ = outcome["interventions"]
    assert (first["times_s"], first["places_m"]) == ([1, 1.2, 2], [[1, 0], [1, -1], [1, -2]])
    assert (second["from_m"], outcome["moves"], outcome["goal_m"]) == ([1, -2], 2, [0.5, 0.5])
    for clause in (
        "beacon moved by hand to (1.00, -2.00) m at 2.00 s, to (0.50, 0.50) m at 2.02 s;",
        "tuning.coupling_scale set to 0.5 at 3.00 s;",
        "tuning.lesion set to 2 at 3.00 s, to 0 at 3.50 s, to 1 at 4.50 s;",
        "stopped by the operator from 4.00 s to 4.50 s.",
    ):
        assert clause in outcome["summary"]
    assert "run (7 interventions)" in Page(invoke("analyze", "run")["report"]).texts


def test_replay_with_other_settings_names_what_was_done_to_the_recorded_run():
    outcome = simulate("run", {10: tune(lesion=2)}, duration_s=1)
    command = "replay", "run", "--set", "tuning.lesion=0"
    assert invoke(*command)["interventions"] == outcome["interventions"]
    assert "tuning.lesion set to 2 at 0.20 s" in bbd(*command).stdout


def test_report_reports_the_interventions_of_a_run_that_left_no_outcome():
    with closing(InProcessRun(configure("phonotaxis"), 0, Path(), record=True)) as run:
        run.brain.tune({"lesion": 2})
        run.tick()
        run._bag.flush()
        shutil.copytree("bag", "killed")
    texts = Page(invoke("analyze", "killed")["report"]).texts
    assert "Interventions: tuning.lesion set to 2 at 0.00 s." in texts


@pytest.mark.parametrize("name", LIVE)
def test_every_experiment_reports_a_move_and_invents_no_change_of_tuning(name):
    moved = []

    def move(run):
        for handle in run.simulation.task.handles()[: not moved]:
            run.simulation.move(handle.name, (0.3, 0.1, 0.3))
            moved.append(handle.name)

    outcome = simulate("run", dict.fromkeys(range(1, 1000), move), name, 3)
    assert [each["name"] for each in outcome["interventions"]] == moved
    assert all(f"{each} moved by hand" in outcome["summary"] for each in moved)
    assert in_bag("run") == outcome["interventions"]


def test_places_without_a_drag_number_are_one_move_until_they_pause():
    log = InterventionLog()
    for time_s in (1.0, 1.05, 1.1, 3.0):
        log.on_scene(time_s, Scene(0, (Handle("can", time_s, 0, 1, (0, 0, 0)),), moved="can"))
    assert [move.times_s for move in log.entries] == [[1.0, 1.05, 1.1], [3.0]]


def test_lesion_that_is_ticked_and_unticked_between_two_ticks_is_no_change():
    log = InterventionLog()
    log.on_tuning(0, {"lesion": "none"}, {"lesion": ""})
    assert log.entries == []


def test_many_changes_of_one_setting_are_counted_and_hide_no_other():
    slid = [TuningChange(n, "tuning.gain", n, n + 1) for n in range(500)]
    assert describe([*slid, TuningChange(500, "tuning.learning", True, False)]) == (
        "Interventions: tuning.gain set 500 times, first to 1 at 0.00 s and last to 500 at "
        "499.00 s; tuning.learning set to false at 500.00 s."
    )


def test_beacon_is_drawn_at_each_place_where_it_stood_with_its_times():
    moves = [
        Move(0, "beacon", (9, 9), [0], [(1, 1)]),  # Before the run began.
        Move(2, "beacon", (1, 1), [2, 2.5], [(1, 0), (2, 0)]),
        Move(4, r"$\lamp{$", (5, 5), [4], [(6, 6)]),
        Move(7, "beacon", (2, 0), [7], [(3, 3)]),
    ]
    axes = Figure().subplots()
    drawing.draw_floor(axes, np.zeros((2, 2)), Scenery((9, 9), 0.1, []), moves)
    axes.figure.draw_without_rendering()
    stars = [line.get_xydata()[0].tolist() for line in axes.lines if line.get_marker() == "*"]
    assert stars == [[1, 1], [2, 0], [3, 3]]
    assert {text.get_text(): text.xy for text in axes.texts} == {
        "0.0 to 2.0 s": (1, 1),
        "2.5 to 7.0 s": (2, 0),
        "from 7.0 s": (3, 3),
        r"$\lamp{$, 4.0 s": (6, 6),
    }


@needs_ros
@pytest.mark.parametrize("recording", [[], ["--no-record"]], ids=["recorded", "unrecorded"])
def test_ros_parameter_is_an_intervention(recording):
    from rcl_interfaces.srv import SetParameters
    from rclpy.parameter import Parameter

    from tests.support.robot import spinning

    def rows():
        return len(table.read_text().splitlines()) if table.exists() else 0

    table, command = Path("run/trajectory.csv"), ("run", "preference", "--out", "run", *recording)
    with Background(*BBD, *command) as run, spinning(lambda node: node, "tuner") as node:
        client = node.create_client(SetParameters, "/sim/brain/set_parameters")
        wait_until(lambda: client.service_is_ready() and rows() > 5, "the run had begun")
        change = Parameter("tuning.lesion", value=2).to_parameter_msg()
        answer = client.call_async(SetParameters.Request(parameters=[change]))
        wait_until(answer.done, "the brain answered")
        count = rows()
        wait_until(lambda: rows() > count + 5, "the run went on")
        run.process.terminate()
        run.exit_status()
    outcome = outcome_of("run")
    (entry,) = outcome["interventions"]
    assert (entry["name"], entry["before"], entry["after"]) == ("tuning.lesion", 0, 2)
    assert f"tuning.lesion set to 2 at {entry['time_s']:.2f} s" in outcome["summary"]
    assert recording or in_bag("run") == [entry]
