"""Keeping a crew busy with the jobs of several plans."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol

from bbd_controller.core.errors import Failure
from bbd_controller.core.log import OnProgress
from bbd_controller.jobs.job import Job, Plan, attempt, restored
from bbd_controller.jobs.result_cache import ResultCache


class Executor(Protocol):
    capacity: int  # Jobs that it may hold at once.

    def submit(self, ticket: object, job: Job) -> None: ...

    def take(self) -> tuple[Any, str | Failure]:
        """Wait for any job, and return its ticket and its result. Raises if the crew is unfit."""

    def close(self) -> None:
        """End every job at once."""


class _Underway:
    """A plan, and the jobs that it is waiting for."""

    def __init__(self, name: str, plan: Plan[Any], earlier: dict[str, str]) -> None:
        self.name, self._plan, self._earlier = name, plan, earlier
        self._jobs: dict[str, tuple[str, int, Job]] = {}
        self._results: Any = None
        self.unsent: deque[tuple[str, Job]] = deque()
        self.ending: list[Any] = []  # What it returned, or a Failure.
        self._guard(self._go_on)

    def _guard(self, step: Callable[[], None]) -> None:
        if not self.ending and isinstance(failure := attempt(step), Failure):
            self.ending = [failure]
            self.unsent.clear()

    def _go_on(self) -> None:
        while not self._jobs:
            try:
                groups = self._plan.send(self._results)
            except StopIteration as stop:
                self.ending = [stop.value]
                return
            self._results = {group: [None] * len(jobs) for group, jobs in groups.items()}
            for group, jobs in groups.items():
                for index, job in enumerate(jobs):
                    if (key := f"{self.name}, {group} {index + 1}") in self._earlier:
                        self._results[group][index] = restored(job, self._earlier.pop(key))
                    else:
                        self._jobs[key] = group, index, job
                        self.unsent.append((key, job))

    def receive(self, key: str, result: str | Failure) -> None:
        def step() -> None:
            if isinstance(result, Failure):
                raise result
            group, index, job = self._jobs.pop(key)
            self._results[group][index] = restored(job, result)
            self._go_on()

        self._guard(step)


def follow(
    crew: Executor,
    plans: Iterable[tuple[str, Plan[Any]]],
    ledger: ResultCache | None = None,
    show: OnProgress = lambda *_: None,
) -> Iterator[tuple[str, Any]]:
    """Yield each plan's name as it ends, with what it returned, or its Failure.

    Plans take turns, in this thread.
    """
    unbegun, active, sent, done = iter(plans), deque[_Underway](), 0, 0
    while True:
        has_room = sent - done < crew.capacity
        if has_room and (new := next(unbegun, None)):
            active.appendleft(plan := _Underway(*new, ledger.earlier if ledger else {}))
        elif has_room and (ready := next((each for each in active if each.unsent), None)):
            plan = ready
        elif active:
            (plan, key), result = crew.take()
            if ledger and isinstance(result, str):
                ledger.add(key, result)
            plan.receive(key, result)
            done, has_room = done + 1, False
            known = sent + sum(len(each.unsent) for each in active)
            show(done / known, f"{done} of {known} jobs so far; the last was {key}")
        else:
            return
        if plan.ending and plan in active:
            active.remove(plan)
            yield plan.name, plan.ending[0]
        elif has_room:
            key, job = plan.unsent.popleft()
            crew.submit((plan, key), job)
            active.remove(plan)
            active.append(plan)
            sent += 1


def _alone(job: Job) -> Plan[Any]:
    return (yield {"job": [job]})["job"][0]


def in_order(
    crew: Executor, jobs: Iterable[Job], ledger: ResultCache | None = None
) -> Iterator[Any]:
    """Yield the jobs' results, and raise the first Failure among them."""
    early, due = dict[int, Any](), 0
    plans = ((str(number), _alone(job)) for number, job in enumerate(jobs))
    for name, result in follow(crew, plans, ledger):
        early[int(name)] = result
        while due in early:
            if isinstance(result := early.pop(due), Failure):
                raise result
            yield result
            due += 1
