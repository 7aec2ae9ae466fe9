"""A sound card without hardware: PulseAudio's null sink, whose monitor hears what is played.

Real PortAudio reaches it through ALSA. The server listens on a Unix socket in a private folder.
"""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from ctypes.util import find_library
from glob import glob
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

import pytest

from tests.support.processes import BBD, Background, wait_until

MICROPHONE, SPEAKER = "rig_microphone", "rig_speaker"

needs_sound_card = pytest.mark.skipif(
    not (
        shutil.which("pulseaudio")
        and find_library("portaudio")
        and find_spec("sounddevice")
        and any(glob(f"/usr/{lib}/alsa-lib/*_pcm_pulse.so") for lib in ("lib*", "lib/*"))
    ),
    reason="needs the `audio` extra, and apt install pulseaudio libasound2-plugins libportaudio2",
)


class SoundCard:
    def __init__(self, folder, rate_hz):
        self._folder, self._rate_hz = folder, rate_hz
        self._socket = folder / "socket"
        self._server = None
        alsa = folder / "alsa.conf"
        alsa.write_text(
            f'pcm.{MICROPHONE} {{ type pulse server "unix:{self._socket}" device air.monitor }}\n'
            f'pcm.{SPEAKER} {{ type pulse server "unix:{self._socket}" device air }}\n'
            f"pcm.default {{ type asym capture.pcm {MICROPHONE} playback.pcm {SPEAKER} }}\n"
        )
        client = folder / "client.conf"
        client.write_text("autospawn = no\nenable-shm = no\n")
        # In place of the system's own, so that no real device or server is reached.
        self.environment = {
            "ALSA_CONFIG_PATH": str(alsa),
            "PULSE_SERVER": f"unix:{self._socket}",
            "PULSE_CLIENTCONFIG": str(client),
            "PULSE_COOKIE": str(folder / "cookie"),
            "JACK_NO_START_SERVER": "1",
        }

    def plug(self):
        self._socket.unlink(missing_ok=True)
        sink = f"sink_name=air rate={self._rate_hz} channels=1 norewinds=1"
        self._server = subprocess.Popen(
            [
                *("pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "--disable-shm"),
                *("--use-pid-file=no", "--realtime=no", "--high-priority=no"),
                f"--load=module-null-sink {sink}",
                f"--load=module-native-protocol-unix socket={self._socket} auth-anonymous=1",
            ],
            env={
                "PATH": os.environ["PATH"],
                "DBUS_SESSION_BUS_ADDRESS": "disabled:",
                **dict.fromkeys(("HOME", "XDG_RUNTIME_DIR"), str(self._folder)),
            },
            stdin=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        wait_until(self._socket.exists, "PulseAudio listens")

    def unplug(self):
        if self._server:
            self._server.kill()
            self._server.wait()

    @contextmanager
    def stalled(self):
        self._server.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._server.send_signal(signal.SIGCONT)

    @contextmanager
    def beacon(self, *options):
        """Play `bbd beacon` into the microphone until the `with` is left."""
        with Background(*BBD, "beacon", "--play", *options) as playing:
            wait_until(
                lambda: "Playing" in playing.output() or playing.process.poll() is not None,
                "the beacon plays",
            )
            assert "Playing" in playing.output(), playing.output()
            yield playing


@contextmanager
def sound_card(rate_hz=48_000):
    """Yield a card that is the default of every process started inside the `with`."""
    with tempfile.TemporaryDirectory() as folder:  # Short: a socket's path has a limit.
        card = SoundCard(Path(folder), rate_hz)
        try:
            card.plug()
            with mock.patch.dict(os.environ, card.environment):
                yield card
        finally:
            card.unplug()
