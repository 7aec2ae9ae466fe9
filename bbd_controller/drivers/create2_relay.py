"""Host side of the Create 2's watchdog relay, whose firmware is in hardware/create2/bbd_relay.

The relay forwards only commands in valid frames, and a robot without a relay finds no opcode in a
frame. The relay cannot reply, so it is recognised by the robot obeying framed commands.
"""

import math

from bbd_controller.drivers import create2_wire as wire
from bbd_controller.drivers.dialect import with_crc

TIMEOUT_S = 0.2  # The relay stops the robot when it has had no frame for this long.

_PROBE_PERIOD_S = 0.1
_MAX_UNANSWERED = 3


def frame(commands: bytes) -> bytes:
    """Return up to 16 bytes and their CRC in braces, each nibble encoded as 0x30 + its value."""
    checked = with_crc(commands)
    return b"{%b}" % bytes(0x30 + digit for byte in checked for digit in divmod(byte, 16))


class RelayMonitor:
    """Tests the relay by requesting, through it, the sensor packets in alternating orders.

    Only a change of order proves that it works: the robot keeps streaming after a relay fails.
    """

    def __init__(self) -> None:
        self._probed_s = -math.inf
        self.reset()

    def reset(self) -> None:
        """Reset after a silence, during which a relay may have been fitted or removed."""
        self._order: bytes | None = None
        self._has_answered = self._has_heard = False
        self._unanswered = 0

    @property
    def is_bypassed(self) -> bool:
        """Whether the robot streams in the order that was requested without a frame."""
        return self._order == wire.DIRECT_ORDER

    @property
    def is_overdue(self) -> bool:
        return self._unanswered > _MAX_UNANSWERED

    @property
    def is_working(self) -> bool:
        return self._has_answered and not self.is_overdue

    def probe(self, now_s: float) -> bytes:
        """Return the next request, if one is due."""
        if now_s - self._probed_s < _PROBE_PERIOD_S:
            return b""
        # Counted, not timed: neither a stalled host nor a silent robot is the relay's fault.
        self._unanswered += self._has_heard
        self._has_heard, self._probed_s = False, now_s
        first, second = wire.RELAYED_ORDERS
        return frame(wire.stream(second if self._order == first else first))

    def update(self, order: bytes) -> None:
        if order == wire.DIRECT_ORDER:
            self._has_answered = False
        elif self._order not in (None, order):
            self._has_answered, self._unanswered = True, 0
        self._order, self._has_heard = order, True
