"""A field's Euler step on one thread, beside BLAS, FFT and OpenCV; whole architectures: 10 s."""

import math
import sys
import time
from collections.abc import Callable

import cv2
import numpy as np
import scipy.fft
from threadpoolctl import threadpool_limits

from bbd_controller.brains.fields.architecture_file import (
    architecture_of,
    checked_architecture,
    open_architecture,
)
from bbd_controller.brains.fields.network import Network
from bbd_controller.core.files import share_dir
from benchmarks.verdict import report

# Shape: the widths of excitation and inhibition, and the speed-up to reach.
CASES = {(181,): (5, 10, 4), (100, 100): (5, 10, 2), (50, 50, 36): (1.5, 3.5, 1.5)}
EXCITE, INHIBIT, EVERYWHERE, REST, BETA, TAU = 17.5, 15.0, -0.001, -5.0, 4.0, 20.0
REAL_TIME_TARGET = 5
TURNS, TURN_S, CHECKED_STEPS = 15, 0.01, 60
Lateral = Callable[[np.ndarray], np.ndarray]


def gaussian(size: int, width: float) -> np.ndarray:
    reach = min(math.ceil(5 * width), size - 1)
    taps = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    return (taps / taps.sum()).astype(np.float32)


def band(size: int, width: float) -> np.ndarray:
    taps = gaussian(size, width)
    return sum(np.eye(size, k=k - len(taps) // 2, dtype=np.float32) * w for k, w in enumerate(taps))


def blas(shape: tuple[int, ...], parts: list[tuple[float, float]]) -> Lateral:
    bands = [[band(size, width) for size in shape] for _, width in parts]
    for (gain, _), each in zip(parts, bands, strict=True):
        each[0] *= gain
    if len(shape) == 1:
        return (bands[0][0] + bands[1][0]).dot

    def spread(g: np.ndarray, each: list[np.ndarray]) -> np.ndarray:
        g = (each[0] @ g.reshape(shape[0], -1)).reshape(shape)
        g = each[1] @ g if len(shape) == 3 else g
        return (g.reshape(-1, shape[-1]) @ each[-1]).reshape(shape)

    return lambda g: spread(g, bands[0]) + spread(g, bands[1])


def fft(shape: tuple[int, ...], parts: list[tuple[float, float]]) -> Lateral:
    sizes = [scipy.fft.next_fast_len(n + len(gaussian(n, parts[1][1])) // 2, True) for n in shape]
    kernel = np.zeros(sizes, np.float32)
    for gain, width in parts:
        taps = [gaussian(size, width) for size in shape]
        places = np.ix_(*(np.arange(len(each)) - len(each) // 2 for each in taps))
        kernel[places] += gain * math.prod(np.ix_(*taps))
    spectrum, inside = scipy.fft.rfftn(kernel), tuple(map(slice, shape))
    return lambda g: scipy.fft.irfftn(scipy.fft.rfftn(g, sizes) * spectrum, sizes)[inside]


def opencv(shape: tuple[int, ...], parts: list[tuple[float, float]]) -> Lateral:
    taps = [[gaussian(size, width) for size in shape] for _, width in parts]
    taps = [[gain * each[0], *each[1:]] for (gain, _), each in zip(parts, taps, strict=True)]
    one, edge = np.ones(1, np.float32), {"borderType": cv2.BORDER_CONSTANT}
    if len(shape) == 1:
        both = taps[1][0] + np.pad(taps[0][0], (len(taps[1][0]) - len(taps[0][0])) // 2)
        return lambda g: cv2.sepFilter2D(g[None], -1, both, one, **edge)[0]

    def spread(g: np.ndarray, each: list[np.ndarray]) -> np.ndarray:
        g = cv2.sepFilter2D(g, -1, each[1], each[0], **edge)  # A third axis counts as channels.
        if len(shape) == 3:
            g = cv2.sepFilter2D(g.reshape(-1, shape[2]), -1, each[2], one, **edge)
        return g.reshape(shape)

    return lambda g: spread(g, taps[0]) + spread(g, taps[1])


class Peer:
    """NumPy in float32, and in place, around one way of spreading."""

    def __init__(self, lateral: Lateral, stimulus: np.ndarray, noise: float) -> None:
        self.u, self._lateral = np.full_like(stimulus, REST), lateral
        self._drive, self._noise = stimulus + REST, np.float32(noise / TAU)
        self._random = np.random.default_rng(0)

    def step(self) -> None:
        g = np.tanh(self.u * (BETA / 2))
        g *= 0.5
        g += 0.5
        change = self._lateral(g) + self._drive
        change -= self.u
        change += EVERYWHERE * g.sum()
        change *= 1 / TAU
        self.u += change
        if self._noise:
            self.u += self._noise * self._random.standard_normal(g.shape, np.float32)


def ours(stimulus: np.ndarray, widths: list[float], noise: float) -> Network:
    dimensions = dict(zip("xyz", stimulus.shape, strict=False))
    field = {"over": [*dimensions], "tau_ms": TAU, "everywhere": EVERYWHERE, "noise": noise}
    field["excite"] = {"gain": EXCITE, "width": widths[0]}
    field["inhibit"] = {"gain": INHIBIT, "width": widths[1]}
    tree = {"step_ms": 1, "dimensions": dimensions, "inputs": {"s": [*dimensions]}}
    tree |= {"fields": {"u": field}, "couplings": [{"from": "s", "to": "u"}]}
    network = Network(checked_architecture(tree, "the benchmark"))
    network.run(0, s=stimulus)
    return network


def race(steps: dict[str, Callable[[], None]]) -> dict[str, float]:
    """Return the median CPU time of a step in microseconds, over turns that alternate."""
    times_us: dict[str, list[float]] = {name: [] for name in steps}
    counts = dict.fromkeys(steps, 3)
    for _ in range(TURNS):
        for name, step in steps.items():
            began_s = time.thread_time()
            for _ in range(counts[name]):
                step()
            each_s = (time.thread_time() - began_s) / counts[name]
            times_us[name].append(1e6 * each_s)
            counts[name] = max(3, int(TURN_S / each_s))
    return {name: float(np.median(each)) for name, each in times_us.items()}


def compare(shape: tuple[int, ...], noise: float) -> bool:
    *widths, target = CASES[shape]
    cells = np.ix_(*(np.linspace(-3, 3, size) for size in shape))
    stimulus = (7 * np.exp(-sum(each**2 for each in cells))).astype(np.float32)
    parts = [(EXCITE, widths[0]), (-INHIBIT, widths[1])]
    peers = {way.__name__: Peer(way(shape, parts), stimulus, noise) for way in (blas, fft, opencv)}
    network = ours(stimulus, widths, noise)
    steps = {"ours": network.step} | {name: peer.step for name, peer in peers.items()}
    for step in [*steps.values()] * CHECKED_STEPS:
        step()
    for name, peer in peers.items() if not noise else ():
        assert np.abs(peer.u - network.u["u"]).max() < 0.01, f"{name} computes something else"
    times_us = race(steps)
    assert network.rates["u"].max() > 0.5, "a silent field would be skipped"
    ratio = min(times_us[name] for name in peers) / times_us["ours"]
    label = f"{'x'.join(map(str, shape))}, {'with' if noise else 'no'} noise"
    each = ", ".join(f"{name} {time_us:.1f}" for name, time_us in times_us.items())
    text = f"{label:21} us a step: {each}. {ratio:.1f} times the best"
    return report(text, ratio >= target, target)


def real_time(name: str, network: Network) -> bool:
    """Every field is given a peak before each step, so that no operation is skipped."""
    for part in network.spec.inputs:
        network.rates[part][...] = 1
    for u in network.u.values():
        u[...] = -100
        u[tuple(slice(size // 2, size // 2 + 5) for size in u.shape)] = 100
    busy = network.state.copy()

    def step() -> None:
        network.state[:] = busy
        network.step()

    factor = 1000 * network.step_ms / race({name: step})[name]
    text = f"{name:21} {factor:.0f} times real time"
    return report(text, factor >= REAL_TIME_TARGET, REAL_TIME_TARGET)


def main() -> bool:
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        met = [compare(shape, noise) for shape in CASES for noise in (0.0, 1.0)]
    for path in sorted((share_dir() / "config" / "architectures").glob("*.yaml")):
        met.append(real_time(path.stem, Network(architecture_of(open_architecture(path)))))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
