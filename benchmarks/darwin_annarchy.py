"""A Darwin network's cycle in ANNarchy, as its own users would write it."""

from pathlib import Path
from typing import Any

import ANNarchy as ann
import numpy as np

from bbd_controller.brains.darwin.anatomy import Rule
from bbd_controller.brains.darwin.network import Network
from benchmarks.darwin_scipy import Rates, matrices

_RULE = (  # An area may have several rules. Each $ becomes the name of one.
    "trough$ = pos(ite(r + r < low$ + high$, r - low$, high$ - r))",
    "change$ = eta$ * gate$ * (k2$ * tanh(6.0 * pos(r - high$)) - k1$ * trough$)",
    "kept$ = keep$ - cost$ * pos(change$)",
)


class Annarchy:
    """Compiled C++ in float32 and CSR, with a rule's curve computed once a unit, not a synapse."""

    def __init__(self, network: Network, folder: Path) -> None:
        anatomy, wired = network.anatomy, matrices(network)
        self._net = net = ann.Network()
        net.config(dtype=ann.float32, num_threads=1, sparse_matrix_format="csr")
        rules: dict[str, dict[str, Rule]] = {name: {} for name in anatomy.areas}
        for pathway, _ in wired:
            if key := pathway.projection.rule:
                rules[pathway.target][key] = anatomy.rules[key]
        input_areas = {name for names in anatomy.inputs.values() for name in names}
        self._areas = {
            name: net.create(area.units, _neuron(area, name in input_areas, rules[name]), name=name)
            for name, area in anatomy.areas.items()
        }
        self._gated = [
            (name, f"gate_{key}", rule.gate)
            for name, own in rules.items()
            for key, rule in own.items()
            if rule.gate
        ]
        self._plastic = []
        for pathway, matrix in wired:
            rule = anatomy.rules.get(key := pathway.projection.rule)
            ends = self._areas[pathway.source], self._areas[pathway.target]
            projection = net.connect(*ends, "all", _synapse(key, rule) if rule else None)
            projection.from_sparse(matrix.T.tocsr())
            self._plastic += [projection] if rule else []
        folder.parent.mkdir(parents=True, exist_ok=True)
        net.compile(directory=str(folder), silent=True)
        for projection in self._plastic:
            projection.first = projection.w

    def step(self, inputs: Rates) -> None:
        for name, values in inputs.items():
            self._areas[name].r = values
        means = {gate: float(self._areas[gate].r.mean()) for gate in {g for *_, g in self._gated}}
        for name, parameter, gate in self._gated:
            setattr(self._areas[name], parameter, means[gate])
        self._net.step()

    def read(self, area: str) -> np.ndarray:
        return np.asarray(self._areas[area].r)

    def learned(self) -> float:
        return sum(float(np.sum(row)) for projection in self._plastic for row in projection.w)


def _neuron(area: Any, is_fed: bool, rules: dict[str, Rule]) -> Any:
    if is_fed:
        return ann.Neuron(
            parameters={"r": ann.Parameter(0.0, locality="local")}, equations=["before = r"]
        )
    equations = ["before = r"]
    parameters = {"gain": area.gain, "omega": area.persistence, "sigma": area.threshold}
    for key, rule in rules.items():
        own = dict(zip(("low", "high"), rule.thresholds, strict=True))
        own |= {"k1": rule.depression, "k2": rule.potentiation / 6, "eta": rule.rate}
        own |= {"gate": 1.0, "keep": 1 - rule.decay, "cost": rule.competition}
        parameters |= {f"{name}_{key}": value for name, value in own.items()}
        equations += [each.replace("$", f"_{key}") for each in _RULE]
    equations += [
        "fired = tanh(gain * (sum(all) + omega * r))",
        "r = ite(fired < sigma, 0.0, fired)",
    ]
    return ann.Neuron(parameters=parameters, equations=equations)


def _synapse(key: str, rule: Rule) -> Any:
    update = f"w = w * post.kept_{key} + post.change_{key} * pre.before + pull * first"
    return ann.Synapse(
        parameters={"first": ann.Parameter(0.0, locality="local"), "pull": rule.decay},
        equations=[ann.Variable(update, min=0.0, max=rule.max_weight)],
    )
