"""Scheduling the jobs of several plans on one executor."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol

from bbd_controller.core.errors import Failure
from bbd_controller.core.log import OnProgress
from bbd_controller.jobs.job import Job, Plan, attempt, decode_result
from bbd_controller.jobs.result_cache import ResultCache


class Executor(Protocol):
    capacity: int  # The most jobs that may be pending at once.

    def submit(self, ticket: object, job: Job) -> None: ...

    def next_result(self) -> tuple[Any, str | Failure]:
        """Wait for any job, and return its ticket and result. Raises if the executor fails."""

    def close(self) -> None:
        """Cancel all jobs immediately."""


class _ActivePlan:
    """A plan, and the jobs that it is waiting for."""

    def __init__(self, name: str, plan: Plan[Any], cached: dict[str, str]) -> None:
        self.name, self._plan, self._cached = name, plan, cached
        self._jobs: dict[str, tuple[str, int, Job]] = {}
        self._results: Any = None
        self.unsent: deque[tuple[str, Job]] = deque()
        self.outcome: list[Any] = []  # Once finished: its return value, or a Failure.
        self._guard(self._advance)

    def _guard(self, step: Callable[[], None]) -> None:
        if not self.outcome and isinstance(failure := attempt(step), Failure):
            self.outcome = [failure]
            self.unsent.clear()

    def _advance(self) -> None:
        while not self._jobs:
            try:
                groups = self._plan.send(self._results)
            except StopIteration as stop:
                self.outcome = [stop.value]
                return
            self._results = {group: [None] * len(jobs) for group, jobs in groups.items()}
            for group, jobs in groups.items():
                for index, job in enumerate(jobs):
                    if (key := f"{self.name}, {group} {index + 1}") in self._cached:
                        self._results[group][index] = decode_result(job, self._cached.pop(key))
                    else:
                        self._jobs[key] = group, index, job
                        self.unsent.append((key, job))

    def receive(self, key: str, result: str | Failure) -> None:
        def step() -> None:
            if isinstance(result, Failure):
                raise result
            group, index, job = self._jobs.pop(key)
            self._results[group][index] = decode_result(job, result)
            self._advance()

        self._guard(step)


def run_plans(
    executor: Executor,
    plans: Iterable[tuple[str, Plan[Any]]],
    cache: ResultCache | None = None,
    on_progress: OnProgress = lambda *_: None,
) -> Iterator[tuple[str, Any]]:
    """Yield each plan's name and its return value or Failure, as it finishes.

    The plans themselves run round-robin in this thread.
    """
    waiting, active, sent, done = iter(plans), deque[_ActivePlan](), 0, 0
    while True:
        has_room = sent - done < executor.capacity
        if has_room and (new := next(waiting, None)):
            active.appendleft(plan := _ActivePlan(*new, cache.earlier if cache else {}))
        elif has_room and (ready := next((each for each in active if each.unsent), None)):
            plan = ready
        elif active:
            (plan, key), result = executor.next_result()
            if cache and isinstance(result, str):
                cache.add(key, result)
            plan.receive(key, result)
            done, has_room = done + 1, False
            known = sent + sum(len(each.unsent) for each in active)
            on_progress(done / known, f"{done} of {known} jobs so far; the last was {key}")
        else:
            return
        if plan.outcome and plan in active:
            active.remove(plan)
            yield plan.name, plan.outcome[0]
        elif has_room:
            key, job = plan.unsent.popleft()
            executor.submit((plan, key), job)
            active.remove(plan)
            active.append(plan)
            sent += 1


def _single_job(job: Job) -> Plan[Any]:
    return (yield {"job": [job]})["job"][0]


def in_order(
    executor: Executor, jobs: Iterable[Job], cache: ResultCache | None = None
) -> Iterator[Any]:
    """Yield the jobs' results in order. Raises the first Failure among them."""
    finished, next_index = dict[int, Any](), 0
    plans = ((str(number), _single_job(job)) for number, job in enumerate(jobs))
    for name, result in run_plans(executor, plans, cache):
        finished[int(name)] = result
        while next_index in finished:
            if isinstance(result := finished.pop(next_index), Failure):
                raise result
            yield result
            next_index += 1
