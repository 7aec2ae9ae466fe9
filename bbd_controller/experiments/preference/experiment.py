"""The preference experiment: its adapters, its summary of scores, and the report of a run."""

from typing import Any

import numpy as np

from bbd_controller.adapters.colours import Colours
from bbd_controller.adapters.light_sensors import LightSensors
from bbd_controller.adapters.wheels import Wheels
from bbd_controller.core.adapter import Adapters, InputAdapter
from bbd_controller.core.signals import Outcome
from bbd_controller.experiments.base import Experiment, RunContext, Score
from bbd_controller.experiments.preference.config import PreferenceConfig
from bbd_controller.experiments.preference.genome import genome
from bbd_controller.experiments.preference.task import PreferenceTask
from bbd_controller.runtime.observer import Observer, Reporting


def _adapters(config: PreferenceConfig, _: RunContext) -> Adapters:
    sensing = config.sensing
    sensor: InputAdapter = (
        Colours(sensing.hues_deg) if sensing.kind == "camera" else LightSensors(sensing.dark_level)
    )
    return Adapters([sensor], Wheels(config.body))


def _summarise(config: PreferenceConfig, trials: Score) -> dict[str, Any]:
    means, pairs = trials.means(), config.presentations_per_trial
    for name in means.keys() & {"in_chosen_bands", "in_other_bands"}:  # Of pairs with a choice.
        means[name] = means[name] / np.maximum(means["success_rate"], 1e-9)
    return {
        "steps_per_trial": pairs * config.ticks_per_presentation,
        "presentations_per_trial": pairs,
        **means,
    }


def _conclude(_: Observer, outcome: Outcome) -> Outcome:
    summary = f"Ran for {outcome['time_s']:.1f} s."
    if choices := [each["chose"] for each in outcome.get("presentations", [])]:
        summary += (
            f" Of {len(choices)} pairs of lights, ended at A in {choices.count('A')}, "
            f"at B in {choices.count('B')} and at neither in {choices.count(None)}."
        )
    return {"summary": summary}


EXPERIMENT = Experiment(
    config_type=PreferenceConfig,
    published_config="preference",
    task=PreferenceTask,
    adapters=_adapters,
    score=PreferenceTask.score,
    summarise=_summarise,
    genome=genome,
    reporting=Reporting(conclude=_conclude, figures=f"{__package__}.figures"),
)
