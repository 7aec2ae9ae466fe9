"""Tracks a periodic status message, and reports when it times out or carries a problem."""


class Heartbeat:
    def __init__(self, name: str, timeout_s: float) -> None:
        self._name, self._timeout_s = name, timeout_s
        self._heard_s: float | None = None
        self._problem = ""
        self.has_been_healthy = False

    def beat(self, now_s: float, problem: str = "") -> None:
        self._heard_s, self._problem = now_s, problem
        self.has_been_healthy |= not problem

    @property
    def has_been_heard(self) -> bool:
        return self._heard_s is not None

    def is_lost(self, now_s: float) -> bool:
        return self._heard_s is not None and now_s - self._heard_s > self._timeout_s

    def problem(self, now_s: float) -> str:
        if self._heard_s is None:
            return f"{self._name} has not been heard"
        return f"{self._name} is silent" if self.is_lost(now_s) else self._problem
