"""`bbd check-brain`."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from bbd_controller.api import terminal
from bbd_controller.cli import options
from bbd_controller.core.errors import UserError, unknown
from bbd_controller.core.files import share_dir
from bbd_controller.core.signals import NS_PER_S
from bbd_controller.core.user_calls import CodeError, place_of

if TYPE_CHECKING:
    from bbd_controller.core.brain_file import BrainFile

_PERIOD_NS = 20_000_000  # Where no experiment is named.
_LISTED = ("inputs", "outputs", "probes", "parameters")


def check_brain(
    spec: Annotated[
        str, Argument(metavar="SPEC", help="file.py:Class, module:Class, an entry point or a file.")
    ],
    experiment: Annotated[
        str | None, Option(metavar="NAME", help="Use this experiment's channels and rate.")
    ] = None,
    robot: options.Robot = "sim",
    config: options.Config = None,
    assignments: options.Assignments = None,
    as_json: options.Json = False,
) -> None:
    """Run the brain contract on your own brain, and explain each failure."""
    from bbd_controller.brains import open_brain
    from bbd_controller.runtime.configure import configure
    from bbd_controller.runtime.registry import find_brain

    if not experiment and (robot != "sim" or config or assignments):
        raise UserError("--robot, --config and --set are an experiment's: add --experiment NAME")
    result: dict[str, Any] = {"problems": []}
    with terminal.progress(f"Checking {spec}"):
        try:
            if experiment:
                setup = configure(experiment, config, assignments or [], robot, spec)
                result = _check(setup.brain_file, setup.config.period_ns, checks_rate=True)
            else:
                file = _with_channel_shapes(open_brain(find_brain(spec)))
                result = _check(file, _PERIOD_NS, checks_rate=False)
        except CodeError as error:
            result["problems"].append(str(error))
    lines = [f"problem: {problem}" for problem in result["problems"]] or [
        f"{spec} passes every check.",
        *(f"{key.capitalize()}: {', '.join(result[key]) or 'none'}" for key in _LISTED),
        f"A step takes {result['step_ms']:.3g} ms.",
    ]
    terminal.result({"ok": not result["problems"], **result}, as_json, *lines)
    if result["problems"]:
        raise Exit(1)


def _check(file: "BrainFile", period_ns: int, checks_rate: bool) -> dict[str, Any]:
    from bbd_controller.core.brain import Probed
    from bbd_controller.recording import contract
    from bbd_controller.recording.replay import Replayer

    run, ticks = contract.record_random_run(file, period_ns)
    found, step_ms = contract.violations(run, ticks), 1000 * contract.median_step_s(run, ticks)
    if checks_rate and step_ms > period_ns / 1e6:
        late = f"a step takes {step_ms:.3g} ms, and a robot ticks every {period_ns / 1e6:g} ms"
        found.append(contract.Violation("step", f"{late}. Make it faster, or lower rate_hz"))
    brain = Replayer(run).brain
    code = file.code or type(brain)
    return {
        "problems": [
            f"{place_of(getattr(code, method, code))}: {text}" if method else text
            for method, text in found
        ],
        "inputs": [*map(str, brain.inputs)],
        "outputs": [*map(str, brain.outputs)],
        "probes": [*brain.probes()] if isinstance(brain, Probed) else [],
        "parameters": [*file.arrays],
        "step_ms": step_ms,
    }


def _with_channel_shapes(file: "BrainFile") -> "BrainFile":
    """A channel that is given only by name takes its shape from the shipped brains."""
    from bbd_controller.brains import open_brain
    from bbd_controller.brains.own.brain import OwnBrain
    from bbd_controller.core.brain import Channel

    if file.code is None:
        return file
    configs = share_dir() / "config"
    paths = sorted([*configs.glob("brains/*.npz"), configs / "anatomy/darwin7.yaml"], reverse=True)
    headers, sides = [open_brain(path).header for path in paths], []
    for side, wanted in OwnBrain.from_file(file, _PERIOD_NS / NS_PER_S).wanted.items():
        known = {channel.name: channel for header in headers for channel in getattr(header, side)}
        for name in (each for each in wanted if isinstance(each, str) and each not in known):
            raise CodeError(
                f"{place_of(file.code)}: {unknown(side.removesuffix('s'), name, known)}. For a "
                "channel that no shipped brain file has, add --experiment NAME"
            )
        sides.append([each if isinstance(each, Channel) else known[each] for each in wanted])
    return file.fitted(*sides)
