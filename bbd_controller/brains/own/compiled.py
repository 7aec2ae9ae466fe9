"""A user's class whose `step` is an equation, as the kernel of a batch of brains."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.brains.batch import BrainBatch, BrainKernel
from bbd_controller.brains.own import checks
from bbd_controller.brains.own.parameters import State, declared
from bbd_controller.core.brain import (
    HALTED,
    Channel,
    channel_offsets,
    count_numbers,
    match_channels,
)
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.seeds import generator_state
from bbd_controller.core.user_calls import CodeError, place_of
from bbd_controller.kernels.compiler import (
    Block,
    Equation,
    chain,
    do_nothing,
    equation,
    is_equation,
    member,
    on_member,
    require_equation,
)
from bbd_controller.kernels.lanes import where
from bbd_controller.kernels.population import Layout, Values, is_on, switch

_PLAIN_ONLY = "__init__", "reset", "probes", "snapshot", "restore"


def is_compiled(code: type | None) -> bool:
    return is_equation(getattr(code, "step", None))


def states_of(code: type) -> dict[str, np.ndarray]:
    """Return each State's first value."""
    found = ((name, getattr(code, name)) for name in dir(code))
    return {name: value.first for name, value in found if isinstance(value, State)}


@cache
def _take(path: str, first: int, count: int) -> Equation:
    def take(brain: Block) -> None:
        for index in range(count):
            member(brain, path)[index] = brain.inputs[first + index]

    return equation(take)


@cache
def _give(path: str, first: int, count: int) -> Equation:
    def give(brain: Block) -> None:
        for index in range(count):
            value = member(brain, path)[index]
            brain.state[0] = where(abs(value) < checks.LARGEST, brain.state[0], math.nan)
            if is_on(brain.halt_level):
                value = where(brain.halted > 0, 0, value)
            brain.outputs[first + index] = value

    return equation(give)


@equation
def _halt(brain: Block) -> None:
    brain.halted = brain.halt_level[0] = where(brain.own.halted[0] > 0.5, 1, brain.halted)


def _spans(used: Sequence[Channel], channels: Sequence[Channel]) -> list[tuple[str, int, int]]:
    """Return each used channel's field, and its place among the numbers of all."""
    firsts = channel_offsets(channels)
    return [(f"own.{c.name}", firsts[c.name], count_numbers([c])) for c in used if c != HALTED]


class CompiledFamily:
    """What a fusion needs of a BatchFamily. `brain.state` becomes NaN if an output does."""

    sigma = 0.15

    @staticmethod
    def check(code: Any) -> None:
        defined = {name for base in code.__mro__[:-1] for name in vars(base)}
        for name in sorted(defined.intersection(_PLAIN_ONLY)):
            raise CodeError(
                f"{place_of(code)}: {code.__name__}.step is an @equation, so its {name} would not "
                "be called; declare each variable as a State, and set it in a `begin` equation"
            )
        require_equation(getattr(code, "begin", do_nothing))

    @staticmethod
    def batch_of(file: BrainFile, dt_s: float) -> BrainBatch:
        return BrainBatch(file, {name: value[..., None] for name, value in file.arrays.items()})

    @staticmethod
    def kernel(brains: BrainBatch, tuning: Any, dt_s: float) -> BrainKernel:
        """The tuning is among the parameters already."""
        file = brains.template
        code: Any = file.code
        inputs, outputs, states = file.header.inputs, file.header.outputs, states_of(code)
        seen = match_channels("inputs", checks.declaration(code, "inputs"), inputs)
        driven = match_channels("outputs", checks.declaration(code, "outputs"), outputs)
        fields = [
            *((channel.name, (count_numbers([channel]),)) for channel in (*seen, *driven)),
            *((name, parameter.default.shape) for name, parameter in declared(code).items()),
            *((name, first.shape) for name, first in states.items()),
            *((name, ()) for name in ("generator", "dt_s")),
        ]
        names = [name for name, _ in fields]
        for name in (each for each in names if names.count(each) > 1):
            raise CodeError(f"{place_of(code)}: {code.__name__} has two fields named {name}")

        def initial_state(seeds: ArrayLike) -> Values:
            own: dict[str, Any] = {name: first[..., None] for name, first in states.items()}
            own |= {channel.name: 0 for channel in driven}
            return {"own": own | {"generator": generator_state(seeds, "brain")}, "halted": 0}

        can_halt = HALTED in driven
        layout: Layout = {
            "inputs": (count_numbers(inputs),),
            "outputs": (count_numbers([each for each in outputs if each != HALTED]),),
            "halted": (),
            "halt_level": switch(can_halt),
            "state": (1,),
            "own": dict(fields),
        }
        step = chain(
            *(_take(*span) for span in _spans(seen, inputs)),
            on_member("own", code.step),
            _halt if can_halt else do_nothing,
            *(_give(*span) for span in _spans(driven, outputs)),
        )
        constants: Any = {"own": {**brains.parameters, "dt_s": dt_s}}
        begin = on_member("own", getattr(code, "begin", do_nothing))
        return BrainKernel(layout, constants, initial_state, begin, step, math.inf, can_halt)
