import hashlib

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from bbd_controller.core.brain import Restorable
from bbd_controller.recording.ticks import digester


class Holder(Restorable):
    def __init__(self, state):
        self.state = state

    def snapshot(self):
        return {"state": self.state}

    def restore(self, snapshot):
        self.state = snapshot["state"]


@given(st.integers(1, 40_000), st.data())
def test_any_bit_of_a_state_of_any_size_changes_the_digest(size, data):
    state = np.random.default_rng(size).integers(256, size=size, dtype=np.uint8)
    digest = digester(Holder(state))
    before = digest(b"ages", b"inputs")
    for index in (data.draw(st.integers(0, size - 1)), size - 1):
        state[index] ^= (bit := 1 << data.draw(st.integers(0, 7)))
        assert digest(b"ages", b"inputs") != before
        state[index] ^= bit


def test_digest_is_as_the_manual_describes_it_in_each_format():
    def hashed(data):
        return hashlib.blake2b(b"ai" + data, digest_size=8).digest()

    large = np.random.default_rng(0).random((17, 241), np.float32).T  # Not C-contiguous.
    data, small = large.tobytes(), large.ravel()[:4096]
    words = np.frombuffer(data[:16384], "<u8").tolist()
    sums = b"".join((sum(words[n::512]) % 2**64).to_bytes(8, "little") for n in range(512))
    assert digester(Holder(large), 2)(b"a", b"i") == hashed(sums + data[16384:])
    assert digester(Holder(large), 1)(b"a", b"i") == hashed(data)
    assert digester(Holder(small), 2)(b"a", b"i") == hashed(small.tobytes())
