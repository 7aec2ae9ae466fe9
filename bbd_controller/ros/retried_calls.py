"""Service calls that are repeated until answered: a server may start late or miss a request."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any


@dataclass
class _Call:
    client: Any
    request: Any
    retry_s: float
    on_response: Callable[[Any], None]
    sent_s: float = -math.inf


class RetriedCalls:
    def __init__(self) -> None:
        self._pending: dict[str, _Call] = {}

    def __contains__(self, key: str) -> bool:
        return key in self._pending

    def start(
        self, key: str, client: Any, request: Any, retry_s: float, callback: Callable[[Any], None]
    ) -> None:
        """Queue a call, replacing any with the same key. `callback` gets its first response."""
        self._pending[key] = _Call(client, request, retry_s, callback)

    def cancel(self, key: str) -> None:
        self._pending.pop(key, None)

    def send_due(self) -> None:
        for key, call in self._pending.items():
            if time.monotonic() - call.sent_s > call.retry_s and call.client.service_is_ready():
                call.sent_s = time.monotonic()
                future = call.client.call_async(call.request)
                future.add_done_callback(partial(self._on_done, key, call))

    def _on_done(self, key: str, call: _Call, future: Any) -> None:
        if self._pending.get(key) is call:
            del self._pending[key]
            call.on_response(future.result())
