"""`bbd evolve`."""

import shlex
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from bbd_controller.cli import batches, options
from bbd_controller.core.signals import Outcome


def evolve(
    name: options.Name,
    runs: options.Runs = None,
    resume: options.Resume = False,
    robot: options.Robot = "sim",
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
    as_json: options.Json = False,
) -> None:
    """Evolve a brain for an experiment's task.

    With --brain FAMILY, the network's inputs and outputs are the task's channels, and the settings
    network.* give its size. If the command is killed, repeat it with --resume.

    \b
    Examples:
      bbd evolve phonotaxis --brain ctrnn --set network.neurons=5
      bbd evolve catcher --brain kuramoto --set network.oscillators=6
    """
    from bbd_controller.brains import own_spec
    from bbd_controller.cli.training_runs import TrainingCommand, TrainingOptions, run_training
    from bbd_controller.learning import evolution_log
    from bbd_controller.runtime import evolve
    from bbd_controller.runtime.naming import make_setup

    assignments = options.with_physics(assignments, physics)
    setup = make_setup(name, brain, robot, config, assignments, makes_brain=True)
    evolve.Evolution(setup).close()  # Refuses what cannot be evolved, before a folder is made.
    settings = evolve.identity(setup)
    more = ["--brain", setup.brain_label] if brain else []
    more += [] if robot == "sim" else ["--robot", Path(robot).name]
    command = batches.command(["evolve", Path(name).name], config, more, assignments)

    def work(seed: int, cores: int) -> Any:
        return partial(evolve.evolve_in, setup, seed, f"{command} --seed {seed}", cores)

    def completed(run: Outcome) -> tuple[Outcome, str]:
        own = own_spec(setup.config.brain)
        use = str(own._replace(values=run["brain"])) if own else run["brain"]
        how = f"Run it with: --brain {shlex.quote(use)}"
        return {**run, "use": use}, f"Brain: {run['brain']}\n{how}"

    task = TrainingCommand(
        label=f"evolve-{setup.label}",
        kind="evolution",
        record=evolution_log.FILE_NAME,
        work=work,
        settings=settings,
        length={"evolution.generations": setup.config.evolution.generations},
        loss=lambda run: -run["fitness"],
        describe="Fitness {0[fitness]:.3f} after {0[generations]} generations.".format,
        completed=completed,
    )
    run_training(task, TrainingOptions(seed, runs, resume, workers, cluster, out, as_json))
