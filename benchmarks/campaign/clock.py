"""A time of day that can be stepped, by libfaketime, for the processes that are given it."""

import os
import subprocess
import sys
import tempfile
import time
from glob import glob
from pathlib import Path


class FakedClock:
    def __init__(self, path: Path) -> None:
        self._path, self.offset_s = path.absolute(), 0
        self.step(0)
        self.environment = {
            "LD_PRELOAD": " ".join(glob("/usr/lib/*/faketime/libfaketimeMT.so.1")),
            "FAKETIME_TIMESTAMP_FILE": str(self._path),
            "FAKETIME_NO_CACHE": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "FAKETIME_FORCE_MONOTONIC_FIX": "0",  # With it, qi's timed waits end at once.
        }

    def step(self, by_s: int) -> None:
        self.offset_s += by_s
        (partial := self._path.with_suffix(".new")).write_text(f"{self.offset_s:+d}\n")
        partial.replace(self._path)


def can_fake_time() -> bool:
    """libfaketime 0.9.10 makes time.sleep fail on Python 3.11 and later."""
    with tempfile.TemporaryDirectory() as folder:
        (clock := FakedClock(Path(folder, "clock"))).step(-3600)
        probe = "import os, time; time.sleep(0.01); assert time.time() < float(os.environ['NOW'])"
        environment = os.environ | clock.environment | {"NOW": str(time.time())}
        probed = subprocess.run([sys.executable, "-c", probe], env=environment, capture_output=True)
    return not probed.returncode
