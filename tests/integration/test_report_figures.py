"""What a report draws, and what it leaves out."""

import numpy as np
import pytest
from matplotlib.collections import QuadMesh
from matplotlib.patches import Circle

from bbd_controller.analysis import map_figures, report
from bbd_controller.core.brain import Plot
from bbd_controller.sim.cans import RADIUS_M
from tests.integration.test_analysis import Page
from tests.support.bags import plain_messages, storage_file, write_mcap
from tests.support.own import invoke


@pytest.fixture
def analyse(monkeypatch):
    """Return the page and its figures by caption. They are not rendered, which is slow."""

    def analysed(*bags):
        figures = {}

        def keep(drawn, number, *_):
            figures[f"{number}. {drawn.caption}"] = drawn.figure

        monkeypatch.setattr(report, "_embedded", keep)
        return Page(invoke("analyze", *bags)["report"]), figures

    return analysed


def run(words):
    return invoke("run", *words.split(), "--no-ros", "--out", "run")


@pytest.mark.parametrize(
    ("words", "is_foreign"),
    [("phonotaxis", False), ("phonotaxis", True), ("preference", False), ("bimanual", False)],
)
def test_nothing_is_drawn_across_a_gap(analyse, words, is_foreign):
    run(f"{words} --duration 24")
    messages = plain_messages(storage_file("run"))
    start_ns = min(time_ns for _, _, time_ns, _ in messages)
    write_mcap(
        "gap.mcap",
        [
            each
            for each in messages
            if not 11 < (each[2] - start_ns) / 1e9 < 15 and not (is_foreign and "/run/" in each[0])
        ],
    )
    _, figures = analyse("gap.mcap")
    panels, paths = [axes for figure in figures.values() for axes in figure.axes], 0
    over_time = [
        axes
        for axes in panels
        if any(
            each.get_xlabel() == "time (s)" for each in axes.get_shared_x_axes().get_siblings(axes)
        )
    ]
    for axes in over_time:
        for line in axes.lines:
            known = np.isfinite(line.get_xydata()).all(axis=1)
            time_s = np.where(known, line.get_xdata(), np.nan)
            assert not (np.abs(time_s - 13) < 1.9).any(), axes.get_ylabel()
            is_joined = line.get_linestyle() != "None"
            assert not (is_joined and (np.diff(time_s) > 3).any()), axes.get_ylabel()
        for mesh in (each for each in axes.collections if isinstance(each, QuadMesh)):
            edges_s = mesh.get_coordinates()[0, :, 0]
            in_gap = (edges_s[1:] > 11.2) & (edges_s[:-1] < 14.8)
            assert mesh.get_array()[:, in_gap].mask.all(), axes.get_ylabel()
    for axes in (each for each in panels if each.get_ylabel() == "y (m)"):
        path_m = max((line.get_xydata() for line in axes.lines), key=len)
        assert np.nanmax(np.abs(np.diff(path_m, axis=0))) < 0.05
        paths += 1
    assert len(over_time) >= 5
    assert paths == (words != "bimanual")


@pytest.mark.parametrize("options", ["", "--duration 50", "--duration 5"])
def test_f_d_and_f_p_are_defined_and_are_those_of_the_run_that_is_shown(analyse, options):
    outcome = run(f"phonotaxis {options}")
    assert outcome["halted"] == (not options)
    page, figures = analyse("run")
    _, distance_m = next(iter(figures.values())).axes[1].lines[-1].get_data()
    f_d, f_p = (float(page.row(label)[0]) for label in ("F_D", "F_P"))
    assert f_d == pytest.approx(max(1 - distance_m[-1] / distance_m[0], 0), abs=0.002)
    assert f_p == pytest.approx(np.mean(distance_m < 0.3), abs=0.002)
    assert "closed by the end" in page.row("F_D:")[0]
    assert "within 0.3 m" in page.row("F_P:")[0]


def test_robot_that_only_moves_its_arms_has_no_path_and_no_wheels_but_has_its_stops(analyse):
    run("imitation --duration 3")
    page, figures = analyse("run")
    assert {"Path", "Commands", "Tick timing"}.isdisjoint(page.texts)
    assert "The gate never stopped the robot." in page.texts
    assert len(figures) == 2


def test_cans_are_drawn_to_scale_on_a_map_of_the_arena(analyse):
    outcome = run("color_sequence --duration 1")
    _, figures = analyse("run")
    (floor,) = (figure := next(iter(figures.values()))).axes
    figure.draw_without_rendering()
    cans = [(*each.center, each.radius) for each in floor.patches if isinstance(each, Circle)]
    assert cans == [(can["x_m"], can["y_m"], RADIUS_M) for can in outcome["cans"]]
    assert np.ptp(floor.get_xlim()) < 1.2 * outcome["config"]["arena.length_m"]


def test_maps_are_shown_when_they_are_active_and_blank_ones_are_only_named():
    lit, dark = (Plot(name, name, kind="map", span=(0, 1)) for name in ("lit", "dark"))
    moments = [
        (time_s, {"lit": np.eye(3) * (time_s in (3, 14)), "dark": np.eye(3) / 100})
        for time_s in range(20)
    ]
    (drawn,) = map_figures.pictures({lit: moments, dark: moments})
    assert [axes.get_title() for axes in drawn.figure.axes] == ["3.0 s", "14.0 s"]
    assert drawn.caption.endswith("left out: dark.")
    assert not list(map_figures.pictures({dark: moments}))
