"""`bbd evolve`, `bbd evaluate` and `bbd reproduce`: many trials, without ROS."""

import shlex
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bbd_controller import __version__
from bbd_controller.cli import options, terminal
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import output_dir, write_json
from bbd_controller.core.seeds import MAX_TRIALS, fresh_seeds
from bbd_controller.experiments import EXPERIMENTS

_BRAIN_FILE, _CLAIMS_FILE = "brain.npz", "claims.json"


def evolve(
    name: options.Name,
    resume: Annotated[
        bool, Option("--resume", help="Go on with the evolution in --out, or else the newest.")
    ] = False,
    robot: options.Robot = "sim",
    config: options.Config = None,
    assignments: options.Assignments = None,
    brain: Annotated[
        str | None, Option(metavar="SPEC", help="Evolve the parameters of your own brain.")
    ] = None,
    seed: options.BatchSeed = 0,
    workers: options.Workers = None,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Evolve a brain. After a kill, repeat the command with --resume."""
    from bbd_controller.brains import own_spec
    from bbd_controller.core.brain_file import save_brain
    from bbd_controller.core.config import flatten
    from bbd_controller.core.rollout import all_cores
    from bbd_controller.experiments.evolving import evolvable
    from bbd_controller.experiments.setup import configure, require_live
    from bbd_controller.learning import evolution, journal

    require_live(name)
    setup = configure(name, config, assignments or [], simulated(robot), brain)
    refuse_sound(setup.config)
    with evolvable(setup, workers or all_cores(), is_brain_given=bool(brain)) as subject:
        settings, total = flatten(setup.config, defaults=False), setup.config.evolution.generations
        del settings["brain"]
        label = f"evolve-{setup.label}"
        if resume:
            folder = _folder_to_resume(out, label, journal.FILE_NAME)
        else:
            folder = output_dir(out, label, [_BRAIN_FILE, journal.FILE_NAME])
        # The number of generations is left out, so that an evolution can be made longer.
        identity = {"experiment": setup.label, "seed": seed, **subject.identity, **settings}
        identity["evolution.generations"] = None
        with closing(journal.Journal(folder / journal.FILE_NAME, identity)) as record:
            if len(record.entries) > total:
                raise UserError(f"{record.path} is past evolution.generations={total} already")
            with terminal.progress(f"Evolving in {folder}") as show:
                for last in evolution.evolve(subject.problem, setup.config.evolution, seed, record):
                    best = f"best fitness {last.validation:.3f}"
                    show(last.number / total, f"generation {last.number} of {total}, {best}")

    words = ["bbd", "evolve", Path(name).name, *(["--config", Path(config).name] if config else [])]
    words += ["--brain", setup.brain_label] if brain else []
    words += [] if robot == "sim" else ["--robot", Path(robot).name]
    words += [word for assignment in assignments or [] for word in ("--set", assignment)]
    origin = {"command": shlex.join([*words, "--seed", str(seed)]), "version": __version__}
    path = folder / _BRAIN_FILE
    save_brain(path, subject.express(last, origin | {"config": settings}))
    own = own_spec(setup.config.brain)
    use = str(own._replace(values=str(path)) if own else path)
    terminal.result(
        {"brain": str(path), "use": use, "generations": total, "fitness": last.validation},
        as_json,
        f"Fitness {last.validation:.3f} after {total} generations.\nBrain: {path}"
        + (f"\nRun it with: --brain {shlex.quote(use)}" if own else ""),
    )


def simulated(robot: str) -> str:
    """Trials are always simulated, so a real robot's name means its body."""
    from bbd_controller.core.robot import is_simulated

    return robot if is_simulated(robot) else f"sim:{robot}"


def refuse_sound(settings: object) -> None:
    from bbd_controller.core.equipment import Equipment

    if isinstance(settings, Equipment) and settings.listens:
        raise UserError(
            "batches of trials model the range with `disturbances` and make no sound; only "
            "`bbd run` takes beacon=microphone"
        )


def _folder_to_resume(out: Path | None, label: str, journal_name: str) -> Path:
    pattern = f"runs/{label}-*/{journal_name}"
    found = [out.expanduser() / journal_name] if out else list(Path().glob(pattern))
    if not found or not found[0].exists():
        raise UserError(f"there is no evolution to resume: no {found[0] if out else pattern}")
    return max(found, key=lambda path: path.stat().st_mtime_ns).parent.resolve()


def evaluate(
    name: options.Name,
    trials: Annotated[
        int | None,
        Option(min=1, max=MAX_TRIALS, metavar="N", help="Default: 1000; 100 for your own brain."),
    ] = None,
    robot: options.Robot = "sim",
    config: options.Config = None,
    assignments: options.Assignments = None,
    brain: options.Brain = None,
    seed: options.BatchSeed = 0,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Score a brain on simulated trials that no evolution has seen."""
    from bbd_controller.core.rollout import all_cores
    from bbd_controller.experiments.evolving import scored
    from bbd_controller.experiments.setup import configure, require_live

    require_live(name)
    setup = configure(name, config, assignments or [], simulated(robot), brain)
    refuse_sound(setup.config)
    file, _ = setup.load(seed)
    trials, workers = trials or (100 if file.code else 1000), workers or all_cores()
    with terminal.progress(f"Running {trials} trials") as show:
        scores = scored(setup, file, fresh_seeds(seed, trials), workers, show)
    result = {"trials": trials, "steps_per_trial": setup.config.ticks, **scores}
    shown = {key: round(v, 4) if isinstance(v, float) else v for key, v in result.items()}
    lines = [f"{key:25}{'never' if value is None else value}" for key, value in shown.items()]
    terminal.result(result, as_json, "\n".join(lines))


def reproduce(
    names: Annotated[list[str] | None, Argument(metavar="[NAME]...", help="Default: all.")] = None,
    config: options.Config = None,
    assignments: options.Assignments = None,
    seed: options.BatchSeed = 0,
    workers: options.Workers = None,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Rerun a paper's protocol, draw its figures, and judge its claims."""
    from bbd_controller.core.rollout import all_cores
    from bbd_controller.experiments.finding import open_experiment
    from bbd_controller.experiments.setup import configure

    setups = [
        configure(name, config or open_experiment(name)[1].published_config, assignments or [])
        for name in dict.fromkeys(names or EXPERIMENTS)
    ]
    for setup in setups:
        refuse_sound(setup.config)
        if not setup.experiment.has("reproduce"):
            raise UserError(f"{setup.name} has no `reproduce`, and so no claims to judge")
    figures = [f"{s.label}/{file}" for s in setups for file in s.experiment.reproduction_files]
    folder = output_dir(out, "reproduce", [_CLAIMS_FILE, *figures])
    claims, lines = [], []
    for setup in setups:
        (own := folder / setup.label).mkdir(exist_ok=True)
        with terminal.progress(f"Reproducing {setup.label}") as show:
            found = setup.experiment.reproduce(
                setup.config, own, seed, workers or all_cores(), show
            )
        for claim in found:
            claims.append({"experiment": setup.label, **asdict(claim)})
            lines += [f"{claim.verdict:11}{claim.claim}"]
            lines += [f"{'':11}published: {claim.published}", f"{'':11}measured:  {claim.measured}"]
    result = {"claims": claims, "figures": [str(folder / figure) for figure in figures]}
    write_json(folder / _CLAIMS_FILE, result)
    terminal.result(result, as_json, "\n".join([*lines, f"Figures: {folder}"]))
