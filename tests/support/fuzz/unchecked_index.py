"""A brain file reader with a deliberate out-of-bounds read, which the fuzzer must find."""

import numpy as np

from bbd_controller.brains.darwin import subject
from tests.support.fuzz import brains


class TrustedIndex(brains.Files):
    """A saved Darwin subject's sources reach the kernel unchecked."""

    def __init__(self):
        self._file, checked = brains.samples()[-2], subject._array

        class Unchecked(np.ndarray):
            def max(self):
                return 0

        subject._array = lambda *arguments: checked(*arguments).view(Unchecked)

    def make(self, random):
        return brains.mutate_brain(random, self._file)
