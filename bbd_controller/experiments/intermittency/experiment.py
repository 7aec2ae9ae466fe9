"""The intermittency experiment: its adapters, its genome, and the report of a run."""

from bbd_controller.adapters.light_sensors import LightSensors
from bbd_controller.adapters.wheels import Wheels
from bbd_controller.brains.batch import Genome
from bbd_controller.brains.intermittent.brain import ToadBrain
from bbd_controller.core.adapter import Adapters
from bbd_controller.core.signals import Outcome
from bbd_controller.experiments.base import Channels, Experiment, RunContext
from bbd_controller.experiments.intermittency.config import IntermittencyConfig
from bbd_controller.experiments.intermittency.task import ChaseTask
from bbd_controller.runtime.observer import SIDEWAYS, Observer, Reporting
from bbd_controller.sim.arena import scenery


def _adapters(config: IntermittencyConfig, _: RunContext) -> Adapters:
    return Adapters([LightSensors(config.sensing.dark_level)], Wheels(config.body))


def _genome(config: IntermittencyConfig, inputs: Channels, outputs: Channels) -> Genome:
    return ToadBrain.genome(config.network, inputs, outputs, config.dt_s)


def _progress(run: Observer) -> tuple[float, str]:
    activity = "going" if run.latest.get("command_mps") or run.latest.get(SIDEWAYS) else "looking"
    return run.share, f"{run.time_s:5.1f} s, {activity}"


def _conclude(_: Observer, outcome: Outcome) -> Outcome:
    summary = f"Ran for {outcome['time_s']:.1f} s."
    if "catches" in outcome:
        summary += (
            f" Caught {outcome['catches']} prey, and was going for "
            f"{outcome['deploying_share']:.0%} of the time."
        )
    return {"summary": summary}


EXPERIMENT = Experiment(
    description="A robot toad chases its prey. It cannot see while it drives, so it must choose "
    "when to stop and look.",
    config_type=IntermittencyConfig,
    published_config="intermittency",
    task=ChaseTask,
    adapters=_adapters,
    scenery=lambda config, _: scenery(config.arena),
    score=ChaseTask.score,
    genome=_genome,
    reporting=Reporting(progress=_progress, conclude=_conclude, figures=f"{__package__}.report"),
)
