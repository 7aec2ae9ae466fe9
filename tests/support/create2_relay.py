"""The Create 2's watchdog relay without hardware: its firmware and bootloader in simavr."""

import ctypes
import functools
from pathlib import Path

from tests.support.avr import CORES, HARDWARE, built_once, compile_c, compile_sketch

SKETCH = HARDWARE / "create2" / "bbd_relay"
OPTIBOOT = CORES / "arduino/avr/bootloaders/optiboot/optiboot_atmega328.hex"
OLD_BOOTLOADER = CORES / "arduino/avr/bootloaders/atmega/ATmegaBOOT_168_atmega328.hex"
BYTES_PER_TICK = 160  # What the line carries in the robot's cycle of 15 ms.


def _build(folder):
    compile_sketch(SKETCH, "arduino:avr:nano:cpu=atmega328", folder)
    source = Path(__file__).with_name("avr_relay.c")
    compile_c(source, folder / "nano.so", "-shared", "-fPIC", "-lsimavr")


@functools.cache
def _built():
    folder = built_once(SKETCH, _build)
    library = ctypes.CDLL(folder / "nano.so")
    library.nano_new.restype = ctypes.c_void_p
    return library, _code(folder / "bbd_relay.ino.hex")


def _code(intel_hex):
    records = [bytes.fromhex(line[1:]) for line in intel_hex.read_text().split()]
    return b"".join(record[4:-1] for record in records if record[3] == 0)


class Nano:
    """The relay, just powered on. It has no port and no clock: `tick` is 15 ms."""

    def __init__(self, bootloader=OPTIBOOT):
        self._library, firmware = _built()
        boot = _code(bootloader)
        nano = self._library.nano_new(firmware, len(firmware), boot, len(boot))
        self._nano = ctypes.c_void_p(nano)
        self._output = ctypes.create_string_buffer(2 * BYTES_PER_TICK)
        self._unsent = b""
        self.is_powered = True

    def tick(self, from_host=b""):
        """Return what the relay sends to the robot in this cycle."""
        if not self.is_powered:
            return b""
        data = self._unsent + from_host
        data, self._unsent = data[:BYTES_PER_TICK], data[BYTES_PER_TICK:]
        size = self._library.nano_run(self._nano, data, len(data), BYTES_PER_TICK, self._output)
        assert size >= 0, "the firmware crashed"
        return self._output.raw[:size]

    def hang(self):
        """Send the processor into an endless loop."""
        self._library.nano_hang(self._nano)

    def reset(self):
        """As a brown-out does."""
        self._library.nano_reset(self._nano)
