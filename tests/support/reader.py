"""Runs the commands and programs of a manual page in the current folder, briefly and on fakes.

`bbd` gets the page's words, and after them options that shorten the work or name a fake. The
last of an option counts, so no address, port or device of the page's is ever opened.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import cv2
import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from bbd_controller.cli.main import app
from bbd_controller.core.profile import load_profile
from bbd_controller.core.robot import is_simulated
from tests.support.browser import free_port, wait_for_port
from tests.support.helpers import write_video
from tests.support.manual import ROOT, File, Program
from tests.support.nao import FakeNaoClient
from tests.support.processes import BBD, PATIENCE_S, Background, wait_until

TOOLS = "mkdir", "cp", "arduino-builder"  # Run by a shell, as written.
_EXTERNAL_ADDRESS = re.compile(r"/dev/|\.local\b|://|\d+\.\d+\.\d+\.\d+")
# Nothing is timed here, so even a very busy machine must not trip a gate.
_LONG_TIMEOUTS = "--set=limits.command_timeout_s=2.5", "--set=limits.sensor_timeout_s=5"
_BRIEF = "--set=duration_s=2"
_SHORTER = {
    "run": ["--duration=2"],
    "evaluate": ["--trials=2", _BRIEF],
    "sweep": ["--trials=2", _BRIEF],
    "evolve": ["--set=evolution.generations=2", _BRIEF],
    "train": ["--set=training.epochs=20"],
    "export": ["--duration=0.3"],
    "beacon": ["--duration=1"],
}


def bbd_commands():
    group = typer.main.get_command(app)
    context = typer.Context(group)
    return {name: group.get_command(context, name) for name in group.list_commands(context)}


def parse_arguments(name, *words):
    """Return what a command of `bbd` parses from its words, or raise its usage error."""
    return bbd_commands()[name].make_context(name, list(words)).params


def _draw_table(path):
    picture = np.full((240, 320, 3), 90, np.uint8)
    for x, colour in (60, (0, 0, 255)), (160, (0, 255, 0)), (260, (255, 0, 0)):
        cv2.circle(picture, (x, 120), 18, colour, -1)
    cv2.imwrite(path, picture)


# What pages expect their reader to have.
_ASSUMED_FILES = {
    "table.jpg": _draw_table,
    "their_bag": lambda path: shutil.copytree(ROOT / "tests/data/format_1", path),
    "config": lambda path: shutil.copytree(ROOT / "config", path),
    "examples": lambda path: shutil.copytree(ROOT / "examples", path),
    "hardware": lambda path: shutil.copytree(ROOT / "hardware", path),
}


class Reader(ExitStack):
    """Leaving the `with` ends all that was started."""

    def __init__(self, on_nodes=False):
        """A simulated run takes `--no-ros`, which saves starting nodes, unless `on_nodes`."""
        super().__init__()
        self._on_nodes, self._names = on_nodes, {}
        self._bench = self.enter_context(ExitStack())
        self._robot = self._fake = self._nao_url = self._scheduler = None
        self._has_gate = False

    def follow(self, step):
        print(step.text)
        if isinstance(step, File):
            Path(step.name).write_text(step.text, encoding="utf-8")
        elif isinstance(step, Program):
            self._execute(step.text)
        else:
            firsts = {word.removeprefix("sim:").split("/")[0] for word in step.words}
            for name in firsts & set(_ASSUMED_FILES):
                if not Path(name).exists():
                    _ASSUMED_FILES[name](name)
            if step.words[0] == "bbd":
                self._bbd(*step.words[1:])
            elif step.words[0] == "dask":
                self._dask(step)
            else:
                self._shell(step)

    def _shell(self, command):
        assert command.words[0] in TOOLS, f"list this in NOT_RUN, or teach the reader: {command}"
        assert not _EXTERNAL_ADDRESS.search(command.text), command
        if not shutil.which(command.words[0]):
            pytest.skip(f"needs {command.words[0]}")
        subprocess.run(["bash", "-c", command.text], check=True)

    def _dask(self, command):
        """Start a scheduler or a worker as written, but on free ports."""
        assert "--host 127.0.0.1" in command.text, "a page must give Dask --host 127.0.0.1"
        pytest.importorskip("distributed", reason="the cluster's extra is not installed")
        words = [*command.words, "--dashboard-address=127.0.0.1:0"]
        if words[1] == "scheduler":
            self._scheduler = f"tcp://127.0.0.1:{(port := free_port())}"
            words += [f"--port={port}"]
        else:
            words[words.index("tcp://127.0.0.1:8786")] = self._scheduler
        server = self.enter_context(Background(sys.executable, "-m", *words))
        server.wait_for("Scheduler at" if words[1] == "scheduler" else "Registered to")

    def _execute(self, text):
        addresses = {"tcp://127.0.0.1:9559": self._nao_url}
        if "/dev/bbd_arduino" in text:
            addresses["/dev/bbd_arduino"] = self._fake_robot("arduino", listens=False).address
            text = text.replace("range(3000)", "range(320)")
        bare = text
        for theirs, ours in addresses.items():
            if ours:
                text, bare = text.replace(theirs, ours), bare.replace(theirs, "")
        assert not _EXTERNAL_ADDRESS.search(bare), (
            f"this names an address that is not the rig's:\n{text}"
        )
        exec(text, self._names)

    def _bbd(self, name, *words):
        given = parse_arguments(name, *words)
        words = [re.sub(r"(=[\d.]+:[\d.]+):\d+$", r"\1:3", word) for word in words]  # Of --over.
        words = [name, *words, *_SHORTER.get(name, []), *self._in_place(given)]
        words += ["--runs=2"] * bool(given.get("runs"))
        is_real = name in ("run", "onboard", "doctor", "tutor") and not is_simulated(given["robot"])
        if name == "stand-in":
            self._serve_nao(words)
        elif is_real:
            self._on_robot(words, given)
        elif name == "run" and self._on_nodes and not given["no_ros"]:
            pytest.importorskip("rclpy", reason="ROS 2 is not installed")
            self._finish([*words, "--speed=max"])
        elif name == "replay" and given["view"]:
            with _ctrl_c_once_served(port := free_port()):
                _here([*words, f"--view-at={port}"])
        else:
            words += ["--no-ros", "--speed=max"] * (name == "run")
            if name == "run" and given["out"] and given["name"] == "phonotaxis":
                words += ["--duration=12"]  # Long enough to be measured.
            words += ["--start=1"] * bool(name in ("replay", "export") and given["start"])
            _here(words)
        if out := given.get("out"):
            assert any(Path(out).iterdir()), f"{out} is empty"

    def _in_place(self, given):
        if given.get("view") or given.get("view_at"):
            pytest.importorskip("viser", reason="the view's extra is not installed")
            yield f"--view-at={free_port()}"
        if given.get("camera"):
            if not Path("seen.avi").exists():
                write_video("seen.avi", frames=900, fps=10)
            yield "--camera=seen.avi"
        assert not given.get("play"), "that would sound this computer's loudspeaker"
        if given.get("cluster"):
            assert self._scheduler, "the page has started no scheduler"
            yield f"--cluster={self._scheduler}"
        elif "workers" in given:
            yield "--workers=1"

    def _serve_nao(self, words):
        pytest.importorskip("qi", reason="NAOqi's qi has no wheel for this machine")
        server = self._bench.enter_context(Background(*BBD, *words, "--port=0"))
        server.wait_for("is ready")
        self._nao_url = re.search(r"tcp://127\.0\.0\.1:\d+", server.output())[0]
        self._fake = self._bench.enter_context(closing(FakeNaoClient(self._nao_url)))
        self._robot = "nao"

    def _fake_robot(self, robot, listens):
        """Return a fake of a shipped robot, and close the previous one."""
        pytest.importorskip("rclpy", reason="ROS 2 is not installed")
        from tests.support.fake_robots import fake_robot

        if robot != self._robot:
            self._bench.close()
            self._fake = self._bench.enter_context(fake_robot(robot, listens))
            self._robot, self._has_gate = robot, False
        return self._fake

    def _on_robot(self, words, given):
        name, robot = words[0], given["robot"]
        listens = bool(given.get("microphone")) or given.get("beacon") == "microphone"
        fake = self._fake_robot(robot, listens)
        if load_profile(robot).has_driver:
            words += [f"--address={fake.url if robot == 'nao' else fake.address}"]
        if listens:
            if not Path("heard.wav").exists():
                _here(["beacon", "heard.wav", "--duration=90"])
            words += ["--microphone=heard.wav"]
        words += () if self._has_gate else _LONG_TIMEOUTS
        if name == "onboard":
            self._bench.enter_context(Background(*BBD, *words)).wait_for("no brain has been heard")
            self._has_gate = True
        elif name == "tutor":
            self._tutor([*words, "--start"], fake)
        elif name == "run":  # --start is the reader's Enter.
            words += ["--start", "--duration=1", "--json"] + ["--no-record"] * (not given["out"])
            said = self._finish(words)
            assert json.loads(re.search(r"^{.*", said, re.MULTILINE)[0])["ticks"] > 0, said
        else:
            self._finish(words)

    def _finish(self, words):
        with Background(*BBD, *words) as command:
            assert command.process.wait(5 * PATIENCE_S) == 0, words
            return command.output()

    def _tutor(self, words, nao):
        """Record one demonstration of a wave. Repeat it if a busy machine left a gap."""

        def say(line, answer):
            before = len(tutor.output())
            tutor.process.stdin.write(f"{line}\n".encode())
            tutor.process.stdin.flush()
            wait_until(lambda: answer in tutor.output()[before:], f"{answer!r} was said")
            return tutor.output()[before:]

        def record():
            say("wave-1", "Recording")
            for roll_rad in -0.5 + 0.3 * np.sin(np.linspace(0, 6, 30)):
                nao.move_joints({"RShoulderRoll": float(roll_rad)})
                time.sleep(0.05)
            is_whole = "a gap of" not in say("", "Enter keeps it")
            say("" if is_whole else "r", "Enter records")
            return is_whole

        with Background(*BBD, *words) as tutor:
            tutor.wait_for("Enter records")
            assert any(record() for _ in range(10)), "every take had a gap"
            say("q", "Demonstrations kept")
            assert tutor.exit_status() == 0


def _here(words):
    result = CliRunner().invoke(app, words, catch_exceptions=False)
    assert result.exit_code == 0, f"bbd {' '.join(words)}\n{result.output}"


@contextmanager
def _ctrl_c_once_served(port):
    def press():
        wait_for_port(port)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=press, daemon=True).start()
    yield
