"""`bbd replay`."""

import itertools
import math
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, TypeVar

from typer import Exit, Option

from bbd_controller.cli import options, terminal, view_options
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import output_dir
from bbd_controller.core.signals import Twist

if TYPE_CHECKING:
    from bbd_controller.recording.bag import Bag
    from bbd_controller.recording.manifest import Run
    from bbd_controller.recording.replay import Verdict

_Item = TypeVar("_Item")
_Output = tuple[dict[str, Any], list[str]]  # As JSON, and as lines of text.
_DIVERGED = 0.05  # Of an output's unit. A smaller difference hardly changes behaviour.


class _Given(NamedTuple):
    bag: "Bag"
    start_s: float
    out: Path | None
    brain: str | None
    assignments: list[str]


def replay(
    path: options.Bag,
    start: options.Start = 0.0,
    brain: options.Brain = None,
    assignments: options.Assignments = None,
    experiment: Annotated[
        str | None,
        Option(
            metavar="NAME", help="Run its brain over the sensor topics, as for another tool's bag."
        ),
    ] = None,
    topics: Annotated[
        list[str] | None,
        Option("--topic", metavar="INPUT=TOPIC", help="Where an input is in the bag."),
    ] = None,
    config: options.Config = None,
    seed: Annotated[int | None, options.SEED] = None,
    view: view_options.View = False,
    view_at: view_options.ViewAt = None,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Check that a bag replays bit for bit, or see where another brain would have diverged."""
    from bbd_controller.recording.bag import Bag
    from bbd_controller.runtime.bags import open_run

    if math.isnan(start):
        raise UserError("--start should be a number of seconds")
    if view or view_at is not None:
        if assignments or experiment or topics or config or out or seed is not None:
            raise UserError(
                "--view shows a run as it was recorded, and takes only --start, --brain"
            )
        address = view_options.view_address(view, view_at)
        assert address is not None
        verdict = view_options.play(path, start, address, brain)
        terminal.result(_as_json(verdict), as_json, str(verdict))
        return
    bag = Bag(path)
    run, brain = (None, brain) if experiment else open_run(bag, brain)
    is_check = run is not None and not (brain or assignments)
    if run and (topics or config or seed is not None):
        raise UserError(
            "--topic, --config and --seed apply to sensor topics: add --experiment NAME"
        )
    given = _Given(bag, start, out, brain, assignments or [])
    with terminal.progress(f"Replaying {path}"):
        if run is None:
            result, lines = _over_sensors(given, experiment, config, topics or [], seed or 0)
        else:
            result, lines = _check(bag, run, start) if is_check else _what_if(given, run)
    lines += [f"{key.capitalize()}: {result[key]}" for key in ("table", "picture") if key in result]
    terminal.warn_about(path, bag.problems)
    terminal.result({**result, "problems": bag.problems}, as_json, *lines)
    if is_check and not result["identical"]:
        raise Exit(1)


def _as_json(verdict: "Verdict") -> dict[str, Any]:
    gaps = [gap._asdict() for gap in verdict.gaps]
    return {"identical": verdict.identical, **asdict(verdict), "gaps": gaps}


def _require_first(items: Iterator[_Item], bag: "Bag") -> Iterator[_Item]:
    """Fetch the first item now, so that an error is raised before any file is written."""
    for first in items:
        return itertools.chain([first], items)
    causes = "".join(f"; {problem}" for problem in bag.problems)
    raise UserError(f"{bag.path} has no tick from which another brain could take over{causes}")


def _check(bag: "Bag", run: "Run", start_s: float) -> _Output:
    from bbd_controller.recording.replay import Replayer, recorded_ticks

    replayer = Replayer(run)
    for _, tick in recorded_ticks(bag, run, replayer, start_s):
        replayer.check(tick)
    return _as_json(replayer.verdict), [str(replayer.verdict)]


def _what_if(given: _Given, run: "Run") -> _Output:
    from bbd_controller.analysis.tables import column_names
    from bbd_controller.core.interventions import OUTCOME_KEY
    from bbd_controller.recording.replay import Replayer, recorded_ticks
    from bbd_controller.recording.what_if import other_brain, what_if
    from bbd_controller.runtime.bags import given_brain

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
    files = _write(given.out, names, ["recorded", "other"], rows())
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
    return {**_as_json(replayer.verdict), **parted, OUTCOME_KEY: intervened, **files}, lines


def _over_sensors(
    given: _Given, experiment: str | None, config: str | None, topics: list[str], seed: int
) -> _Output:
    from bbd_controller.analysis.tables import column_names
    from bbd_controller.core.config import split_assignment
    from bbd_controller.runtime.configure import configure
    from bbd_controller.runtime.open_loop import find_topics, run_over

    setup = configure(experiment or "phonotaxis", config, given.assignments, brain=given.brain)
    _, runner = setup.load(seed, as_real=True)
    named = dict(split_assignment(each, "--topic") for each in topics)
    inputs = find_topics(given.bag, setup, runner, named)
    ticks = run_over(given.bag, setup, runner, inputs, given.start_s)
    first = next(ticks)  # Now, so that an error is raised before any file is written.
    effectors = list(first.request.effectors)
    names = [*Twist._fields, "halted", *effectors]
    outputs = column_names({c.name: c.shape for c in runner.brain.outputs})
    rows = (
        [
            time_s,
            *request.twist,
            float(request.halted),
            *(request.effectors.get(name, math.nan) for name in effectors),
            *values,
        ]
        for time_s, request, values in itertools.chain([first], ticks)
    )
    files = _write(given.out, [*names, *(f"brain {name}" for name in outputs)], [""], rows)
    result: dict[str, Any] = {"ticks": runner.ticks, "identical": None}
    result |= {"first_divergent_tick": None, "topics": {n: topic for topic, n in inputs.items()}}
    sources = ", ".join(inputs)
    text = f"The {setup.label} brain took {runner.ticks:,} ticks over {sources}, open loop."
    return result | files, [text]


def _write(
    out: Path | None, names: list[str], versions: list[str], rows: Iterable[list[float]]
) -> dict[str, str]:
    from bbd_controller.analysis.replay_outputs import FILES, PICTURE, TABLE, write_outputs

    folder = output_dir(out, "replay", FILES)
    write_outputs(folder, names, versions, rows)
    return {"table": str(folder / TABLE), "picture": str(folder / PICTURE)}
