"""The view in a real browser, against real runs."""

import base64
import json
import math
import signal
import time
from contextlib import closing
from importlib.util import find_spec

import numpy as np
import pytest

pytest.importorskip("viser", reason="the extra `view` is not installed")
pytest.importorskip("playwright", reason="playwright is not installed")

from bbd_controller.view.video import write_video
from tests.support.browser import CHROMIUM, Tab, chromium, free_port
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
        is_painted = "[...document.images].some(image => image.naturalWidth == 600)"
        tab.wait_until(lambda: tab.page.evaluate(is_painted), "the brain's panels were painted")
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
        tab.control("Speed").click()
        tab.page.get_by_role("option", name="max").click()
        assert {url.split("/")[2] for url in tab.requested if url.startswith("http")} == {
            f"127.0.0.1:{port}"
        }
        tab.close()
        assert run.exit_status() == 0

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
        tab.close()
        replay.process.send_signal(signal.SIGINT)
        assert replay.exit_status() == 0
        assert "Identical" in replay.output()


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
            assert set(visitor.controls) == {"Stop", "Keep in sight"}
            assert not any("Drag" in kind for kind in visitor.kinds)
            for value in (False, True):
                visitor.set("Keep in sight", value)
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
        tab.close()
