"""One live brain of a user's class whose `step` is an equation."""

from collections.abc import Sequence

import numpy as np

from bbd_controller.brains.own import checks
from bbd_controller.brains.own.brain import OwnBrain
from bbd_controller.brains.own.compiled import CompiledFamily, states_of
from bbd_controller.brains.snapshots import copies, restore_arrays
from bbd_controller.core.brain import HALTED, Channel, Restorable, Signals, split_channels
from bbd_controller.core.brain_file import OWN, BrainFile, Header
from bbd_controller.core.user_calls import Diverged, guarded_call, place_of
from bbd_controller.kernels import uncompiled
from bbd_controller.kernels.population import Population

_DEBUGGING_S = 1e6


class CompiledBrain(OwnBrain, Restorable):
    """It is compiled once it knows the shapes of its channels. Its States are its probes."""

    _population: Population | None = None
    _seed = 0

    def _build(self) -> None:
        CompiledFamily.check(self._code)
        self._user, self._stepping.steps = self._code, 0
        firsts = states_of(self._code)
        self._probes = {name: np.array(v, np.float32, ndmin=1) for name, v in firsts.items()}

    def fit(self, inputs: Sequence[Channel], outputs: Sequence[Channel]) -> None:
        super().fit(inputs, outputs)
        header = Header(family=OWN, inputs=self.inputs, outputs=self.outputs)
        brains = CompiledFamily.batch_of(BrainFile(header, self._values, self._code), self._dt_s)
        self._kernel = kernel = CompiledFamily.kernel(brains, (), self._dt_s)
        self._population = population = Population(kernel.layout)
        self._begin, self._step = map(population.bind, (kernel.observe, kernel.step))
        view, motors = population.view, [each for each in outputs if each != HALTED]
        self._inputs = split_channels(view("inputs"), inputs)
        self._outputs = split_channels(view("outputs"), motors)
        self._outputs |= {HALTED.name: view("halted")} if HALTED in outputs else {}
        self._probes = {name: view(f"own.{name}") for name in self._probes}
        self._state = {c.name: view(f"own.{c.name}") for c in self.driven} | self._probes
        self._state |= {"generator": view("own.generator").view(np.uint32)}
        self._state |= {"has halted": view("halted")}
        self.reset(self._seed)

    def reset(self, seed: int) -> None:
        self._seed, self._stepping.steps = seed, 0
        if self._population:
            own = {name: value[..., None] for name, value in self._values.items()}
            self._population.fill({"own": own | {"dt_s": self._dt_s}})
            self._population.fill(self._kernel.initial_state(seed))
            self._begin()
        self._describe_probes()

    def step(self, inputs: Signals) -> Signals:
        for name, slot in self._inputs.items():
            slot[...] = inputs[name]
        limit_s = _DEBUGGING_S if uncompiled.is_wanted() else self._limit_s
        with guarded_call(self._file, self._stepping, limit_s):
            self._step()
        try:
            checks.outputs({name: self._outputs[name] for name in self._shapes}, self._shapes)
        except checks.NotFinite as error:
            raise Diverged(f"{place_of(self._code.step)}: {self._stepping} gave {error}") from None
        self._stepping.steps += 1
        return copies(self._outputs)

    def probes(self) -> Signals:
        return copies(self._probes)

    def _set_parameter(self, name: str, value: float) -> None:
        if self._population:
            self._population.fill({"own": {name: value}})

    def snapshot(self) -> Signals:
        return copies(self._state)

    def restore(self, snapshot: Signals) -> None:
        restore_arrays(self._state, snapshot)
