"""`replay`."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from bbd_controller.analysis.replay_outputs import PICTURE, TABLE, headings, write_outputs
from bbd_controller.analysis.tables import column_names
from bbd_controller.api import terminal
from bbd_controller.api.output import Out, Output
from bbd_controller.api.run_result import RunResult
from bbd_controller.api.session import session, whole_number
from bbd_controller.api.table import Table
from bbd_controller.core.config import split_assignment
from bbd_controller.core.errors import UserError
from bbd_controller.core.interventions import OUTCOME_KEY
from bbd_controller.core.seeds import MAX_SEED
from bbd_controller.core.signals import Twist
from bbd_controller.plotting.formats import Format
from bbd_controller.recording.bag import Bag
from bbd_controller.recording.manifest import Run
from bbd_controller.recording.replay import Replayer, Verdict, recorded_stretches, recorded_ticks
from bbd_controller.recording.what_if import other_brain, what_if
from bbd_controller.runtime.bags import given_brain, open_run
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.naming import (
    PathLike,
    SettingsLike,
    assignments,
    brain_name,
    path_text,
    task_name,
)
from bbd_controller.runtime.open_loop import find_topics, run_over

_Item = TypeVar("_Item")
_DIVERGED = 0.05  # Of an output's unit. A smaller difference hardly changes behaviour.


@dataclass(frozen=True, repr=False, eq=False)
class ReplayResult:
    """The result of `replay`.

    Attributes:
        details: What `bbd replay --json` prints, such as `ticks` and `first_divergent_tick`.
        text: The same in words.
    """

    details: dict[str, Any]
    text: str
    _rows: Table

    @property
    def identical(self) -> bool | None:
        """Whether every tick gave the recorded bytes. None if there were none to compare with."""
        identical: bool | None = self.details["identical"]
        return identical

    @cached_property
    def table(self) -> Table:
        """The outputs at each tick, if another brain or other settings were tried."""
        return Table.read_csv(self.details["table"]) if "table" in self.details else self._rows

    def __repr__(self) -> str:
        return self.text


class _Given(NamedTuple):
    bag: Bag
    start_s: float
    output: Output
    brain: str | None
    assignments: list[str]


def replay(
    bag: PathLike | RunResult,
    brain: object = None,
    *,
    settings: SettingsLike | None = None,
    start_s: float = 0.0,
    task: object = None,
    topics: Mapping[str, str] | Sequence[str] | None = None,
    config: PathLike | None = None,
    seed: int | None = None,
    out: Out = None,
    format: Format = "png",
    progress: bool = True,
) -> ReplayResult:
    """Check that a run replays bit for bit, or see where another brain would have diverged.

    Args:
        bag: What `run` returned; or a bag folder, a bag file or a run's folder.
        brain: Another brain to give the recorded inputs to. If the run's was your own class and
            `bag` is a path, give that class: a bag holds no code.
        settings: Changes to the brain's tuning, such as {"tuning.lesion": 1}.
        start_s: Begin this many seconds into the bag.
        task: Run this task's brain over the sensor topics, as for another tool's bag.
        topics: With `task`: where each input is in the bag, as {"INPUT": "TOPIC"}.
        config: With `task`: a config file, or a shipped one's name.
        seed: With `task`: the brain's seed.
        out: A folder for the table and the figure, or True for a new one under runs/.
        format: The format of the figure in `out`.
        progress: Whether to show a progress bar.

    Returns:
        Whether it was identical; with another brain or settings, also a table of the outputs.
    """
    with session(progress):
        output, changes = Output(out, format), assignments(settings)
        require_start(start_s)
        if isinstance(bag, RunResult) and brain is None and task is None:
            brain = bag.given
        opened = Bag(path := bag.bag if isinstance(bag, RunResult) else Path(bag))
        name, experiment = brain_name(brain), None if task is None else task_name(task)
        run, name = (None, name) if experiment else open_run(opened, name)
        if run and (topics or config or seed is not None):
            raise UserError(
                "--topic, --config and --seed apply to sensor topics: add --experiment NAME"
            )
        is_check = not (name or changes)
        if run and is_check and format != "png":
            raise UserError("--format is for the figure of a replay with --brain or --set")
        given = _Given(opened, start_s, output, name, changes)
        with terminal.progress(f"Replaying {path}"):
            if run is None:
                seed, named = whole_number("seed", seed or 0, 0, MAX_SEED), assignments(topics)
                result = _over_sensors(given, experiment, path_text(config), named, seed)
            else:
                result = _check(opened, run, start_s) if is_check else _what_if(given, run)
        terminal.warn_about(path, opened.problems)
        result.details["problems"] = opened.problems
        return result


def require_start(start_s: float) -> None:
    if not start_s >= 0:  # Written this way so that NaN is refused too.
        raise UserError("--start should be a number of seconds")


def verdict_fields(verdict: Verdict) -> dict[str, Any]:
    gaps = [gap._asdict() for gap in verdict.gaps]
    return {"identical": verdict.identical, **asdict(verdict), "gaps": gaps}


def _require_first(items: Iterator[_Item], bag: Bag) -> Iterator[_Item]:
    """Fetch the first item now, so that an error is raised before any file is written."""
    for first in items:
        return itertools.chain([first], items)
    causes = "".join(f"; {problem}" for problem in bag.problems)
    raise UserError(f"{bag.path} has no tick from which another brain could take over{causes}")


def _check(bag: Bag, run: Run, start_s: float) -> ReplayResult:
    replayer = Replayer(run)
    for stretch in recorded_stretches(bag, run, replayer, start_s):
        replayer.check_all(stretch)
    return ReplayResult(verdict_fields(replayer.verdict), str(replayer.verdict), Table())


def _what_if(given: _Given, run: Run) -> ReplayResult:
    replayer = Replayer(run)
    other, changes = other_brain(run, given_brain(given.brain) or run.brain, given.assignments)
    ticks = recorded_ticks(given.bag, run, replayer, given.start_s)
    comparisons = _require_first(what_if(replayer, ticks, other, changes), given.bag)
    parted: dict[str, Any] = {"parted_tick": None, "parted_s": None, "largest_difference": 0.0}

    def rows() -> Iterator[list[float]]:
        for pair in comparisons:
            difference = float(abs(pair.other - pair.recorded).max(initial=0))
            if parted["parted_tick"] is None and not difference <= _DIVERGED:
                parted.update(parted_tick=pair.tick, parted_s=pair.time_s)
            if math.isfinite(difference):
                parted["largest_difference"] = max(parted["largest_difference"], difference)
            yield [pair.time_s, *pair.recorded.tolist(), *pair.other.tolist()]

    names = column_names({channel.name: channel.shape for channel in run.brain.header.outputs})
    files, table = _keep(given.output, names, ["recorded", "other"], rows())
    lines = [str(replayer.verdict)]
    if parted["parted_tick"] is not None:
        lines.append(
            f"The outputs are first over {_DIVERGED} apart at tick {parted['parted_tick']} "
            f"({parted['parted_s']:.2f} s), and at most {parted['largest_difference']:.3g} apart."
        )
    elif replayer.verdict.first_divergent_tick is not None:
        lines.append(f"The outputs stay within {parted['largest_difference']:.3g} of each other.")
    if intervened := replayer.outcome.get(OUTCOME_KEY, []):
        lines.append(f"The recorded run: {replayer.outcome.get('summary')}")
    details = {**verdict_fields(replayer.verdict), **parted, OUTCOME_KEY: intervened, **files}
    return ReplayResult(details, "\n".join(lines), table)


def _over_sensors(
    given: _Given, experiment: str | None, config: str | None, topics: list[str], seed: int
) -> ReplayResult:
    setup = configure(experiment or "phonotaxis", config, given.assignments, brain=given.brain)
    _, runner = setup.load(seed, as_real=True)
    named = dict(split_assignment(each, "--topic") for each in topics)
    inputs = find_topics(given.bag, setup, runner, named)
    ticks = run_over(given.bag, setup, runner, inputs, given.start_s)
    first = next(ticks)  # Now, so that an error is raised before any file is written.
    effectors = list(first.request.effectors)
    speeds = Twist._fields if setup.config.body.is_holonomic else Twist._fields[:2]
    names = [*speeds, "halted", *effectors]
    outputs = column_names({c.name: c.shape for c in runner.brain.outputs})
    rows = (
        [
            time_s,
            *request.twist[: len(speeds)],
            float(request.halted),
            *(request.effectors.get(name, math.nan) for name in effectors),
            *values,
        ]
        for time_s, request, values in itertools.chain([first], ticks)
    )
    files, table = _keep(given.output, [*names, *(f"brain {name}" for name in outputs)], [""], rows)
    result: dict[str, Any] = {"ticks": runner.ticks, "identical": None}
    result |= {"first_divergent_tick": None, "topics": {n: topic for topic, n in inputs.items()}}
    sources = ", ".join(inputs)
    text = f"The {setup.label} brain took {runner.ticks:,} ticks over {sources}, open loop."
    return ReplayResult(result | files, text, table)


def _keep(
    output: Output, names: list[str], versions: list[str], rows: Iterable[list[float]]
) -> tuple[dict[str, str], Table]:
    """Write the rows and return the files' paths, or else return the rows as a table."""
    if not output.is_kept:
        columns = headings(names, versions)
        values = np.fromiter(itertools.chain.from_iterable(rows), float)
        return {}, Table(zip(columns, values.reshape(-1, len(columns)).T, strict=True))
    folder = output.new_folder("replay", [TABLE, picture := output.figure(PICTURE)])
    write_outputs(folder, picture, names, versions, rows)
    return {"table": str(folder / TABLE), "picture": str(folder / picture)}, Table()
