"""`bbd replay`."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Exit, Option

from bbd_controller.cli import options, terminal, view_options
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import output_dir

if TYPE_CHECKING:
    from bbd_controller.recording.bag import Bag
    from bbd_controller.recording.manifest import Run
    from bbd_controller.recording.replay import Verdict

_Item = TypeVar("_Item")
_Output = tuple[dict[str, Any], str]  # As JSON, and as text.
_DIVERGED = 0.05  # Of an output's unit. A smaller difference hardly changes behaviour.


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
    with terminal.progress(f"Replaying {path}"):
        if run is None:
            arguments = experiment, config, assignments or [], brain, topics or [], seed or 0
            result, text = _over_sensors(bag, start, out, *arguments)
        elif is_check:
            result, text = _check(bag, run, start)
        else:
            result, text = _what_if(bag, run, start, out, brain, assignments or [])
    terminal.warn_about(path, bag.problems)
    terminal.result({**result, "problems": bag.problems}, as_json, text)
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
    return _as_json(replayer.verdict), str(replayer.verdict)


def _what_if(
    bag: "Bag",
    run: "Run",
    start_s: float,
    out: Path | None,
    brain: str | None,
    assignments: list[str],
) -> _Output:
    from bbd_controller.analysis import replay_outputs, tables
    from bbd_controller.brains import open_brain
    from bbd_controller.core.interventions import OUTCOME_KEY
    from bbd_controller.recording.replay import Replayer, recorded_ticks
    from bbd_controller.recording.what_if import other_brain, what_if
    from bbd_controller.runtime.registry import find_brain

    replayer = Replayer(run)
    other, changes = other_brain(
        run, open_brain(find_brain(brain)) if brain else run.brain, assignments
    )
    ticks = recorded_ticks(bag, run, replayer, start_s)
    comparisons = _require_first(what_if(replayer, ticks, other, changes), bag)
    folder = output_dir(out, "replay", replay_outputs.FILES)
    parted: dict[str, Any] = {"parted_tick": None, "parted_s": None, "largest_difference": 0.0}

    def rows() -> Iterator[list[float]]:
        for pair in comparisons:
            difference = float(abs(pair.other - pair.recorded).max(initial=0))
            if parted["parted_tick"] is None and not difference <= _DIVERGED:
                parted.update(parted_tick=pair.tick, parted_s=pair.time_s)
            if math.isfinite(difference):
                parted["largest_difference"] = max(parted["largest_difference"], difference)
            yield [pair.time_s, *pair.recorded.tolist(), *pair.other.tolist()]

    names = tables.column_names(
        {channel.name: channel.shape for channel in run.brain.header.outputs}
    )
    replay_outputs.write_outputs(folder, names, ["recorded", "other"], rows())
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
    result = {**_as_json(replayer.verdict), **parted, OUTCOME_KEY: intervened}
    return _with_files(result, lines, folder)


def _over_sensors(
    bag: "Bag",
    start_s: float,
    out: Path | None,
    experiment: str | None,
    config: str | None,
    assignments: list[str],
    brain: str | None,
    topics: list[str],
    seed: int,
) -> _Output:
    from bbd_controller.analysis import replay_outputs, tables
    from bbd_controller.core.config import split_assignment
    from bbd_controller.core.signals import Twist
    from bbd_controller.runtime.configure import configure
    from bbd_controller.runtime.open_loop import find_topics, run_over

    setup = configure(experiment or "phonotaxis", config, assignments, brain=brain)
    _, runner = setup.load(seed, as_real=True)
    named = dict(split_assignment(each, "--topic") for each in topics)
    inputs = find_topics(bag, setup, runner, named)
    ticks = run_over(bag, setup, runner, inputs, start_s)
    first = next(ticks)  # Now, so that an error is raised before any file is written.
    effectors = list(first.request.effectors)
    names = [*Twist._fields, "halted", *effectors]
    outputs = tables.column_names({c.name: c.shape for c in runner.brain.outputs})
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
    folder = output_dir(out, "replay", replay_outputs.FILES)
    replay_outputs.write_outputs(
        folder, [*names, *(f"brain {name}" for name in outputs)], [""], rows
    )
    result: dict[str, Any] = {"ticks": runner.ticks, "identical": None}
    result |= {"first_divergent_tick": None, "topics": {n: topic for topic, n in inputs.items()}}
    sources = ", ".join(inputs)
    text = f"The {setup.label} brain took {runner.ticks:,} ticks over {sources}, open loop."
    return _with_files(result, [text], folder)


def _with_files(result: dict[str, Any], lines: list[str], folder: Path) -> _Output:
    from bbd_controller.analysis.replay_outputs import PICTURE, TABLE

    files = {"table": str(folder / TABLE), "picture": str(folder / PICTURE)}
    lines += [f"{kind.capitalize()}: {path}" for kind, path in files.items()]
    return {**result, **files}, "\n".join(lines)
