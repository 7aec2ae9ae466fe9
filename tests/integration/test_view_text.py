"""What the view says of a run: its purpose, progress, key, outcome, labels and scales."""

import math
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from bbd_controller.cli.view_options import open_recorded
from bbd_controller.core.brain import Plot
from bbd_controller.core.signals import STILL
from bbd_controller.experiments import EXPERIMENTS, STUDIES
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.registry import load_experiment
from bbd_controller.view.frames import Frame, History, live_stage
from bbd_controller.view.panels import Panels
from bbd_controller.view.status import ending_of
from bbd_controller.view.svg_canvas import SvgCanvas
from bbd_controller.view.tuning import in_words
from tests.support.own import PHOTOTAXIS, copy_examples, invoke


def drawn(plot, values, tuning=()):
    (history := History((plot,))).add(0, None, probes := {plot.probe: np.array(values)})
    history.add(1, None, probes)
    frame = Frame(1, probes=probes, tuning=dict(tuning))
    return ElementTree.fromstring(Panels((plot,), history).draw(frame, SvgCanvas).to_bytes())


def stage_of(name):
    setup = configure(name)
    return live_stage(setup, 0, setup.load(0)[1].brain)


def test_every_experiment_says_what_it_is():
    sentences = {load_experiment(name).description for name in EXPERIMENTS.keys() - set(STUDIES)}
    assert len(sentences - {""}) == len(EXPERIMENTS) - len(STUDIES)


def test_bag_of_a_users_task_has_its_docstring_progress_and_verdict():
    copy_examples()
    outcome = invoke("run", PHOTOTAXIS, "--no-ros", "--duration=3", "--out=run")
    assert outcome["success_rate"] == 0
    with closing(open_recorded(Path("run"), 0, lambda *_: None)[0]) as bag:
        assert bag.stage.description == "The robot should find the lamp, and stay by it."
        assert bag.at(2.5).progress[1].startswith("  2.0 s, ")
        assert bag.at(2.5).progress[0] == pytest.approx(2 / 3, abs=0.001)
        assert bag.at(2.5).ending is None
        assert bag.at(math.inf).ending[::2] == ("Failed.", outcome["summary"])


@pytest.mark.parametrize(
    ("outcome", "heading"),
    [
        ({}, "Ended early."),
        ({"completed": False, "success_rate": 1}, "Ended early."),
        ({"completed": True}, "Ended."),
        ({"completed": True, "success_rate": 0.8}, "Ended with 80% success."),
        ({"completed": True, "success_rate": "yes", "faults": 3, "summary": None}, "Ended."),
    ],
)
def test_only_a_whole_scored_run_succeeds_or_fails(outcome, heading):
    assert ending_of(outcome).heading == heading


def test_key_without_a_label_is_put_in_words_with_its_unit():
    keys = "turn_rate_radps", "gain", "s", "delay_s"
    assert [*map(in_words, keys)] == ["Turn rate (rad/s)", "Gain", "S", "Delay (s)"]


def test_panels_have_real_minus_signs_and_keep_a_users_label_as_text():
    label = '</text><script>"&\x00'
    texts = [*drawn(Plot("x", label), [-2.0]).itertext()]
    assert {label[:-1], "\N{MINUS SIGN}2"} <= set(texts)


def test_darwin7_draws_a_small_response_small_and_crosses_out_a_lesioned_area():
    def heights(value, tuning=()):
        paths = drawn(plot, [value], tuning).findall("{*}path")
        return [float(path.get("d").split()[-1]) for path in paths]

    plot = next(plot for plot in stage_of("darwin7").plots if plot.probe == "Mot_app_mean")
    (zero,), (small,), (full,) = map(heights, (0, 0.02, 1))
    assert (zero - small) / (zero - full) == pytest.approx(0.02, abs=0.005)
    assert [len(heights(0, {"lesion": each})) for each in ("IT", "IT,Mot_app")] == [1, 2]


def test_color_sequence_has_hue_axes_and_its_scene_has_the_can_that_is_shown():
    plot = next(plot for plot in stage_of("color_sequence").plots if "intention" in plot.probe)
    for each, strips in ((plot, 1), (plot._replace(axes=("column",)), 0)):
        assert len(drawn(each, np.zeros(36)).findall("{*}image")) == strips
    task, held = configure("color_sequence").make_task(0), []
    for _ in range(round(8 * task.config.rate_hz)):
        task.advance(STILL, False)
        held += task.scene().fixed
    assert held[0].colour == task.handles()[0].colour
    assert math.dist(held[0][1:3], task.body.odometry[:2]) < 0.6
