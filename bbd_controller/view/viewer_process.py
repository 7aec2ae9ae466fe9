"""The view of a simulation without ROS, in a separate process."""

import math
import multiprocessing
import os
import queue
import signal
import sys
import time
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from types import ModuleType
from typing import Any

import numpy as np

from bbd_controller.core.brain import Probed, Tunable
from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.signals import NS_PER_S
from bbd_controller.runtime.in_process import InProcessRun
from bbd_controller.view.address import Address
from bbd_controller.view.commands import ViewerCommand
from bbd_controller.view.frames import FRAME_S, SHOWN_TOPICS, Frame, Stage, probed_names
from bbd_controller.view.priority import lower_priority
from bbd_controller.view.status import ending_of

_LISTEN_EVERY_S = 0.01
_CLOSING_S = 5.0
_READY = "ready"  # For the next frame.


def _serve(
    stage: Stage, address: Address, speed: float, paused: bool, frames: Any, replies: Any
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C, and ends this one.
    from bbd_controller.view.live import SimulationView

    try:
        view = SimulationView(stage, address, replies.put, speed, paused)
    except UserError as error:
        replies.put(error)
        return
    lower_priority()
    replies.put(_READY)
    replies.cancel_join_thread()
    parent = multiprocessing.parent_process()
    frame = None
    while parent and parent.is_alive():
        try:
            frame, began_s = frames.get(timeout=0.5), time.monotonic()
        except queue.Empty:  # The run is busy. A page that got nothing would call it lost.
            if frame:
                view.show(frame)
            continue
        view.show(frame)
        if frame.ending:
            if view.is_open:
                view.close(frame)
            break
        time.sleep(max(0, began_s + FRAME_S - _LISTEN_EVERY_S - time.monotonic()))
        replies.put(_READY)
    os._exit(0)


class ViewerProcess:
    """A frame is sent only when the view asks for one, and the run never waits for it."""

    def __init__(
        self, stage: Stage, address: Address, run: InProcessRun, speed: float, paused: bool
    ) -> None:
        self._run, self._names = run, probed_names(stage.plots)
        self.speed, self.paused = speed, paused
        self._last = Frame()
        self._notice, self._listened_s = "", -math.inf
        if not run.simulation.tracker.on_change:
            run.simulation.follow_scene(lambda _: None)
        context = multiprocessing.get_context("spawn")
        self._frames: Any = context.Queue()
        self._replies: Any = context.Queue()
        arguments = stage, address, speed, paused, self._frames, self._replies
        self._process = context.Process(target=_serve, args=arguments, daemon=True)
        # Or the child would run a user's script again, with all its calls.
        main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            self._process.start()
        finally:
            sys.modules["__main__"] = main
        self.is_up = False

    def poll(self) -> None:
        """Execute the viewer's commands and send it a frame if it is ready. Call between ticks."""
        if (now_s := time.monotonic()) - self._listened_s < _LISTEN_EVERY_S:
            return
        self._listened_s, is_alive = now_s, self._process.is_alive()
        while not self._replies.empty():
            reply = self._replies.get()
            if isinstance(reply, UserError):
                raise reply
            if isinstance(reply, ViewerCommand):
                self._execute(reply)
            else:
                self.is_up = True
                self._last = self._frame()
                self._frames.put(self._last)
        if not is_alive:
            raise Failure("the view has ended, so the run was ended too")

    def _frame(self) -> Frame:
        simulation, gate, brain = self._run.simulation, self._run.gate, self._run.brain
        probes = brain.probes() if isinstance(brain, Probed) else {}
        # Copies, because another thread sends them while the run goes on.
        readings = {t: r for t, r in simulation.readings.items() if t in SHOWN_TOPICS}
        return Frame(
            simulation.now_ns / NS_PER_S,
            deepcopy(readings),
            {name: np.array(probes[name]) for name in self._names},
            simulation.tracker.scene,
            gate.state(gate.decided_ns or 0),
            brain.tuning if isinstance(brain, Tunable) else {},
            self._notice,
            simulation.observer.progress(),
            has_stepped=simulation.tick > 0,
        )

    def _execute(self, command: ViewerCommand) -> None:
        gate, brain, self._notice = self._run.gate, self._run.brain, ""
        if command.kind == "stop":
            gate.stop()
        elif command.kind == "resume":
            self._notice = gate.resume(gate.decided_ns or 0)
        elif command.kind == "pause":
            self.paused = bool(command.value)
        elif command.kind == "speed":
            self.speed = float(command.value)
        elif command.kind == "move":
            self._run.simulation.move(command.name, command.place_m, command.drag)
        elif isinstance(brain, Tunable):
            try:
                brain.tune({command.name: command.value})
            except UserError as error:
                self._notice = str(error)

    def close(self) -> None:
        """Show the outcome of the run, which has been closed, and end the view."""
        if self.is_up:
            with suppress(Exception):  # Whatever ended the run may be raised again here.
                self._last = self._frame()
            gate, ending = self._run.gate, ending_of(self._run.outcome or {})
            notice = f"The gate latched: {gate.reason}." if gate.faulted else ""
            self._frames.put(replace(self._last, ending=ending, notice=notice))
            self._process.join(_CLOSING_S)
        self._frames.cancel_join_thread()
        self._process.kill()
        self._process.join()
