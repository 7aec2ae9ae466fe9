"""The slides' attractors and instabilities of a field, on noisy trials at random places."""

import numpy as np

from bbd_controller.brains.fields.ablation import NO_LATERAL, Ablation
from bbd_controller.brains.fields.network import Network
from bbd_controller.experiments.fields.trial_setup import are_at, bump, peaks
from bbd_controller.experiments.fields.trials import Trials, restart
from bbd_controller.reproduce.claim import Claim

REGIMES = "detection", "selection", "memory"
FORWARD = Ablation("No lateral interaction", dict.fromkeys(REGIMES, NO_LATERAL))
_LOCAL = Ablation(
    "Local inhibition in place of global",
    {"selection": {"everywhere": 0, "inhibit": {"gain": 15, "width": 10}}},
)
_NO_EXCITATION = Ablation("Global inhibition alone", {"selection": {"excite": None}})
_WEAKER = Ablation(
    "The weaker interaction of the detection regime",
    {"memory": {"excite": {"gain": 17.5, "width": 5}, "inhibit": {"gain": 15, "width": 10}}},
)
_FITTED = "the strengths of the inputs; the fields are cosivina's presets"
_CELLS, _HOLD_MS, _WITHIN_CELLS = 100, 400, 3
_WEAK, _BOOST = 2.0, 3.0  # Neither makes a peak alone.
_DISTURBANCE = 0.5


def stimulus(place: float) -> np.ndarray:
    return bump(_CELLS, place, 5, circular=True)


def _gives(network: Network, field: str, places: list[float], **inputs: np.ndarray | float) -> bool:
    """Hold some inputs, and return whether the field then has peaks at these places alone."""
    network.run(_HOLD_MS, **inputs)
    return are_at(peaks(network, field), [[place] for place in places], _WITHIN_CELLS)


def _two_places(random: np.random.Generator) -> list[float]:
    return list(random.permutation(random.uniform((20, 70), (30, 80))))


def _detects(network: Network, random: np.random.Generator) -> bool:
    place = random.uniform(10, 90)
    return all(
        _gives(network, "detection", [place] * count, stimulus=level * stimulus(place))
        for level, count in ((3, 0), (6, 1), (3, 1), (1, 0))
    )


def _selects(network: Network, random: np.random.Generator) -> bool:
    places = _two_places(random)
    network.run(2 * _HOLD_MS, stimulus=6 * stimulus(places[0]) + 6 * stimulus(places[1]))
    found = peaks(network, "selection")
    has_one = any(are_at(found, [[place]], _WITHIN_CELLS) for place in places)
    return has_one and len(peaks(network, "detection")) == 2


def _resists(network: Network, random: np.random.Generator) -> bool:
    first, second = _two_places(random)
    return all(
        _gives(network, "selection", [at], stimulus=6 * stimulus(first) + level * stimulus(second))
        for level, at in ((0, first), (7, first), (20, second))
    )


def _remembers(network: Network, random: np.random.Generator) -> bool:
    place = random.uniform(10, 90)
    return (
        _gives(network, "memory", [place], stimulus=6 * stimulus(place))
        and _gives(network, "memory", [place], stimulus=0)
        and _gives(network, "memory", [], boost=-4)
        and _gives(network, "memory", [], boost=0)
    )


def _is_boosted(network: Network, random: np.random.Generator) -> bool:
    place, right = random.uniform(10, 90), []
    for weak, boost, places in ((0, _BOOST, []), (_WEAK, 0, []), (_WEAK, _BOOST, [place])):
        restart(network, random)
        network.run(600, stimulus=weak * stimulus(place), boost=boost)
        right.append(are_at(peaks(network, "detection"), [[each] for each in places], 2))
    network.run(_HOLD_MS, stimulus=0)  # Only a peak that stabilises itself is left.
    return all(right) and len(peaks(network, "detection")) == 1


def _keeps_its_regime(network: Network, random: np.random.Generator) -> bool:
    first, second = _two_places(random)
    counts = []
    for shown in (6.5 * stimulus(first) + 6 * stimulus(second), 0):
        for _ in range(4):
            elsewhere = random.uniform(-1, 1) * stimulus(random.uniform(0, _CELLS))
            boost = _DISTURBANCE * random.uniform(-1, 1)
            network.run(_HOLD_MS / 2, stimulus=shown + _DISTURBANCE * elsewhere, boost=boost)
        counts.append([len(peaks(network, name)) for name in REGIMES])
    return counts == [[2, 1, 2], [0, 0, 2]]


_ROWS = (
    (
        "A field's peak forms at a strong input, survives one too weak to form it, and then dies",
        _detects,
        FORWARD,
    ),
    (
        "With global inhibition two equal inputs give one peak, where local inhibition leaves two",
        _selects,
        _LOCAL,
    ),
    (
        "A selection resists a stronger rival, until a much stronger one overturns it",
        _resists,
        _NO_EXCITATION,
    ),
    ("A peak outlasts its input, until the resting level is lowered", _remembers, _WEAKER),
    (
        "A uniform boost raises a self-stabilised peak at a weak input, though neither does alone",
        _is_boosted,
        FORWARD,
    ),
    ("Each field keeps its regime while input from elsewhere varies", _keeps_its_regime, FORWARD),
)


def claims(trials: Trials) -> list[Claim]:
    return [trials.claim(*row, _FITTED) for row in _ROWS]
