"""The listener on long recordings."""

import tracemalloc
from copy import deepcopy

import pytest

from tests.support.sounds import RATE_HZ, distraction, drive, listener_for, record, stand

both = pytest.mark.parametrize("signal", ["chirp", "tone"])
DISTRACTIONS = ["hiss", "whine", "hum", "clicks", "speech"]


@pytest.fixture(scope="module")
def tracking_listeners():
    listeners = {signal: listener_for(signal) for signal in ("chirp", "tone")}
    for signal, listener in listeners.items():
        assert listener.hear(record(signal, drive(3))[0], True)
    return listeners


@pytest.fixture(scope="module", params=DISTRACTIONS)
def noise(request):
    return distraction(request.param, 20, seed=1)


@both
def test_other_sounds_give_no_range(signal, noise, tracking_listeners):
    assert listener_for(signal).hear(noise, True) == []
    listener = deepcopy(tracking_listeners[signal])
    listener.hear(noise[: RATE_HZ // 10], True)
    assert listener.hear(noise[RATE_HZ // 10 :], True) == []
    assert listener.status.startswith("the beacon is lost")
    assert not listener.tracking


@both
def test_memory_stays_flat(signal):
    listener = listener_for(signal)
    second = record(signal, stand(1), clock_offset_ppm=0)[0]
    tracemalloc.start()
    sizes = []
    for _ in range(2):
        for _ in range(25):
            listener.hear(second, True)
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert listener.tracking
    assert sizes[1] - sizes[0] < 10_000
