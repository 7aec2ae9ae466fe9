"""A user's class behind the interface of every other brain. Nothing that it does is trusted."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np

from bbd_controller.brains.family import Family
from bbd_controller.brains.own import checks
from bbd_controller.brains.own.compiled import is_compiled
from bbd_controller.brains.own.parameters import declared, plain, tuning_settings
from bbd_controller.core.brain import Adaptable, Channel, Plot, Restorable, Signals, match_channels
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import Settings
from bbd_controller.core.errors import UserError
from bbd_controller.core.user_calls import (
    LOADING_S,
    CodeError,
    Diverged,
    guarded_call,
    module_file,
    place_of,
)

_Checked = TypeVar("_Checked")
STEP_S = 3.0  # Less than a simulator waits, so that the error names the line that hangs.
_FIRST_STEP_S = 20.0  # It may have something to compile.
_MAX_TRACES = 6
_TAKEN = ("time_s", "tick", "interval_s")  # Columns of a bag's `brain` series.


class _Inputs(dict[str, np.ndarray]):
    def __missing__(self, name: str) -> np.ndarray:
        raise LookupError(f"{name!r} is not among the inputs that it declares: {', '.join(self)}")


@dataclass
class _Call:
    """Says in a message which call went wrong."""

    name: str
    method: str
    steps: int = 0

    def __str__(self) -> str:
        is_running = self.steps or self.method == "step"
        when = f"at tick {self.steps}" if is_running else "before any step"
        return f"{when}, {self.name}.{self.method}"


class OwnBrain(Family, Adaptable):
    """Wraps a user's class. Of the robot's channels, that sees and sets those that it declares."""

    @classmethod
    def from_file(cls, file: BrainFile, dt_s: float) -> "OwnBrain":
        if file.code is None:
            source = file.header.source or "file.py:Class"
            raise UserError(
                f"it holds only the parameters of {source}, and a file never loads code: "
                f"give both, as --brain {source}@FILE"
            )
        if is_compiled(file.code):
            from bbd_controller.brains.own.compiled_brain import CompiledBrain

            return CompiledBrain(file, dt_s)
        return (_RestorableBrain if hasattr(file.code, "snapshot") else OwnBrain)(file, dt_s)

    @classmethod
    def tuning_for(cls, file: BrainFile) -> type[Settings]:
        return tuning_settings(file)

    def __init__(self, file: BrainFile, dt_s: float) -> None:
        assert file.code is not None
        self._code: Any = file.code
        self._name, module = self._code.__name__, self._code.__module__
        self._file = module_file(module) or module
        self._values, self._dt_s = dict(file.arrays), dt_s
        self.parameters = declared(self._code)
        self.tuning = {name: v.item() for name, v in self._values.items() if not v.ndim}
        self._first_probes: Signals | None = None
        self._stepping = _Call(self._name, "step")
        self._build()
        self._limit_s = getattr(self._user, "timeout_s", STEP_S)
        if not (isinstance(self._limit_s, int | float) and 0 < self._limit_s <= 1e6):
            raise self._refusal("should have a timeout_s above 0, and of 1e6 at most")
        self._first_guard, self._guard = (
            guarded_call(self._file, self._stepping, max(least_s, self._limit_s))
            for least_s in (_FIRST_STEP_S, 0)
        )
        try:
            self.wanted = {s: checks.declaration(self._user, s) for s in ("inputs", "outputs")}
        except ValueError as error:
            raise self._refusal(str(error)) from None
        self.inputs: tuple[Channel, ...] = ()
        self.outputs: tuple[Channel, ...] = ()
        if file.header.outputs:
            self.fit(file.header.inputs, file.header.outputs)

    def _refusal(self, problem: str) -> CodeError:
        place = place_of(self._code)
        return CodeError(f"{place if ', line' in place else self._file}: {self._name} {problem}")

    def _build(self) -> None:
        """Its parameters are set before its __init__, which may want them."""
        values = {name: plain(value) for name, value in self._values.items()}
        with guarded_call(self._file, f"{self._name}(), which is given dt_s at most,", LOADING_S):
            asked = _arguments_of(self._code.__init__)
            self._user = self._code.__new__(self._code)
            for name, value in values.items():
                object.__setattr__(self._user, name, value)
            values["dt_s"] = self._dt_s
            self._user.__init__(**{name: values[name] for name in asked if name in values})
        self._stepping.steps = 0

    def fit(self, inputs: Sequence[Channel], outputs: Sequence[Channel]) -> None:
        try:
            self._seen = match_channels("inputs", self.wanted["inputs"], inputs)
            self.driven = match_channels("outputs", self.wanted["outputs"], outputs)
        except UserError as error:
            raise self._refusal(str(error).removeprefix("the brain ")) from None
        self.inputs, self.outputs = tuple(inputs), tuple(outputs)
        self._shapes = {channel.name: channel.shape for channel in self.driven}
        unset = (channel for channel in outputs if channel not in self.driven)
        self._unset = {channel.name: np.zeros(channel.shape, np.float32) for channel in unset}
        self._check_probe_names()

    def _call(
        self,
        method: str,
        arguments: tuple[Any, ...],
        check: Callable[[Any], _Checked],
        limit_s: float = 0.0,
    ) -> _Checked:
        call = _Call(self._name, method, self._stepping.steps)
        with guarded_call(self._file, call, max(limit_s, self._limit_s)):
            result = getattr(self._user, method)(*arguments)
        try:
            return check(result)
        except ValueError as error:
            raise self._bad_result(call, error) from None

    def _bad_result(self, call: _Call, error: ValueError) -> CodeError:
        kind = Diverged if isinstance(error, checks.NotFinite) else CodeError
        place = place_of(getattr(self._user, call.method), returns=True)
        return kind(f"{place}: {call} returned {error}")

    def reset(self, seed: int) -> None:
        if hasattr(self._user, "reset"):
            self._stepping.steps = 0
            self._call("reset", (seed,), id, LOADING_S)
        elif self._stepping.steps:
            self._build()
        self._describe_probes()

    def _describe_probes(self) -> None:
        self._first_probes = None
        self._first_probes = probes = self.probes()
        self._check_probe_names()
        plots = getattr(self._user, "plots", None) or [_plot(*each) for each in probes.items()]
        if not isinstance(plots, list | tuple) or isinstance(plots, Plot):
            plots = [plots]
        if not all(isinstance(plot, Plot) and plot.probe in probes for plot in plots):
            raise self._refusal(f"should have only Plots of its probes, {list(probes)}, in plots")
        self.plots = tuple(plots)

    def _check_probe_names(self) -> None:
        taken = {*_TAKEN, *(c.name for c in (*self.inputs, *self.outputs))}
        taken |= {f"{channel.name}_age_s" for channel in self.inputs}
        for name in taken.intersection(self._first_probes or ()):
            raise self._refusal(f"has a probe {name}, which a bag holds already; rename it")

    def step(self, inputs: Signals) -> Signals:
        seen, call = _Inputs(), self._stepping
        for channel in self._seen:
            seen[channel.name] = np.array(inputs[channel.name], np.float32)
        with self._guard if call.steps else self._first_guard:
            result = self._user.step(seen)
        try:
            outputs = checks.outputs(result, self._shapes)
        except ValueError as error:
            raise self._bad_result(call, error) from None
        call.steps += 1
        return outputs | self._unset

    def probes(self) -> Signals:
        if not hasattr(self._user, "probes"):
            return {}
        return self._call("probes", (), lambda got: checks.probes(got, self._first_probes))

    def tune(self, changes: Mapping[str, Any]) -> None:
        values = {}
        for name, given in changes.items():
            if name not in self.tuning:
                tunable = ", ".join(self.tuning) or "nothing"
                raise UserError(f"{self._name} can tune only {tunable}, not {name}")
            try:
                values[name] = float(given)
            except (TypeError, ValueError):
                values[name] = math.nan
            if not (allowed := self.parameters[name]).allows(values[name]):
                span = f"from {allowed.low:g} to {allowed.high:g}"
                raise UserError(f"{name} should be {span}, not {given!r}")
        for name, value in values.items():
            if value != self.tuning[name]:  # A replay repeats the rest, which it may have learnt.
                self._set_parameter(name, value)
                self._values[name] = np.array(value)
        self.tuning = self.tuning | values

    def _set_parameter(self, name: str, value: float) -> None:
        object.__setattr__(self._user, name, value)


class _RestorableBrain(OwnBrain, Restorable):
    def snapshot(self) -> Signals:
        return self._call("snapshot", (), checks.snapshot)

    def restore(self, snapshot: Signals) -> None:
        if snapshot.keys() != self.snapshot().keys():
            raise ValueError("its snapshots have other keys")
        self._call("restore", ({name: plain(value) for name, value in snapshot.items()},), id)


@lru_cache(8)  # Finding them takes as long as a hundred steps.
def _arguments_of(function: Callable[..., Any]) -> tuple[str, ...]:
    return tuple(inspect.signature(function).parameters)


def _plot(name: str, value: np.ndarray) -> Plot:
    if value.ndim > 1 or value.size > _MAX_TRACES:
        return Plot(name, name, kind="map")
    return Plot(name, name, f"{name} {{}}" if value.size > 1 else "")
