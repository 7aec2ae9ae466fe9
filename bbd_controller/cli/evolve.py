"""`bbd evolve`."""

import shlex
from typing import Annotated, Any

from typer import Option

import bbd_controller as bbd
from bbd_controller.api import terminal
from bbd_controller.cli import options
from bbd_controller.cli.made_brains import Printed, of_runs, showing_finished
from bbd_controller.core.seeds import MAX_TRIALS
from bbd_controller.plotting.formats import with_format


def evolve(
    name: options.Name,
    runs: options.Runs = None,
    over: options.Over = None,
    trials: Annotated[
        int | None,
        Option(
            min=1,
            max=MAX_TRIALS,
            metavar="N",
            help="Held-out trials for each brain of a study. Default: as in `bbd evaluate`.",
        ),
    ] = None,
    resume: options.Resume = False,
    robot: options.SimulatedRobot = "sim",
    physics: options.Physics = None,
    config: options.Config = None,
    assignments: options.Assignments = None,
    brain: Annotated[
        str | None,
        Option(
            metavar="FAMILY|SPEC",
            help="A family (ctrnn, kuramoto or intermittent), or your own class as file.py:Class. "
            "Default: the network of the experiment's paper.",
        ),
    ] = None,
    seed: options.BatchSeed = 0,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    out: options.Out = None,
    figure_format: options.Format = "png",
    as_json: options.Json = False,
) -> None:
    """Evolve a brain for an experiment's task.

    With --brain FAMILY, the network's inputs and outputs are the task's channels, and the settings
    network.* give its size. If the command is killed, repeat it with --resume.

    With --runs or --over it is a study: each brain is scored on held-out trials, and the conditions
    are compared with intervals across seeds.

    \b
    Examples:
      bbd evolve phonotaxis --brain ctrnn --set network.neurons=5
      bbd evolve catcher --brain kuramoto --set network.oscillators=6
      bbd evolve catcher --runs 10 --over brain=ctrnn,kuramoto --format pdf
    """

    def show(made: Any) -> None:
        describe = _of_brain if isinstance(made, bbd.Brain) else _of_study
        result, lines = describe(made, figure_format)
        terminal.result(result, as_json, *lines)

    given: dict[str, Any] = {"runs": runs, "over": over or None, "trials": trials, "robot": robot}
    given |= {"physics": physics, "config": config, "settings": assignments, "seed": seed}
    given |= {"workers": workers, "cluster": cluster, "out": out or True, "resume": resume}
    with showing_finished(show):
        show(bbd.evolve(name, brain, format=figure_format, **given))


def _of_brain(brain: "bbd.Brain", figure_format: str) -> Printed:
    from bbd_controller.api.conditions import CURVE_PICTURE

    assert brain.path
    picture = brain.path.with_name(with_format(CURVE_PICTURE, figure_format))
    use = f"{brain.code_name}@{brain.path}" if brain.code_name else str(brain.path)
    lines = ["Fitness {fitness:.3f} after {generations} generations.".format_map(brain.metrics)]
    lines += [f"Curve: {picture}", f"Brain: {brain.path}"]
    lines += [f"Run it with: --brain {shlex.quote(use)}"]
    return {"brain": str(brain.path), **brain.metrics, "use": use, "picture": str(picture)}, lines


def _of_study(study: "bbd.StudyResult", figure_format: str) -> Printed:
    from bbd_controller.api.conditions import condition_name
    from bbd_controller.api.study import PICTURE, TABLES
    from bbd_controller.api.training_runs import SUMMARY

    assert study.folder
    assert study.best.path
    places = [(labels, brain) for labels, brains in study.conditions for brain in brains]
    names = [f"{condition_name(at)}, seed {b.metrics['seed']}".lstrip(", ") for at, b in places]
    result, lines = of_runs(study, names, lambda brain: _of_brain(brain, figure_format))
    for run, (labels, _) in zip(result["runs"], places, strict=True):
        run["condition"] = labels
    result["condition"] = places[study.brains.index(study.best)][0]
    picture = study.folder / with_format(PICTURE, figure_format)
    tables = {name: str(study.folder / file) for name, file in TABLES.items()}
    rows = [{k: v if v == v else None for k, v in row.items()} for row in study.summary.rows()]
    result |= {"summary": str(study.best.path.parent.with_name(SUMMARY)), "conditions": rows}
    result |= {"tables": tables, "picture": str(picture)}
    lines += ["", f"On {result['scores']['trials']:,} held-out trials:", *study.lines()]
    return result, [*lines, f"Tables: {', '.join(tables.values())}", f"Picture: {picture}"]
