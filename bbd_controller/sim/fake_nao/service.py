"""Turns a class into a qi service with NAOqi's signatures, so that a wrong type is refused."""

import time
from collections.abc import Callable, Collection
from contextlib import nullcontext
from typing import Any, TypeVar

from bbd_controller.drivers.nao.session import load_qi
from bbd_controller.sim.fake_nao.state import NaoState

_Method = TypeVar("_Method", bound=Callable[..., Any])


def method(
    takes: str = "", gives: str = "v", acts: bool = False, blocks: bool = False
) -> Callable[[_Method], _Method]:
    """Mark a method to serve. `takes` and `gives` are qi signatures, where m is any value.

    Calls to a method that `acts` on the motors are logged. One that `blocks` does its own locking.
    """

    def mark(function: _Method) -> _Method:
        vars(function)["served"] = takes, gives, acts, blocks
        return function

    return mark


class Service:
    def __init__(self, body: NaoState) -> None:
        self._body, self.name = body, type(self).__name__

    def served(self, omitted: Collection[str], failing: Collection[str]) -> object:
        qi, service = load_qi(), self.name
        methods = {
            name: self._bound(f"{service}.{name}", function, failing)
            for name, function in vars(type(self)).items()
            if hasattr(function, "served") and f"{service}.{name}" not in omitted
        }
        return qi.multiThreaded()(type(service, (), methods))()

    def _bound(self, name: str, function: Any, failing: Collection[str]) -> Any:
        takes, gives, acts, blocks = function.served

        def call(_: object, *arguments: Any) -> Any:
            if name in failing:
                raise RuntimeError("Invalid signature")
            if acts:
                self._body.calls.append((time.monotonic(), name, list(arguments)))
            with nullcontext() if blocks else self._body.lock:
                return function(self, *arguments)

        return load_qi().bind(gives, list(takes), function.__name__)(call)
