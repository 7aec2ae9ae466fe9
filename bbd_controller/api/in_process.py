"""A simulation without ROS: runs the ticks at the requested speed, with an optional viewer."""

import math
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, nullcontext
from pathlib import Path

from bbd_controller.core.log import OnProgress
from bbd_controller.ros.lifetime import ending_signals
from bbd_controller.ros.settings import Run
from bbd_controller.runtime.in_process import InProcessRun
from bbd_controller.runtime.observer import Observer
from bbd_controller.runtime.setup import Setup
from bbd_controller.view.address import read_address

_SHOW_EVERY_S = 0.1
_MAX_SLEEP_S = 0.02


def run_in_process(
    setup: Setup, request: Run, show: OnProgress, on_observer: Callable[[Observer], None]
) -> int | None:
    """Return the signal that ended the run, if one did."""
    folder = Path(request.out)
    running = InProcessRun(setup, request.seed, folder, request.record, request.figure_format)
    simulation, speed, view = running.simulation, request.speed, None
    on_observer(simulation.observer)
    is_main = threading.current_thread() is threading.main_thread()  # Only it gets signals.
    signals = ending_signals() if is_main else nullcontext(list[int]())
    with signals as received, ExitStack() as exits, closing(running):
        if request.view:
            from bbd_controller.view.frames import live_stage
            from bbd_controller.view.viewer_process import ViewerProcess

            stage = live_stage(setup, request.seed, running.brain)
            view = ViewerProcess(stage, read_address(request.view), running, speed, request.paused)
            exits.callback(view.close)  # After the run, so that it can show the outcome.
        due_s, shown_s = time.monotonic(), -math.inf
        while not (simulation.over or received):
            now_s = time.monotonic()
            if view:
                view.poll()
                if view.paused or not view.is_up or view.speed != speed:
                    speed, due_s = view.speed, now_s + _MAX_SLEEP_S
            if now_s < due_s:
                time.sleep(min(due_s - now_s, _MAX_SLEEP_S))
                continue
            running.tick()
            due_s += setup.config.dt_s / speed if speed else 0
            if now_s - shown_s > _SHOW_EVERY_S:
                shown_s = now_s
                show(*simulation.observer.progress())
    return received[0] if received else None
