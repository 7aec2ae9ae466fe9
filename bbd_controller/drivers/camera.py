"""Captures images from a camera or a video file with OpenCV."""

import math
import os
import threading
import time
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from bbd_controller.core.equipment import Devices
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import user_path
from bbd_controller.messages.images import shrunk

_REOPEN_S = 1.0
_STALLED_S = 1.0
_DEFAULT_FPS = 30.0


class Camera(AbstractContextManager["Camera"]):
    """Reads every frame in a thread, because a read can hang and unread frames queue up."""

    def __init__(self, devices: Devices) -> None:
        source = f"/dev/video{devices.camera}" if devices.camera.isdecimal() else devices.camera
        self._path, self._width_px = user_path(source).absolute(), devices.camera_width_px
        self._is_file = self._path.is_file()
        self._capture, first = self._open()
        self._latest: tuple[np.ndarray, float] = first, time.monotonic()
        self._taken_s = -math.inf
        self._error = ""
        self._stopped = threading.Event()
        target = self._read_file if self._is_file else self._read_camera
        self._thread = threading.Thread(target=target, daemon=True)
        self._thread.start()

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open(self) -> tuple[Any, np.ndarray]:
        path = self._path
        if not path.exists():
            cameras = ", ".join(sorted(map(str, Path("/dev").glob("video*")))) or "none"
            raise UserError(f"there is no camera or video {path}; the cameras here are: {cameras}")
        if not os.access(path, os.R_OK):
            remedy = ": run `sudo usermod -aG video $USER` and log in again"
            raise UserError(f"no permission to open {path}{'' if self._is_file else remedy}")
        capture = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG if self._is_file else cv2.CAP_V4L2)
        found, frame = capture.read()
        if not found:
            capture.release()
            why = "is not a video" if self._is_file else "is not a camera, or is in use"
            raise UserError(f"{path} gives no image: it {why}")
        return capture, frame

    def _read_file(self) -> None:
        fps = self._capture.get(cv2.CAP_PROP_FPS)
        period_s, due_s = 1 / (fps if 0 < fps < math.inf else _DEFAULT_FPS), time.monotonic()
        while not self._stopped.wait(max(0.0, (due_s := due_s + period_s) - time.monotonic())):
            found, frame = self._capture.read()
            if not found:
                self._error = f"the video {self._path.name} has ended"
                return
            self._latest = frame, time.monotonic()

    def _read_camera(self) -> None:
        while not self._stopped.is_set():
            found, frame = self._capture.read()
            if found:
                self._latest, self._error = (frame, time.monotonic()), ""
                continue
            self._error = f"the camera {self._path} is gone"
            self._capture.release()
            self._stopped.wait(_REOPEN_S)
            try:
                self._capture, _ = self._open()
            except UserError as error:
                self._error = str(error)

    @property
    def problem(self) -> str:
        stalled = time.monotonic() - self._latest[1] > _STALLED_S
        return self._error or (f"{self._path} has stalled" if stalled else "")

    def take(self) -> tuple[np.ndarray, float] | None:
        """Return the newest RGB image and its age in seconds, or None if there is no new one."""
        frame, read_s = self._latest
        if read_s == self._taken_s:
            return None
        self._taken_s = read_s
        image = cv2.cvtColor(shrunk(frame, self._width_px), cv2.COLOR_BGR2RGB)
        return image, time.monotonic() - read_s

    def close(self) -> None:
        self._stopped.set()
        self._thread.join(_REOPEN_S)
        if not self._thread.is_alive():
            self._capture.release()
