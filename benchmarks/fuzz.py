"""A long run of tests/support/fuzz on a fresh seed. Failing inputs are kept in runs/."""

import argparse
import secrets
import sys
from pathlib import Path

from bbd_controller.core.files import output_dir
from tests.support.fuzz import CURRENT, INPUT_CPU_S, MEMORY_BYTES, fuzz, run_child

COUNTS = {
    "serial.Arduino": 10_000,
    "serial.Create2": 10_000,
    "brains.Files": 10_000,
    "brains.Sizes": 20,
    "brains.Ticks": 5000,
    "bags.Storage": 5000,
    "bags.Metadata": 1000,
    "bags.Messages": 1000,
    "bags.Drawn": 30,
    "bags.Experiments": 30,
    "texts.Configs": 1000,
    "texts.Profiles": 1000,
    "texts.Descriptions": 2000,
    "texts.Assignments": 1000,
    "texts.Axes": 3000,
    "texts.CsvFiles": 5000,
    "texts.Motions": 3000,
    "texts.Phrases": 10_000,
    "texts.Grounded": 30,
}


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(COUNTS))
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--scale", type=float, default=1, help="multiplies the numbers of inputs")
    parser.add_argument("--again", type=Path, metavar="FILE", help="take one saved input again")
    asked = parser.parse_args()
    if unknown := set(asked.targets) - set(COUNTS):
        parser.error(f"there is no target {unknown.pop()}")
    if asked.again:
        again = asked.again.name.partition("-")[0], str(asked.again.resolve())
        child = run_child(asked.again.parent, again=again, limit_s=INPUT_CPU_S)
        print(child.stderr + child.stdout)
        return not child.returncode and "failed" not in child.stdout
    print(f"Seed {asked.seed}; {MEMORY_BYTES >> 20} MiB, and {INPUT_CPU_S:g} CPU s for an input")
    folder, failures = output_dir(None, "fuzz", []), []
    for target in asked.targets or COUNTS:
        count = max(1, round(COUNTS[target] * asked.scale))
        found = fuzz({target: count}, asked.seed, folder)
        outcomes = ", ".join(f"{n:,} {word}" for word, n in found.outcomes[target].most_common())
        print(
            f"  {target}: {count:,} inputs in {found.cpu_s[target]:.0f} CPU s (slowest "
            f"{found.slowest_s:.1f}): {outcomes}",
            flush=True,
        )
        for cause, saved in {each.cause: each.saved for each in found.failures}.items():
            print(f"FAILED on {saved}\n{cause}", flush=True)
        failures += found.failures
    (folder / CURRENT).unlink()
    if not failures:
        folder.rmdir()
    return not failures


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
