"""Audio input from a sound file, delivered in real time like a microphone's."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile

from bbd_controller.core.errors import UserError
from bbd_controller.drivers.capture import FRESH_S
from bbd_controller.drivers.sound_card import NO_SAMPLES


class FileInput:
    """Playback starts at the first `read`."""

    def __init__(self, path: Path, clock: Callable[[], float]) -> None:
        self._path, self._clock = path, clock
        self._raw = path.open("rb")  # Python's error names the cause, unlike libsndfile's.
        try:
            self._file = soundfile.SoundFile(self._raw.fileno(), closefd=False)
        except soundfile.LibsndfileError as error:
            self._raw.close()
            cause = error.error_string.rstrip(".") if path.stat().st_size else "it is empty"
            raise UserError(f"{path} is not a sound file ({cause}); save it as WAV") from None
        if not self._file.frames:
            self.close()
            raise UserError(f"{path} is empty: it holds no sound")
        self.rate_hz: int = self._file.samplerate
        self.problem = ""
        self._start_s: float | None = None
        self._taken = 0

    def read(self) -> tuple[np.ndarray, bool]:
        now_s = self._clock()
        if self._start_s is None:
            self._start_s = now_s
        due = round((now_s - self._start_s) * self.rate_hz) - self._taken
        if self.problem or due <= 0:
            return NO_SAMPLES, False
        self._taken += due
        try:
            if due > FRESH_S * self.rate_hz:
                self._file.seek(min(self._taken, self._file.frames))
                return NO_SAMPLES, True
            block = self._file.read(due, "float32", always_2d=True)
        except soundfile.LibsndfileError as error:
            self.problem = f"{self._path} is damaged: {error.error_string}"
            return NO_SAMPLES, True
        if len(block) < due:
            self.problem = f"{self._path} has ended"
        return block.mean(axis=1), False

    def close(self) -> None:
        self._file.close()
        self._raw.close()
