"""The view in a real browser, against real runs."""

import base64
import json
import math
import re
import signal
import time
from contextlib import closing
from importlib.util import find_spec
from itertools import combinations

import numpy as np
import pytest

pytest.importorskip("viser", reason="the extra `view` is not installed")
pytest.importorskip("playwright", reason="playwright is not installed")

from bbd_controller.view.video import write_video
from tests.support.browser import CHROMIUM, PANELS, SCENE, Tab, chromium, free_port
from tests.support.processes import BBD, Background, bbd, wait_until

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not installed")
needs_ros = pytest.mark.skipif(not find_spec("rclpy"), reason="ROS 2 is not installed")
ORANGE_DEG = 28


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


def table(folder):
    return np.genfromtxt(folder / "trajectory.csv", delimiter=",", names=True)


def check_lesion_boxes(tab):
    """The boxes and the brain's ROS parameter follow each other. No lesion is left at the end."""
    from rclpy.parameter import Parameter
    from rclpy.parameter_client import AsyncParameterClient

    from tests.support.robot import spinning

    def lesion():
        wait_until((answer := brain.get_parameters(["tuning.lesion"])).done, "the brain answered")
        return answer.result().values[0].string_value

    def ticked():
        return [unit for unit in "1234" if tab.control(unit).is_checked()]

    with spinning(lambda node: AsyncParameterClient(node, "/sim/brain")) as brain:
        assert brain.wait_for_services(30)
        assert ticked() == []
        for unit in "23":
            tab.control(unit).check()
        tab.wait_until(lambda: lesion() == "2,3", "both units were lesioned")
        tab.wait_until(lambda: "Lesioned: 2, 3" in tab.panel_text(), "the panels said so")
        brain.set_parameters([Parameter("tuning.lesion", value=4)])
        tab.wait_until(lambda: ticked() == ["4"], "the boxes followed the parameter")
        brain.set_parameters([Parameter("tuning.lesion", value="1")])
        tab.wait_until(lambda: ticked() == ["1"], "the boxes followed it again")
        tab.control("1").uncheck()
        tab.wait_until(lambda: lesion() == "", "the lesion was removed")


@needs_ros
@pytest.mark.realtime
def test_robot_follows_a_dragged_beacon_obeys_stop_and_replays_in_the_view(browser, tmp_path):
    port, out = free_port(), tmp_path / "run"
    options = "--view-at", port, "--paused", "--duration", 200, "--out", out
    with Background(*BBD, "run", "phonotaxis", *options) as run:
        tab = Tab(browser, port)
        tab.wait_for("beacon at")
        first_m, (x, y) = tab.beacon_m(), tab.wait_until(lambda: tab.find(ORANGE_DEG), "it showed")
        tab.drag((x, y), (x + 190, y + 30))
        tab.wait_until(lambda: math.dist(tab.beacon_m(), first_m) > 2, "the beacon had moved")
        tab.wait_until(lambda: math.dist(tab.find(ORANGE_DEG) or (0, 0), (x, y)) > 50, "it showed")
        assert tab.time_s() == 0
        tab.wait_until(lambda: "halting unit" in tab.panel_text(), "the panels were drawn")
        check_lesion_boxes(tab)

        tab.control("Pause").uncheck()
        tab.wait_until(lambda: tab.time_s() > 0.5, "the run had begun")
        tab.button("Stop").click()
        tab.wait_for("Stopped: stopped by the operator.")
        stopped_s = tab.time_s()
        tab.wait_until(lambda: tab.time_s() > stopped_s + 1.5, "time had passed")
        held_s, beacon_m = tab.time_s(), tab.beacon_m()
        tab.button("Resume").click()
        tab.wait_for("Running.")
        tab.wait_for("beacon range")
        tab.control("Speed").click()
        tab.page.get_by_role("option", name="max").click()
        tab.page.set_viewport_size({"width": 200, "height": 200})  # Leave the CPU to the run.
        assert {url.split("/")[2] for url in tab.requested if url.startswith("http")} == {
            f"127.0.0.1:{port}"
        }
        assert run.exit_status() == 0
        tab.wait_for("Succeeded. Reached the beacon")
        tab.close()

    rows, outcome = table(out), json.loads((out / "outcome.json").read_text())
    held = rows[(rows["time_s"] > stopped_s + 0.3) & (rows["time_s"] <= held_s)]
    assert len(held) > 50
    assert not held["command_mps"].any()
    assert not held["command_radps"].any()
    assert math.dist((rows["x_m"][-1], rows["y_m"][-1]), beacon_m) < 0.3
    assert outcome["goal_m"] == pytest.approx(beacon_m, abs=0.01)
    assert "moved by hand" in outcome["summary"]
    move, stop = outcome["interventions"]
    assert (outcome["moves"], move["from_m"]) == (1, pytest.approx(first_m, abs=0.01))
    assert 0.5 < stop["time_s"] <= stopped_s < held_s <= stop["end_s"]

    with Background(*BBD, "replay", out, "--view-at", port) as replay:
        tab = Tab(browser, port)
        for row in rows[[len(rows) // 4 * 2, 10, len(rows) // 6 * 4]]:  # Frames are 2 ticks apart.
            tab.type_beside("Time (s)", f"{row['time_s']:.2f}")
            tab.wait_for(f"{row['time_s']:.2f} s")
            x_m, y_m, heading_rad = tab.pose()
            assert (x_m, y_m) == pytest.approx((row["x_m"], row["y_m"]), abs=0.0051)
            assert abs(math.remainder(heading_rad - row["heading_rad"], math.tau)) < 0.0051
            assert tab.beacon_m() == pytest.approx(beacon_m)
        before_s, thumb = tab.time_s(), tab.page.get_by_role("slider").bounding_box()
        tab.drag((thumb["x"] + 2, thumb["y"] + 2), (thumb["x"] - 25, thumb["y"] + 2))
        tab.wait_until(lambda: tab.time_s() < before_s - 1, "the slider had moved")
        assert "Succeeded" not in tab.status()
        left, _, right, _ = tab.box(".mantine-Slider-root")
        assert right - left > 0.8 * tab.page.viewport_size["width"]
        tab.page.get_by_role("slider").press("End")
        tab.wait_for("Succeeded. Reached the beacon")
        tab.close()
        replay.process.send_signal(signal.SIGINT)
        assert replay.exit_status() == 0
        assert "Identical" in replay.output()


def without_ros(name, port, *options):
    return Background(*BBD, "run", name, "--no-ros", "--view-at", port, "--paused", *options)


def test_one_tab_tells_success_failure_and_a_lost_connection_apart_and_joins_each_run(browser):
    def shown():
        return tab.page.locator("#state").inner_text(), tab.page.locator("#lost").is_visible()

    port = free_port()
    with without_ros("phonotaxis", port, "--speed=max") as run:
        tab = Tab(browser, port, sharpness=0.1)
        # As when the next run is typed in a terminal.
        tab.page.evaluate("Document.prototype.hasFocus = () => false")
        tab.wait_for("You can drag:beacon")
        assert "should reach the beacon" in tab.status()
        assert tab.page.title() == "phonotaxis on sim"
        tab.button("Resume").click()
        assert run.exit_status() == 0
        printed = run.output()
    tab.wait_for("Succeeded.")
    text, is_lost = shown()
    assert text.removeprefix("Succeeded. ") in printed
    assert not is_lost

    with without_ros("bimanual", port, "--duration=1.5") as run:
        tab.wait_for("bimanual on sim")
        assert tab.page.title() == "bimanual on sim"
        assert tab.control("Start in").first.is_enabled()
        tab.control("Pause").uncheck()
        assert run.exit_status() == 0
    tab.wait_for("Failed.")  # It has had no time to fall into phase.
    assert not shown()[1]
    assert tab.control("Start in").first.is_disabled()

    with without_ros("phonotaxis", port) as run:
        tab.wait_for("Paused.")
        assert not shown()[1]
        for process in (run.process, *run.process.children(recursive=True)):
            process.kill()
        tab.page.locator("#lost", has_text="The connection is lost.").wait_for()
    assert not shown()[0]
    tab.close()


def test_darwin7_shows_its_key_and_score_and_fits_a_narrow_window(browser, tmp_path):
    port, out = free_port(), tmp_path / "run"
    with without_ros("darwin7", port, "--speed=max", "--duration=60", "--out", out) as run:
        tab = Tab(browser, port, sharpness=0.1)
        tab.wait_for("block with stripes: tastes good")
        tab.wait_for("block with blobs: tastes bad")
        for width, least_px in ((1280, (600, 500)), (700, (700, 300))):
            tab.page.set_viewport_size({"width": width, "height": 760})
            tab.page.wait_for_timeout(500)
            parts = (
                SCENE,
                "#status header",
                "button:has-text('Stop')",
                f"div:has(> #brain-follows) + div:has({PANELS})",
            )
            boxes = np.array([tab.box(part) for part in parts])
            assert (boxes[0, 2:] - boxes[0, :2] >= least_px).all()
            assert ((boxes >= 0) & (boxes <= (width, 760) * 2)).all()
            for one, other in combinations(boxes, 2):
                assert (np.minimum(one, other)[2:] - np.maximum(one, other)[:2]).min() < 1
        tab.button("Resume").click()
        assert run.exit_status() == 0
    tab.wait_for("Ended. Met")

    met = json.loads((out / "outcome.json").read_text())["encounters"]
    good = [each["response"] == "appetitive" for each in met if each["kind"] == "good"]
    score = f"Correct before tasting: {sum(good)} of the last {len(good)} good"
    assert score in tab.status()
    with Background(*BBD, "replay", out, "--view-at", port, "--start=59.7"):
        tab.wait_for("recorded")
        assert re.search(
            f"{len(met)} blocks met. Last: a {met[-1]['kind']} block, .*{score}", tab.status()
        )
    tab.close()


def test_browser_plays_an_mp4_in_its_true_colours(browser, tmp_path):
    colour = 213, 94, 0
    write_video(tmp_path / "film.mp4", iter([np.full((720, 1280, 3), colour, np.uint8)] * 10))
    play = """async source => {
        const video = Object.assign(document.createElement("video"), {src: source, muted: true});
        await video.play();
        await new Promise(resolve => video.onended = resolve);
        const canvas = document.createElement("canvas").getContext("2d");
        canvas.drawImage(video, 0, 0);
        return [video.duration, ...canvas.getImageData(5, 5, 1, 1).data.slice(0, 3)];
    }"""
    encoded = base64.b64encode((tmp_path / "film.mp4").read_bytes()).decode()
    with closing(browser.new_page()) as page:
        duration_s, *seen = page.evaluate(play, f"data:video/mp4;base64,{encoded}")
    assert duration_s == pytest.approx(0.4)
    assert seen == pytest.approx(colour, abs=4)


@needs_ros
@pytest.mark.realtime
def test_page_can_stop_a_real_robot_and_never_move_it(browser, tmp_path):
    from tests.support.robot import spinning
    from tests.support.robot_run import NEVER_HALTS, stack
    from tests.support.view_client import ViewClient

    def use_every_control_but_stop():
        with ViewClient(port) as visitor:
            visitor.wait_for("Stopped")
            assert set(visitor.controls) == {"Stop", "Keep all in sight"}
            assert not any("Drag" in kind for kind in visitor.kinds)
            for value in (False, True):
                visitor.set("Keep all in sight", value)
            visitor.stay(0.5)
        tab.drag((450, 300), (550, 350))
        tab.page.keyboard.press("Enter")
        time.sleep(0.5)

    port = free_port()
    slack = "--set", "limits.command_timeout_s=2.5", "--set", "limits.sensor_timeout_s=5"
    options = *NEVER_HALTS[1:], "--view-at", port
    with stack(tmp_path, options, slack) as (robot, _, run), spinning(lambda n: n, "look") as node:
        tab = Tab(browser, port)
        tab.wait_for("Stopped: not armed yet.")
        run.wait_for("Press Enter")
        use_every_control_but_stop()
        assert len(robot.commands) > 10
        assert not robot.moves_since(0)

        wait_until(lambda: ("view", "/") in node.get_node_names_and_namespaces(), "it was seen")
        assert [name for name, _ in node.get_client_names_and_types_by_node("view", "/")] == [
            "/stop"
        ]
        published = {name for name, _ in node.get_publisher_names_and_types_by_node("view", "/")}
        assert published <= {"/diagnostics", "/parameter_events", "/rosout"}

        assert bbd("resume", "--robot", "turtlebot3").returncode == 0
        robot.wait_to_move()
        tab.button("Stop").click()
        stopped_s = robot.wait_to_stop()
        tab.wait_for("Stopped: stopped by the operator.")
        use_every_control_but_stop()
        assert not robot.moves_since(stopped_s)
        tab.wait_for("beacon range")
        run.process.send_signal(signal.SIGINT)
        tab.wait_for("Ended early. Interrupted at")
        tab.close()
