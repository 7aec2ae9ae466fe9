"""The intermittent family: the toad."""

import numpy as np

from bbd_controller.brains.batch import BatchFamily, BrainBatch, BrainKernel, Genome, Parameters
from bbd_controller.brains.intermittent import toad
from bbd_controller.core.brain import HALTED, Channel, Plot, Signals
from bbd_controller.core.brain_file import BrainFile, Header
from bbd_controller.core.errors import UserError
from bbd_controller.kernels.compiler import do_nothing

_LARGEST = 100


def _has_toad_channels(header: Header) -> bool:
    channels = [channel for channel in (*header.inputs, *header.outputs) if channel != HALTED]
    return len(header.inputs) == 1 and [channel.shape for channel in channels] == [(4,), (2,)]


class ToadBrain(BatchFamily):
    tuning_type, network_type = toad.Tuning, toad.Network
    state_names, has_two_wheels = toad.STATE, True
    plots = (
        Plot("aim", "aim $f$, as last seen", span=(0, 1)),
        Plot("threshold", "aim at which it goes", span=(0, 1)),
        Plot("deploying", r"driving, or deploying $\gamma$", span=(0, 1)),
    )

    @classmethod
    def parameters(cls, file: BrainFile, dt_s: float) -> Parameters:
        file.require_family("intermittent")
        if not _has_toad_channels(file.header):
            raise UserError("the brain is damaged: it should have 4 light sensors and 2 motors")
        arrays, allowed = file.arrays, f"a number in (0, {_LARGEST}]"
        for name in toad.PARAMETERS:
            if name not in arrays or arrays[name].shape != () or not 0 < arrays[name] <= _LARGEST:
                raise UserError(f"the brain is damaged: {name} should be {allowed}")
        return {name: arrays[name].astype(float)[None] for name in toad.PARAMETERS}

    @classmethod
    def kernel(cls, brains: BrainBatch, tuning: toad.Tuning, dt_s: float) -> BrainKernel:
        constants = toad.constants(brains.parameters, tuning, dt_s)
        return BrainKernel(toad.LAYOUT, constants, toad.initial_state, do_nothing, toad.step)

    @staticmethod
    def genome(
        settings: toad.Network,
        inputs: tuple[Channel, ...],
        outputs: tuple[Channel, ...],
        dt_s: float,
    ) -> Genome:
        """Genes are spread evenly over the logarithm of each span."""
        header = Header(family="intermittent", inputs=inputs, outputs=outputs)
        if not _has_toad_channels(header):
            offered = ", ".join(map(str, (*inputs, *outputs)))
            raise UserError(f"the toad needs four light sensors and two motors, not {offered}")
        spans = {name: getattr(settings, name) for name in toad.PARAMETERS}

        def decode(genes: np.ndarray) -> Parameters:
            return {
                name: np.round(low * (high / low) ** gene, 6)
                for (name, (low, high)), gene in zip(spans.items(), genes.T, strict=True)
            }

        return Genome(BrainFile(header, {}), len(spans), decode)

    def probes(self) -> Signals:
        state = {name: self._state[name].copy() for name in ("aim", "threshold")}
        return state | {"deploying": self._population.view("outputs").mean(keepdims=True)}
