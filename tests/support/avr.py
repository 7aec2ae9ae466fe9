"""The home-built base without hardware: its real firmware in simavr, on a pty, with motors."""

import fcntl
import functools
import hashlib
import math
import shutil
import subprocess
import threading
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.support import ROOT

HARDWARE = ROOT / "hardware"
SKETCH = HARDWARE / "arduino" / "bbd_base"
ENCODERS = ("sound", "dead", "reversed", "one channel")
CORES = Path("/usr/share/arduino/hardware")
_PACKAGES = {
    "arduino-builder": shutil.which("arduino-builder"),
    "arduino-core-avr": (CORES / "arduino" / "avr").exists(),
    "libsimavr-dev": Path("/usr/include/simavr/sim_avr.h").exists(),
    "gcc": shutil.which("gcc"),
    "libc6-dev": Path("/usr/include/stdio.h").exists(),
}
_MISSING = " ".join(name for name, found in _PACKAGES.items() if not found)
needs_simavr = pytest.mark.skipif(bool(_MISSING), reason=f"needs: apt install {_MISSING}")


def _run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def built_once(sketch, build):
    """Return a folder that `build(folder)` has filled. All processes share it, until an edit.

    Without the tools, skip the test.
    """
    if _MISSING:
        pytest.skip(needs_simavr.kwargs["reason"])
    here = Path(__file__).parent
    sources = sorted([*sketch.iterdir(), *here.glob("avr*.*"), here / "create2_relay.py"])
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    folder = ROOT / ".pytest_cache" / "firmware" / f"{sketch.name}_{digest[:16]}"
    folder.mkdir(parents=True, exist_ok=True)
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            build(folder)
            (folder / "complete").touch()
    return folder


def compile_sketch(sketch, board, folder):
    _run(
        *("arduino-builder", "-compile", "-fqbn", board, "-build-path", folder),
        *("-hardware", CORES, "-hardware", "/usr/share/arduino-builder", "-tools", "/usr/bin"),
        # Debian's core does not compile with Debian's avr-gcc without this.
        *("-prefs", "compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__"),
        sketch / f"{sketch.name}.ino",
    )


def compile_c(source, output, *flags):
    _run("gcc", "-O2", source, "-o", output, *flags)


def _build(folder):
    compile_sketch(SKETCH, "arduino:avr:uno", folder)
    source = Path(__file__).with_name("avr_board.c")
    compile_c(source, folder / "avr_board", "-lsimavr", "-lutil", "-lm")
    compile_c(SKETCH / "frames.c", folder / "frames.so", "-shared", "-fPIC")


@functools.cache
def built():
    """Return the folder with the firmware, the simulator, and the firmware's framing library."""
    return built_once(SKETCH, _build)


class Truth(NamedTuple):
    time_s: float  # The board's, which falls behind ours while the simulator is starved.
    x_m: float
    y_m: float
    heading_rad: float  # Not wrapped.
    left_mps: float
    right_mps: float
    left_m: float
    right_m: float
    left_v: float
    right_v: float
    servo_us: float  # 0 without pulses.
    resets: float


class Board:
    """With `deaf_s`, opening the port resets it and holds it that long, as a bootloader does.

    It starts at the origin, facing along x. The left motor is the weaker. A side is 0 or 1 (right).
    """

    def __init__(self, folder, body, deaf_s=0):
        self.address = str(Path(folder) / "arduino")
        self._arguments = [str(value) for value in (body.wheel_radius_m, body.track_m, deaf_s)]
        self._lock = threading.Lock()

    def __enter__(self):
        self.process = subprocess.Popen(
            [built() / "avr_board", built() / "bbd_base.ino.elf", self.address, *self._arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self._ask()  # The port exists once it answers.
        return self

    def __exit__(self, *_):
        self.process.communicate(timeout=10)  # It ends with its input, so also if we die.

    def _ask(self, name="", value=0):
        with self._lock:
            print(name, float(value), file=self.process.stdin, flush=True)
            line = self.process.stdout.readline()
        assert line, "the simulated board has ended"
        return Truth(*map(float, line.split()))

    @property
    def truth(self):
        return self._ask()

    @property
    def pose(self):
        return self.truth[1:4]

    @property
    def wheels_mps(self):
        return self.truth[4:6]

    def unplug(self):
        self._ask("plug", False)

    def plug(self):
        self._ask("plug", True)

    def press(self, left, right):
        """Open the bumpers' circuits, as a push or a broken wire does."""
        self._ask("pressed0", left)
        self._ask("pressed1", right)

    def set_lights(self, *levels):
        for index, level in enumerate(levels):
            self._ask(f"light{index}", 5 * level)

    def set_conductivity(self, level):
        self._ask("jaws", 5 * (1 - level))

    def set_battery(self, voltage_v):
        self._ask("battery", voltage_v)

    def set_friction(self, side, voltage_v=math.inf):
        """The voltage that the load takes up; by default the wheel is jammed."""
        self._ask(f"friction{side}", min(voltage_v, 1000))

    def set_lag(self, lag_s):
        """The wheels' time constant, which grows with the robot's mass."""
        self._ask("lag0", lag_s)
        self._ask("lag1", lag_s)

    def set_encoder(self, side, state):
        self._ask(f"encoder{side}", ENCODERS.index(state))

    def set_hearing(self, hears):
        self._ask("hears", hears)

    def hang(self):
        """Send the processor into an endless loop, with its interrupts and PWM still running."""
        self._ask("hang", True)

    def reset(self):
        self._ask("reset", True)
