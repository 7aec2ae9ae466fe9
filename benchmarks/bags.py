"""Whether recording, replay and analysis take linear time and flat memory, in under a minute.

`benchmarks.release` has their speeds against the last release. Times are CPU time.
"""

import sys
import tempfile
import time
import zlib
from collections.abc import Callable
from pathlib import Path

import zstandard
from mcap.reader import make_reader
from mcap.records import Chunk
from mcap.stream_reader import StreamReader

import bbd_controller
from bbd_controller.analysis.bag_summary import BagSummary
from bbd_controller.analysis.tables import Arrays
from bbd_controller.recording.bag import Bag
from benchmarks.commands import Timing, bbd
from tests.support.bags import storage_file

SHORT_S, LONG_S = 600, 6000
MAX_GROWTH = 1.5  # Of the long bag's time for a tick, over the short one's.
MAX_MB, MAX_MORE_MB = 500, 40  # At the long bag, and beyond the short one.
_NEVER_HALTS = "phonotaxis", "--brain", "phonotaxis_thesis", "--config", "phonotaxis"
_TICKS = "/sim/recorded/brain/ticks"


def record(duration_s: int, folder: Path) -> Timing:
    options = "--no-ros", "--speed", "max", "--duration", duration_s, "--out", folder
    return bbd("run", *_NEVER_HALTS, *options)


def cpu_s(work: Callable[[Path], object], run: Path, rounds: int = 1) -> float:
    times_s = []
    for _ in range(rounds):
        began_s = time.process_time()
        work(run)
        times_s.append(time.process_time() - began_s)
    return min(times_s)


def replay(run: Path) -> None:
    assert bbd_controller.replay(run, progress=False).identical


def summarise(run: Path) -> None:
    assert not BagSummary(Bag(run), [Arrays(8000)]).problems


def read_by_library(run: Path) -> None:
    with storage_file(run).open("rb") as file:
        for _ in make_reader(file).iter_messages(_TICKS, log_time_order=False):
            pass


def unpacking_s(run: Path) -> float:
    """Return the time that zstd and the checksums take, which no reader can avoid."""
    with storage_file(run).open("rb") as file:
        records = StreamReader(file, emit_chunks=True).records
        chunks = [record.data for record in records if isinstance(record, Chunk)]
    unpack = zstandard.ZstdDecompressor().decompress
    return cpu_s(lambda _: [zlib.crc32(unpack(chunk)) for chunk in chunks], run, 2)


def is_linear_and_flat(name: str, ticks_us: list[float], peaks_mb: list[float]) -> bool:
    (short_us, long_us), (short_mb, long_mb) = ticks_us, peaks_mb
    is_met = long_us <= MAX_GROWTH * short_us and long_mb <= min(MAX_MB, short_mb + MAX_MORE_MB)
    figures = f"{short_us:5.1f} and {long_us:5.1f} µs, {short_mb:.0f} and {long_mb:.0f} MB"
    print(f"  {name:10}{figures}{'' if is_met else ', MISSED'}", flush=True)
    return is_met


def main() -> bool:
    print(
        f"Phonotaxis at 50 Hz for {SHORT_S:,} and {LONG_S:,} s: a tick's time without start-up, "
        f"and the command's peak memory.\nTargets: at most {MAX_GROWTH} times the time for a tick, "
        f"{MAX_MORE_MB} MB more, and {MAX_MB} MB."
    )
    with tempfile.TemporaryDirectory() as folder:
        warm, tiny, *runs = (Path(folder, name) for name in ("warm", "tiny", "short", "long"))
        record(1, warm)  # Compiles the kernels.
        start_s, recorded = record(1, tiny).cpu_s, [*map(record, (SHORT_S, LONG_S), runs)]
        ticks = [each.result["ticks"] for each in recorded]

        def for_a_tick_us(*times_s: float) -> list[float]:
            return [1e6 * time_s / count for time_s, count in zip(times_s, ticks, strict=False)]

        ticks_us = for_a_tick_us(*(each.cpu_s - start_s for each in recorded))
        passed = is_linear_and_flat("run", ticks_us, [each.peak_mb for each in recorded])
        for command, work in (("replay", replay), ("analyze", summarise)):
            ticks_us = for_a_tick_us(cpu_s(work, runs[0], 2), cpu_s(work, runs[1]))
            peaks_mb = [bbd(command, run, "--out", run / command).peak_mb for run in runs]
            passed &= is_linear_and_flat(command, ticks_us, peaks_mb)
        (library_us,) = for_a_tick_us(cpu_s(read_by_library, runs[0]))
        (unpacking_us,) = for_a_tick_us(unpacking_s(runs[0]))
        print(f"  The mcap library takes {library_us:.1f} µs only to hand over a tick's record")
        print(f"  zstd and the checksums take {unpacking_us:.1f} µs a tick")
        size_mb = storage_file(runs[1]).stat().st_size / 1e6
        print(f"  An hour takes {size_mb * 3600 / LONG_S:.0f} MB on disk")
    return passed


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
