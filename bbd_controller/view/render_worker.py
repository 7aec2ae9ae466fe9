"""Renders the panels, which are most of the view's work, in a process with idle priority."""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress

import cv2

from bbd_controller.core.brain import Plot
from bbd_controller.core.files import PACKAGE_DIR
from bbd_controller.view.frames import TRACE_S, Frame, History
from bbd_controller.view.panels import Panels
from bbd_controller.view.priority import lower_priority
from bbd_controller.view.svg_canvas import SvgCanvas

_REST_PER_WORK, _LONGEST_REST_S = 7, 1.0
_WAIT_S = 0.2


class RenderWorker:
    def __init__(self, plots: tuple[Plot, ...], on_svg: Callable[[bytes], None]) -> None:
        self._on_svg, self._thread = on_svg, ThreadPoolExecutor(1)
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__],
            cwd=PACKAGE_DIR.parent,  # `python -m` imports from here, not the user's folder.
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            preexec_fn=os.setpgrp,  # The parent handles Ctrl-C; the worker exits on EOF.
        )
        self._next_draw_s = 0.0
        self._job: Future[object] = self._thread.submit(self._exchange, plots)

    def _exchange(self, request: object) -> object:
        assert self._process.stdin
        assert self._process.stdout
        pickle.dump(request, self._process.stdin)
        self._process.stdin.flush()
        return pickle.load(self._process.stdout)

    def _render(self, frame: Frame, history: History) -> None:
        began_s, svg = time.monotonic(), self._exchange((frame, history))
        assert isinstance(svg, bytes)
        self._on_svg(svg)
        now_s = time.monotonic()
        self._next_draw_s = now_s + min((now_s - began_s) * _REST_PER_WORK, _LONGEST_REST_S)

    def offer(self, frame: Frame, history: History) -> bool:
        """Start rendering a frame unless the worker is busy, and return whether it started."""
        if not self._job.done() or time.monotonic() < self._next_draw_s:
            return False
        self._job.result()
        recent = history.between(frame.time_s - TRACE_S, frame.time_s)
        self._job = self._thread.submit(self._render, frame, recent)
        return True

    def wait(self) -> None:
        """Wait a moment for the frame that is being rendered, and be ready for another at once."""
        wait([self._job], _WAIT_S)
        self._next_draw_s = 0.0

    def close(self) -> None:
        self._process.kill()
        self._thread.shutdown()
        self._process.wait()


def _serve() -> None:
    def reply(response: object) -> None:
        pickle.dump(response, sys.stdout.buffer)
        sys.stdout.buffer.flush()

    cv2.setNumThreads(0)
    panels = Panels(plots := pickle.load(sys.stdin.buffer), History(plots))
    lower_priority(idle=True)
    reply(None)
    while True:
        frame, panels.history = pickle.load(sys.stdin.buffer)
        reply(panels.draw(frame, SvgCanvas).to_bytes())


if __name__ == "__main__":
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):  # The view is gone.
        _serve()
    os._exit(0)
