"""Classifies a network's closed-loop attractor, by Lyapunov exponents and by spectrum."""

from typing import NamedTuple

import numpy as np

from bbd_controller.brains.predictive.equations import FEEDBACK, MEAN
from bbd_controller.brains.predictive.network import Network, new_buffer

KINDS = FIXED_POINT, CYCLE, TORUS, CHAOS = "fixed point", "limit cycle", "torus", "chaos"
NEUTRAL = 0.003  # An exponent nearer to zero than this, per step, counts as zero.
CHUNK = 10  # Steps between two orthonormalisations.
_STILL = 1e-3  # A deviation below this is no motion.
_LINES, _LINE_BINS, _BROAD, _STRONG = 12, 3, 0.05, 0.05


def closed_loop(steps: int) -> np.ndarray:
    buffer = new_buffer(steps)
    buffer[:, FEEDBACK] = 1
    return buffer


def growth(network: Network, state: np.ndarray, steps: int, count: int = 1) -> np.ndarray:
    """Return (chunks, count): how fast the leading directions grow, per step, along a run.

    Their means are the Lyapunov exponents. This is Benettin's method on the transposed Jacobians,
    which backpropagation gives, so it goes from the end to the start.
    """
    onsets = network.run(state, closed_loop(steps))[:-1:CHUNK].copy()
    vectors = np.linalg.qr(np.random.default_rng(0).normal(size=(network.units, count)))[0]
    rates, buffer = np.empty((len(onsets), count)), closed_loop(CHUNK)
    moves = network.weights.rate[: network.units] > 0  # Parametric biases are constant.
    for chunk in reversed(range(len(onsets))):
        pulled = network.pull_back(onsets[chunk], buffer, vectors.T) * moves
        vectors, upper = np.linalg.qr(pulled.T)
        rates[chunk] = np.log(np.maximum(np.abs(np.diag(upper)), 1e-30)) / CHUNK
    return rates


def kind_by_exponents(first: float, second: float) -> str:
    if abs(first) > NEUTRAL:
        return CHAOS if first > 0 else FIXED_POINT
    return CYCLE if second < -NEUTRAL else TORUS


def spectrum(series: np.ndarray) -> np.ndarray:
    """Return the power of (steps, signals) in each bin of frequency, summed over the signals."""
    tapered = (series - series.mean(axis=0)) * np.hanning(len(series))[:, None]
    return np.asarray((np.abs(np.fft.rfft(tapered, axis=0)) ** 2).sum(axis=1) / len(series) ** 2)


def kind_by_spectrum(series: np.ndarray) -> str:
    """No power; lines that are multiples of the lowest; lines that are not; or a broad band."""
    if series.std(axis=0).max() < _STILL:
        return FIXED_POINT
    rest = spectrum(series.astype(float))
    rest /= rest.sum()
    strong = []
    for _ in range(_LINES):
        peak = int(rest.argmax())
        line = np.arange(max(0, peak - _LINE_BINS), min(len(rest), peak + _LINE_BINS + 1))
        if rest[line].sum() > _STRONG:
            strong.append(np.average(line, weights=rest[line]))
        rest[line] = 0
    if rest.sum() > _BROAD or not strong:
        return CHAOS
    multiples = np.array(strong) / min(strong)
    return CYCLE if np.abs(multiples - multiples.round()).max() < 0.01 else TORUS


class Attractor(NamedTuple):
    series: np.ndarray  # (steps, signals)
    exponents: tuple[float, float]
    by_exponents: str
    by_spectrum: str

    def is_a(self, kind: str) -> bool:
        return self.by_exponents == self.by_spectrum == kind


def attractor(network: Network, state: np.ndarray, steps: int = 4000) -> Attractor:
    """Classify `steps` of a closed-loop run from `state`, after as many steps of settling."""
    buffer = closed_loop(steps)
    settled = network.run(state, buffer)[-1].copy()
    network.run(settled, buffer)
    series = buffer[:, MEAN, : network.signals].copy()
    # The method's own start, where its directions have yet to align, is left out.
    first, second = growth(network, settled, steps * 5 // 4, 2)[: steps // CHUNK].mean(axis=0)
    kinds = kind_by_exponents(first, second), kind_by_spectrum(series)
    return Attractor(series, (float(first), float(second)), *kinds)
