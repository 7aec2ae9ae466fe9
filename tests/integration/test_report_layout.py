"""Reports in a real browser, in a wide window and a narrow one."""

from itertools import pairwise
from pathlib import Path

import pytest

pytest.importorskip("playwright", reason="playwright is not installed")

from bbd_controller.messages import cdr
from tests.support.bags import write_mcap
from tests.support.browser import CHROMIUM, chromium
from tests.support.own import invoke
from tests.support.processes import PATIENCE_S

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")
# A table or a figure is cut off if it reaches past the window, or past anything that holds it.
CUT_OFF = """() => [...document.querySelectorAll('table, img')].filter(shown => {
    const right = shown.getBoundingClientRect().right;
    for (let outer = shown.parentElement; outer; outer = outer.parentElement)
        if (right > outer.getBoundingClientRect().right + 1) return true;
}).map(shown => shown.alt || shown.innerText.slice(0, 80))"""


@pytest.fixture(scope="module")
def tab():
    with chromium() as browser:
        (page := browser.new_page()).set_default_timeout(1000 * PATIENCE_S)
        yield page


def show(tab, report, width_px):
    """Open the page with all of its tables, and check that none is cut off."""
    tab.set_viewport_size({"width": width_px, "height": 800})
    tab.goto(Path(report).resolve().as_uri())
    tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert tab.locator("table:visible").count() >= 2
    assert tab.evaluate(CUT_OFF) == []
    assert tab.evaluate("document.documentElement.scrollWidth") <= width_px


def test_comparison_is_side_by_side_at_1280_px_and_stacks_at_700(tab):
    for seed in (1, 2):
        invoke(
            "run", "phonotaxis", "--no-ros", "--duration", 6, "--seed", seed, "--out", f"s{seed}"
        )
    report = invoke("analyze", "s1", "s2")["report"]

    def paths(width_px):
        show(tab, report, width_px)
        return [each.bounding_box() for each in tab.get_by_alt_text("from odometry").all()]

    left, right = paths(1280)
    assert left["y"] == right["y"]
    assert left["x"] + left["width"] <= right["x"]
    above, below = paths(700)
    assert above["x"] == below["x"]
    assert above["y"] + above["height"] <= below["y"]
    assert above["width"] > 600
    report = invoke("analyze", "s1")["report"]
    for width_px in (1280, 700):
        show(tab, report, width_px)


def test_twelve_bags_with_long_names_are_not_cut_off(tab):
    topic = "/" + "/".join(["a_long_namespace"] * 6)
    messages = [(topic, cdr.STRING, s * 10**9, cdr.text("")) for s in (*range(9), 99)]
    bags = [write_mcap(f"rosbag2_2025_01_{day:02}-12_00_00.mcap", messages) for day in range(12)]
    report = invoke("analyze", *bags)["report"]
    for width_px in (1280, 700):
        show(tab, report, width_px)
    boxes = [each.bounding_box() for each in tab.locator("h3").all()]
    assert all(above["y"] < below["y"] for above, below in pairwise(boxes))


def test_report_of_the_claims_is_not_cut_off(tab):
    report = invoke("reproduce", "bimanual", "--quick", "--workers", 1)["report"]
    for width_px in (1280, 700):
        show(tab, report, width_px)
