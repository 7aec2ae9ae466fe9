"""What `bbd evolve` and `bbd train` print."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from bbd_controller.core.errors import Failure

if TYPE_CHECKING:
    from bbd_controller.api.brain import Brain
    from bbd_controller.api.training_runs import Runs

Printed = tuple[dict[str, Any], list[str]]  # As JSON, and as lines of text.


@contextmanager
def showing_finished(show: Callable[[Any], None]) -> Iterator[None]:
    """If some runs failed, show the others before the error."""
    try:
        yield
    except Failure as failure:
        if failure.finished:
            show(failure.finished)
        raise


def of_runs(runs: "Runs", names: list[str], of_brain: Callable[["Brain"], Printed]) -> Printed:
    """`names` has one for each brain. The first line about a brain describes it."""
    each, best = [of_brain(brain) for brain in runs.brains], runs.brains.index(runs.best)
    texts = [*zip(names, (lines[0] for _, lines in each), strict=True), *runs.failures.items()]
    lines = [f"{name.replace('seed', 'Seed', name.startswith('seed '))}: {t}" for name, t in texts]
    result = each[best][0] | {"runs": [fields for fields, _ in each]}
    return result, [*lines, f"The best is {names[best]}.", *each[best][1][1:]]
