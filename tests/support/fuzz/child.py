"""The process that runs the inputs. It reports before and after each, so a crash has a cause."""

import ctypes
import faulthandler
import gc
import json
import math
import mmap
import os
import resource
import signal
import sys
import tempfile
import time
import traceback
import warnings
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from random import Random

import numpy as np

from bbd_controller.core.errors import UserError, os_errors_as_failures
from bbd_controller.kernels import memory
from tests.support.fuzz import CURRENT, MEMORY_BYTES, saved_path

_LONGEST_REFUSAL, _BLOCKED_S = 1000, 900
_GUARD_BYTES = 2**20
_LIBC = ctypes.CDLL(None)
_OUT = sys.stdout


class GuardedAllocator:
    """Replaces `aligned`: an array borders on guard pages at its end, or at its start."""

    at_end = True

    def __call__(self, *shape, dtype=np.float32):
        size = math.prod(shape) * np.dtype(dtype).itemsize
        room = -(-size // mmap.PAGESIZE) * mmap.PAGESIZE
        pages = mmap.mmap(-1, room + 2 * _GUARD_BYTES, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS)
        whole = np.frombuffer(pages, np.uint8)
        for at in (0, _GUARD_BYTES + room):
            assert not _LIBC.mprotect(ctypes.c_void_p(whole.ctypes.data + at), _GUARD_BYTES, 0)
        start = _GUARD_BYTES + self.at_end * (room - size & -memory.CACHE_LINE_BYTES)
        return whole[start : start + size].view(dtype).reshape(shape)


def outcome_of(target, path, limit_s):
    """Return a word, and the cause if it is a failure."""
    signal.setitimer(signal.ITIMER_PROF, limit_s)  # It ends the process, even within a kernel.
    faulthandler.dump_traceback_later(_BLOCKED_S, exit=True)
    try:
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch, os_errors_as_failures():
            os.chdir(scratch)
            return target.take(path), ""
    except UserError as error:
        if str(error).count("\n") or len(str(error)) > _LONGEST_REFUSAL:
            return "failed", f"the refusal is not one short line: {str(error)[:200]!r}"
        return "refused", ""
    except Exception:
        return "failed", traceback.format_exc(-4)[-2000:]
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        os.chdir(path.parent)


def report(*line):
    print(json.dumps(line), file=_OUT, flush=True)


def main(folder, limit_s, left=(), seed=0, again=None):
    folder = Path(folder)
    memory.aligned = allocator = GuardedAllocator()  # Before any brain is imported.
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    faulthandler.enable()
    gc.set_threshold(20_000)  # As in `bbd`.
    faulthandler.register(signal.SIGPROF, chain=True)
    warnings.simplefilter("ignore")
    for name in left or [again[0]]:
        module, _, kind = name.partition(".")
        target = getattr(import_module(f"tests.support.fuzz.{module}"), kind)()
        for allocator.at_end in (True, False) if again else ():
            print(*outcome_of(target, Path(again[1]), limit_s), file=_OUT)
        for number in range(*left[name]) if left else ():
            data, allocator.at_end = target.make(Random(f"{name} {seed} {number}")), number % 4 > 0
            (folder / CURRENT).write_bytes(data)
            report(name, number, None, 0, "")
            began_s = time.process_time()
            outcome, cause = outcome_of(target, folder / CURRENT, limit_s)
            if cause:
                saved_path(folder, name, seed, number).write_bytes(data)
            report(name, number, outcome, time.process_time() - began_s, cause)


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):
        main(**json.loads(sys.argv[1]))
