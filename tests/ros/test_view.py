"""The view's server and its controls, without a browser."""

import json
import socket
from contextlib import closing
from importlib.util import find_spec

import numpy as np
import pytest

pytest.importorskip("viser", reason="the extra `view` is not installed")

import psutil
from websockets.exceptions import ConnectionClosed

from bbd_controller.core.errors import UserError
from bbd_controller.core.scene import Handle, Scene
from bbd_controller.view import address
from bbd_controller.view.address import Address, read_address
from bbd_controller.view.frames import Frame, Stage
from bbd_controller.view.live import LiveView
from bbd_controller.view.server import Server, is_our_page
from tests.support.browser import free_port
from tests.support.processes import BBD, Background, bbd, is_gone, wait_until
from tests.support.view_client import ViewClient

WAYS = [
    pytest.param(["--no-ros"], id="in process"),
    pytest.param([], id="nodes", marks=pytest.mark.skipif(not find_spec("rclpy"), reason="no ROS")),
]


@pytest.mark.parametrize("way", WAYS)
def test_pause_and_speed_change_nothing_and_a_lesion_is_in_the_bag(way, tmp_path):
    port, common = free_port(), ["run", "phonotaxis", "--duration", 10]
    with Background(*BBD, *common, *way, "--view-at", port, "--paused", "--out", "seen") as run:
        with ViewClient(port) as visitor:
            visitor.wait_for("Paused")
            listening = [
                (each.laddr.ip, node.nice())
                for node in (run.process, *run.nodes())
                for each in node.net_connections("tcp")
                if each.status == psutil.CONN_LISTEN
            ]
            assert listening == [("127.0.0.1", max(10, run.process.nice()))]
            visitor.set("Coupling (factor)", 1e6)
            visitor.wait_for("coupling_scale")  # It is out of range.
            for unit in "23":
                visitor.set(unit)
            wait_until(lambda: visitor.take() or "coupling" not in visitor.status, "it was taken")
            visitor.stay(0.5)
            for label, value in (("Pause", False), ("Speed", "0.25 x"), ("Pause", True)):
                visitor.set(label, value)
                visitor.stay(0.4)
            visitor.set("Speed", "max")
            visitor.set("Pause", False)
        assert run.exit_status() == 0
        wait_until(lambda: all(map(is_gone, run.nodes())), "no process was left")
    seen = np.loadtxt(tmp_path / "seen/trajectory.csv", delimiter=",", skiprows=1)
    assert json.loads(bbd("replay", "seen", "--json").stdout)["identical"]
    outcome = json.loads((tmp_path / "seen/outcome.json").read_text())
    assert outcome["summary"].endswith(f"tuning.lesion set to 2,3 at {0 if way else 0.02:.2f} s.")
    assert np.array_equal(seen, _lesioned_from(first_tick=0 if way else 1, folder=tmp_path))


def _lesioned_from(first_tick, folder):
    """On nodes, the first tick has been answered by the time that a run is paused."""
    from bbd_controller.runtime.in_process import InProcessRun
    from tests.support.helpers import phonotaxis

    with closing(InProcessRun(phonotaxis("duration_s=10"), 0, folder, record=False)) as run:
        while not run.simulation.over:
            if run.simulation.tick == first_tick:
                run.brain.tune({"lesion": "2,3"})
            run.tick()
    return np.loadtxt(folder / "trajectory.csv", delimiter=",", skiprows=1)


@pytest.mark.parametrize("command", [["run", "phonotaxis", "--no-ros"], ["replay", "bag"]])
def test_port_in_use_is_reported_before_anything_starts(command, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        answer = bbd(*command, "--view-at", port)
    assert answer.returncode == 2
    assert f"127.0.0.1:{port}: address already in use" in answer.stderr
    assert not list(tmp_path.iterdir())


def test_port_taken_at_the_last_moment_is_not_swapped_for_another(monkeypatch):
    monkeypatch.setattr("bbd_controller.view.server.require_view", lambda _: None)
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UserError, match="in use"):
        Server(Address(*taken.getsockname()), "")


def test_missing_viser_is_named(monkeypatch):
    monkeypatch.setattr(address, "find_spec", lambda _: None)
    with pytest.raises(UserError, match=r"pip install .+view"):
        address.require_view(Address("127.0.0.1", 1))


@pytest.mark.parametrize("text", ["9000", ":9000", " localhost:9000", "http://127.0.0.1:9000/"])
def test_address_is_this_computer_unless_another_is_named(text):
    assert read_address(text) == ("127.0.0.1", 9000)


@pytest.mark.parametrize("text", ["", "0", "65536", "-1", "localhost", "80.5"])
def test_bad_address_is_refused(text):
    with pytest.raises(UserError, match="PORT or HOST:PORT"):
        read_address(text)


@pytest.mark.parametrize(
    ("origin", "host", "is_ours"),
    [
        ("http://127.0.0.1:8080", "127.0.0.1:8080", True),
        ("http://localhost:9000", "localhost:9000", True),  # Through ssh.
        ("http://other.example", "127.0.0.1:8080", False),
        ("http://127.0.0.1:8000", "127.0.0.1:8080", False),
        ("null", "127.0.0.1:8080", False),
        ("http://other.example:8080", "other.example:8080", False),
    ],
)
def test_only_the_views_own_page_is_let_in(origin, host, is_ours):
    assert is_our_page(origin, host, Address("127.0.0.1", 8080)) == is_ours


def test_another_sites_page_gets_nothing_and_no_page_gets_a_public_link(monkeypatch):
    tunnels, stops, port = [], [], free_port()
    monkeypatch.setattr("viser._viser.ViserTunnel", lambda *to: tunnels.append(to))
    stage = Stage("<u>", '<robot name="a"><link name="a"/></robot>', None, (), description="<u>")
    scene = Scene(handles=(Handle("<u>", 0, 0, 1, (0, 0, 0)),))
    frame = Frame(scene=scene, notice="<u>", progress=(0, "<u>"))
    with closing(LiveView(stage, Address("127.0.0.1", port), lambda: stops.append(1))) as view:
        with ViewClient(port) as ours:
            ours.send("ShareUrlRequest")
            wait_until(lambda: view.show(frame) or ours.take() or "Key:" in ours.status, "shown")
            assert (ours.status.count("&lt;u&gt;"), ours.status.count("<u>")) == (5, 0)
            ours.set("Stop")
            wait_until(lambda: stops, "Stop was heard")
        other = ViewClient(port, origin="http://other.example")
        with pytest.raises(ConnectionClosed, match="own page"):
            other.take(timeout_s=60)
    assert not other.kinds
    assert not tunnels
