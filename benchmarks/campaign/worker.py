"""One stack's faults, in a network namespace of its own: `worker SEED NUMBER...`.

It works in the current folder, and prints a line of JSON for each fault, and one for the bag.
"""

import json
import os
import random
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.campaign.plan import fakes_time, plan
from benchmarks.campaign.stack import Stack
from benchmarks.campaign.trial import Trial, check_bag

_NAP_S, _STALL_S = 0.005, 0.01


class Sentinel:
    """A thread on each core that only sleeps. If it wakes late, the host has stalled."""

    def __init__(self) -> None:
        self._stalls: list[tuple[float, float]] = []
        for core in os.sched_getaffinity(0):
            threading.Thread(target=self._watch, args=(core,), daemon=True).start()

    def _watch(self, core: int) -> None:
        os.sched_setaffinity(0, {core})
        while True:
            due_s = time.monotonic() + _NAP_S
            time.sleep(_NAP_S)
            if (woke_s := time.monotonic()) - due_s > _STALL_S:
                self._stalls.append((due_s, woke_s))

    def longest_s(self, since_s: float, until_s: float) -> float:
        overlaps_s = (min(end_s, until_s) - max(from_s, since_s) for from_s, end_s in self._stalls)
        return round(max([0.0, *overlaps_s]), 4)


def main(seed: int, *numbers: int) -> None:
    planned = [each for each in plan(seed, max(numbers)) if each.number in numbers]
    sentinel, began_s, victim = Sentinel(), time.monotonic(), ""
    with ExitStack() as exits:
        stack = Stack(exits, planned[0].setup, fakes_time(planned))
        for each in planned:
            trial = Trial(stack, each.fault, random.Random(f"{seed} {each.number}"))
            failure, victim, since_s = "", each.fault.victim, time.monotonic()
            try:
                trial.run()
            except AssertionError as error:
                failure = str(error)
            stop_s = trial.facts["stop_s"]
            is_timed = stop_s is not None and not failure
            window_s = (
                (trial.began_s, trial.began_s + stop_s) if is_timed else (since_s, time.monotonic())
            )
            facts = {**trial.facts, "host_stall_s": sentinel.longest_s(*window_s)}
            facts["unprovoked"] = [
                (reason, sentinel.longest_s(at_s - 1, at_s)) for reason, at_s in trial.unprovoked
            ]
            print(json.dumps({"number": each.number, "failure": failure, **facts}), flush=True)
            if failure:  # The faults that remain get a new stack.
                break
        for name, command in stack.commands.items():
            Path(f"{name}.log").write_text(command.output())
    try:
        bag = {"failure": "", **check_bag(stack, time.monotonic() - began_s, victim == "recorder")}
    except AssertionError as error:
        bag = {"failure": str(error)}
    print(json.dumps({"bag": [e.number for e in planned if e.number <= each.number], **bag}))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
