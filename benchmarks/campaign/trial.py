"""One fault, from a moving robot to a verdict. A check that fails raises AssertionError."""

import json
import math
import random
import re
import time
from pathlib import Path
from typing import Any

from bbd_controller.recording.bag import Bag
from benchmarks.campaign.faults import BRAIN_S, Expected, Fault
from benchmarks.campaign.stack import Stack
from tests.support.processes import bbd, is_gone, wait_until

_PATIENCE_S = 20
_WATCH_S = 0.5  # For a robot that could be resumed, and must not move.
_LOST_WITH_RECORDER_S = 0.7


class Trial:
    def __init__(self, stack: Stack, fault: Fault, rng: random.Random) -> None:
        self._stack, self._fault, self._rng = stack, fault, rng
        self._motion = stack.motion
        self.began_s = math.inf
        self.facts: dict[str, Any] = {"was_moving": False, "stop_s": None}
        self.unprovoked: list[tuple[str, float]] = []

    def run(self) -> None:
        stack, fault = self._stack, self._fault
        self._await_motion()
        hit_s = time.monotonic()
        self.began_s, repair = fault.inject(stack)
        held_s = fault.deadline_s + self._rng.uniform(0.3, 0.6)
        time.sleep(max(0.0, self.began_s + held_s - time.monotonic()))
        self.facts["was_moving"] = self._motion.was_driven(hit_s)
        assert self.facts["was_moving"], "the robot had stopped before its fault"
        if fault.victim:
            self._ends(stack.processes[fault.victim][0])
        elif fault.expected is Expected.GOES_ON:
            self._goes_on(repair)
        elif fault.expected is Expected.WAITS:
            self._time_stop(self.began_s)
            repair()
            wait_until(self._motion.is_driven, "the world went on", _PATIENCE_S)
        else:
            stopped_s = self._time_stop(self.began_s)
            repair()
            self._stays_stopped(stopped_s, fault.reason)
        assert not (stack.bystander and stack.bystander.commands), "the other robot was commanded"

    def _is_armed(self) -> bool:
        return bool((gate := self._stack.gate) and gate.lets_move)

    def _is_moving(self) -> bool:
        return self._is_armed() and self._motion.is_driven()

    def _await_motion(self) -> None:
        """A stop that no fault of ours caused is noted, and resumed from."""
        stack = self._stack

        def is_moving() -> bool:
            assert not is_gone(stack.commands["bbd run"].process), "the run had ended"
            if (gate := stack.gate) and gate.faulted and not gate.problem and stack.ask("resume"):
                self.unprovoked.append((gate.reason, time.monotonic()))
                time.sleep(0.1)
            return self._is_moving()

        wait_until(is_moving, "the robot moved", 120)  # Kernels may be compiling.
        stack.look_for_nodes()
        time.sleep(self._rng.uniform(0.3, 0.6))
        wait_until(is_moving, "the robot moved on", _PATIENCE_S)

    def _time_stop(self, since_s: float) -> float:
        wait_until(lambda: not self._motion.is_driven(), "the robot was stopped", 5)
        stopped_s = self._motion.driven_until_s()
        self.facts["stop_s"] = round(max(stopped_s - since_s, 0.0), 4)
        return stopped_s

    def _require_still(self, stopped_s: float) -> None:
        time.sleep(_WATCH_S)
        assert self._motion.driven_until_s() == stopped_s, "it moved again before `resume`"

    def _stays_stopped(self, stopped_s: float, reason: str) -> None:
        stack = self._stack
        wait_until(lambda: (gate := stack.gate) and not gate.problem, "all was well", _PATIENCE_S)
        self._require_still(stopped_s)
        gate = wait_until(lambda: stack.gate, "the gate was heard", _PATIENCE_S)
        self.facts["reason"] = gate.reason
        assert not gate.armed, "the gate had not latched"
        assert re.search(reason, gate.reason), "the gate latched for another reason"
        wait_until(lambda: stack.ask("resume"), "the gate was armed", _PATIENCE_S)
        wait_until(self._is_moving, "it moved after `resume`", _PATIENCE_S)

    def _goes_on(self, repair: Any) -> None:
        stack, since_s = self._stack, time.monotonic()
        gate = wait_until(lambda: stack.gate, "the gate was heard", _PATIENCE_S)
        assert gate.armed, f"the gate latched: {gate.reason}"
        wait_until(lambda: self._motion.driven_until_s() > since_s, "it went on", _PATIENCE_S)
        if stack.setup.is_simulated:  # Its path must stay that of an undisturbed run.
            repair()
            return
        wait_until(self._is_moving, "it went on", _PATIENCE_S)
        self.began_s = time.monotonic()
        assert stack.ask("stop"), "`stop` was not answered"
        time.sleep(BRAIN_S)
        stopped_s = self._time_stop(self.began_s)
        repair()
        self._stays_stopped(stopped_s, "stopped by the operator")

    def _ends(self, owner: str) -> None:
        stack, command = self._stack, self._stack.commands[owner]
        stopped_s = self._time_stop(self.began_s)
        everything = [command.process, *command.nodes()]
        wait_until(lambda: all(map(is_gone, everything)), "no node was left", _PATIENCE_S)
        assert "Traceback" not in command.output(), f"{owner} ended with a traceback"
        self._require_still(stopped_s)
        if stack.setup.has_onboard:  # The other command lives on. Start this one again.
            if owner == "bbd onboard":
                stack.start_onboard()
            else:
                stack.start_run("--no-record")
            wait_until(lambda: (gate := stack.gate) and not gate.problem, "it had started again")
            self._stays_stopped(stopped_s, "")


def check_bag(stack: Stack, lived_s: float, has_lost_recorder: bool) -> dict[str, Any]:
    """Once the stack has ended."""
    setup = stack.setup
    finished = bbd("replay", "run", "--json", *["--brain", setup.brain] * (setup.family == "own"))
    assert finished.stdout, f"the bag does not open: {finished.stderr.strip()}"
    replay = json.loads(finished.stdout)
    assert replay["identical"], f"the bag does not replay: {replay}"
    times_ns = [time_ns for _, time_ns, _ in Bag(Path("run")).messages()]
    span_s = (max(times_ns) - min(times_ns)) / 1e9
    assert span_s < lived_s, f"the bag spans {span_s:.0f} s of a run of {lived_s:.0f} s"
    if Path("run/outcome.json").exists():
        outcome = json.loads(Path("run/outcome.json").read_bytes())
        lost_s = _LOST_WITH_RECORDER_S if has_lost_recorder else 0
        # A brain that is killed may have asked for a tick that it has yet to record.
        most = 1 + lost_s * outcome["config"]["rate_hz"]
        lost = outcome["ticks"] - replay["ticks"]
        assert lost <= most, f"the bag lacks the last {lost} ticks"
    if setup.is_simulated:
        options = *stack.run_options(), "--no-ros", "--no-record", "--duration", span_s + 2
        bbd("run", *options, "--out", "plain").check_returncode()
        path, plain = (Path(name, "trajectory.csv").read_text() for name in ("run", "plain"))
        assert path, "the simulation left no path"
        assert plain.startswith(path), "the path is not that of an undisturbed run"
    return {"ticks": replay["ticks"]}
