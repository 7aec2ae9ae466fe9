"""Plays the beacon's signal on a loudspeaker, or writes it to a WAV file."""

import errno
import itertools
import math
import wave
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from bbd_controller.core.beacon_signal import Sound, waveform
from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.files import atomic
from bbd_controller.drivers import portaudio

FILE_RATE_HZ = 48_000
_BLOCK_S = 0.1
_LATENCY_S = 0.2  # Generous: each underrun is a gap.


def _blocks(loop: np.ndarray, rate_hz: int, duration_s: float | None) -> Iterator[np.ndarray]:
    """Yield blocks of whole loops for at least `duration_s`, or endlessly if that is None."""
    together = math.ceil(_BLOCK_S * rate_hz / len(loop))
    block = np.tile(loop, together)
    if duration_s is None:
        yield from itertools.repeat(block)
    else:
        whole, rest = divmod(math.ceil(round(duration_s * rate_hz) / len(loop)), together)
        yield from itertools.repeat(block, whole)
        yield block[: rest * len(loop)]


def write(sound: Sound, path: Path, duration_s: float) -> float:
    """Write a 16-bit WAV file, and return its length in seconds."""
    if path.suffix.lower() != ".wav":
        raise UserError(f"{path} should end in .wav")
    if path.exists() or path.is_symlink():
        raise UserError(f"{path} exists already; choose another name")
    if not path.parent.is_dir():
        raise UserError(f"there is no folder {path.parent}")
    loop = np.rint(waveform(sound, FILE_RATE_HZ) * 32767).astype(np.int16)
    try:
        with atomic(path) as partial, partial.open("wb") as raw, wave.open(raw, "wb") as file:
            file.setparams((1, 2, FILE_RATE_HZ, 0, "NONE", ""))
            for block in _blocks(loop, FILE_RATE_HZ, duration_s):
                file.writeframesraw(block.tobytes())
            return file.tell() / FILE_RATE_HZ
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise Failure(f"the disk has no room for {path}; give a shorter --duration") from None
        raise UserError(f"cannot write {path}: {error.strerror}") from None


def play(sound: Sound, name: str, duration_s: float | None, begun: Callable[[str], None]) -> float:
    """Play until the time is up or Ctrl-C, and return the seconds played.

    `begun` is called with the device's name when playback starts.
    """
    sounddevice, device = portaudio.load(), portaudio.find(name, "output")
    rate_hz = portaudio.choose_rate_hz(device, "output")
    loop, played = waveform(sound, rate_hz), 0
    try:
        with sounddevice.OutputStream(
            rate_hz, device=device["index"], channels=1, dtype="float32", latency=_LATENCY_S
        ) as stream:
            begun(device["name"])
            for block in _blocks(loop, rate_hz, duration_s):
                stream.write(block)
                played += len(block)
    except sounddevice.PortAudioError as error:
        raise UserError(
            f"cannot play on {device['name']!r} ({error.args[0]}); check it, or choose another"
        ) from None
    except KeyboardInterrupt:
        pass
    return played / rate_hz
