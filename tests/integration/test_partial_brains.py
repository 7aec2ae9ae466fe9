"""The evolved experiments run, report and score a brain that uses few of their channels."""

import math
from pathlib import Path

import pytest

from tests.support.own import invoke, write


@pytest.mark.parametrize(
    ("name", "output", "value"),
    [
        ("catcher", "slide", [0.5]),
        ("preference", "motors", [0.5, 0.2]),
        ("bimanual", "targets", [0.5, 0.5]),
    ],
)
def test_brain_with_no_inputs_and_one_output_has_a_figure_a_report_and_a_score(name, output, value):
    write(
        "constant.py",
        f"""
        class Constant:
            inputs, outputs = [], ["{output}"]
            def step(self, inputs):
                return {value}
        """,
    )
    options = "--brain", "constant.py:Constant", "--set", "duration_s=2"
    outcome = invoke("run", name, *options, "--no-ros", "--speed", "max", "--report")
    assert Path(outcome["picture"]).stat().st_size > 10_000
    assert "own figures need" not in Path(outcome["report"]).read_text() + outcome["stderr"]
    assert math.isfinite(invoke("evaluate", name, *options, "--trials", 1)["fitness"])
