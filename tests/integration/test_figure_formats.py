"""`--format` gives every command's figures as PDF or SVG, and names are drawn as categories."""

from io import BytesIO
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure

from bbd_controller.analysis.sweep_figure import draw_sweep
from bbd_controller.core.errors import UserError
from bbd_controller.plotting import drawing
from bbd_controller.plotting.drawing import save
from tests.integration.test_api import NOISE, SMALL, sets
from tests.support.own import copy_examples, invoke, write

STARTS = {".pdf": b"%PDF-", ".svg": b"<?xml", ".png": b"\x89PNG\r"}
RUN = "run", "phonotaxis", "--no-ros", "--duration=1"
EVOLVE = "evolve", "phonotaxis", "--brain=ctrnn", *sets(SMALL), "--workers=1"


def figures(folder="out"):
    found = [path for path in Path(folder).rglob("*") if path.suffix in STARTS]
    assert all(path.read_bytes()[:5] == STARTS[path.suffix] for path in found)
    return {str(path.relative_to(folder)) for path in found}


@pytest.mark.parametrize(
    ("command", "names"),
    [
        (RUN, ["path.pdf"]),
        (EVOLVE, ["fitness.svg"]),
        ([*EVOLVE, "--runs=1", "--trials=2"], ["study.pdf", "seed-0/fitness.pdf"]),
        (["sweep", "phonotaxis", f"--over={NOISE}=0,0.1", "--set=duration_s=1"], ["sweep.svg"]),
        (["ground", "red is to the left of green"], ["map.pdf"]),
        (["doctor", "--robot=sim", "--experiment=color_sequence"], ["camera.svg"]),
    ],
)
def test_command_writes_its_figures_in_the_format(command, names):
    result = invoke(*command, "--format", names[0][-3:], "--out=out")
    assert figures() == set(names)
    assert result["picture"] == str(Path("out", names[0]).resolve())


def test_replay_and_report_write_their_figures_in_the_format():
    invoke(*RUN, "--out=run")
    invoke("replay", "run", "--set=tuning.lesion=1", "--format=svg", "--out=out")
    assert figures() == {"replay.svg"}
    with pytest.raises(UserError, match="--format is for the figure"):
        invoke("replay", "run", "--format=svg")
    report = invoke("analyze", "run", "--format=pdf", "--out=report")
    count = Path(report["report"]).read_text().count("data:image/svg+xml")
    assert count > 1
    assert figures(report["figures"]) == {f"figure_{n + 1}.pdf" for n in range(count)}


def test_reproduction_keeps_its_pngs_for_the_report_and_copies_those_of_workers():
    copy_examples()
    write(
        "claims.py",
        """
        from dataclasses import replace
        from matplotlib.figure import Figure
        from bbd_controller.plotting.drawing import save
        from bbd_controller.reproduce.claim import Claim
        from phototaxis import PHOTOTAXIS

        def reproduce(config, folder, seed, workers, show):
            save(Figure(), folder / "one.png")
            return [Claim.judge("It holds.", "1", "1", True, figure="one.png")]

        MINE = replace(PHOTOTAXIS, reproduce=reproduce)
        """,
    )
    result = invoke("reproduce", "claims.py:MINE", "--format=pdf", "--workers=2", "--out=out")
    assert figures() == {"own-mine/one.png", "own-mine/one.pdf"}
    assert result["figures"] == [result["claims"][0]["figure"]]
    assert result["figures"][0].endswith("one.pdf")
    assert "data:image/png" in Path(result["report"]).read_text()


@pytest.mark.parametrize("suffix", [".pdf", ".svg"])
def test_same_figure_gives_the_same_bytes(suffix, monkeypatch):
    for name in "12":
        monkeypatch.setenv("SOURCE_DATE_EPOCH", name * 9)
        save(draw_sweep("", {"x": ["1", "2"]}, "y", np.ones((3, 2))), Path(name + suffix))
    assert Path(f"1{suffix}").read_bytes() == Path(f"2{suffix}").read_bytes()


def test_names_are_points_side_by_side_and_numbers_are_a_line_in_order():
    means = np.array([[1.0, 2], [3, 4], [5, 6]])
    values = np.array([means, means - 0.5, means + 0.5])
    names = ["a", "$b$", "_c"]
    (axes,) = draw_sweep("", {"brain": names, "noise": ["0", "1"]}, "y", values).axes
    first, second = (each.lines[0] for each in axes.containers)
    assert [label.get_text() for label in axes.get_xticklabels()] == ["a", r"\$b\$", "_c"]
    assert first.get_linestyle() == "None"
    assert (first.get_xdata() < second.get_xdata()).all()
    (axes,) = draw_sweep("", {"noise": ["4", "0", "1"], "brain": names[1:]}, "y", values).axes
    line = axes.containers[0].lines[0]
    assert line.get_linestyle() == "-"
    assert line.get_xydata().tolist() == [[0, 3], [1, 5], [4, 1]]


@pytest.mark.parametrize("figure_format", ["png", "svg", "pdf"])
def test_rendering_gives_the_bytes_of_savefig(figure_format):
    def figure():
        left, right = (made := Figure(layout="constrained")).subplots(1, 2)
        drawing.draw_floor(left, np.array([[0, 0], [1e3, 50]]), None)
        made.colorbar(right.imshow(np.eye(3)), label="level")
        return made

    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(figure_format)
    with matplotlib.rc_context({"svg.hashsalt": "fixed"}):
        drawing.render(figure(), ours := BytesIO(), figure_format, 60)
        figure().savefig(theirs := BytesIO(), format=figure_format, dpi=60, metadata=undated)
    assert ours.getvalue() == theirs.getvalue()
