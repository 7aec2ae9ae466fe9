"""The list of faults that a seed gives."""

import random
from collections import Counter
from collections.abc import Iterator
from itertools import count, islice
from typing import NamedTuple

from benchmarks.campaign.faults import TIME_OF_DAY, Fault, faults_of
from benchmarks.campaign.setups import SETUPS, Setup

_FAULTS_A_STACK = 9  # The last of them ends it.
_FAKED_EVERY = 4  # Rounds. In the others every process has the true time of day.


class Planned(NamedTuple):
    number: int
    stack: int
    setup: Setup
    fault: Fault


def plan(seed: int, faults: int) -> list[Planned]:
    """A shorter plan is the start of a longer one."""
    drawn = islice(_draw(random.Random(seed)), faults)
    return [Planned(number, *each) for number, each in enumerate(drawn, 1)]


def _draw(rng: random.Random) -> Iterator[tuple[int, Setup, Fault]]:
    """Set-ups take turns. Each draws among the faults that it, and then any, has had least."""
    had: Counter[object] = Counter()
    stacks = count(1)
    for turn in count():
        for setup in rng.sample(SETUPS, len(SETUPS)):
            stack, may_fake = next(stacks), turn % _FAKED_EVERY == 1
            faults = [each for each in faults_of(setup) if may_fake or each.kind != TIME_OF_DAY]
            for is_last in [False] * (_FAULTS_A_STACK - 1) + [True]:
                fitting = [each for each in faults if bool(each.victim) == is_last]
                rng.shuffle(fitting)
                fault = min(fitting, key=lambda each: (had[setup, each.name], had[each.name]))
                had.update([(setup, fault.name), fault.name])
                yield stack, setup, fault


def fakes_time(planned: list[Planned]) -> bool:
    return any(each.fault.kind == TIME_OF_DAY for each in planned)
