"""Many trials without ROS: the fitness for evolution, and the scores of one brain."""

from typing import Any

import numpy as np

from bbd_controller.adapters.colours import COLOURS
from bbd_controller.adapters.light_sensors import LIGHTS
from bbd_controller.adapters.wheels import MOTORS
from bbd_controller.brains.ctrnn import network
from bbd_controller.brains.ctrnn.brain import brain_file, checked_parameters
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.seeds import uniform
from bbd_controller.experiments.preference import genome, task
from bbd_controller.experiments.preference.config import PreferenceConfig
from bbd_controller.kernels.pairing import batches
from bbd_controller.learning.evolution import Problem

_BLINKING_DUTY = 0.25
_LIGHT = np.array([[0], [1]])


def _train(agents: task.Agents) -> np.ndarray:
    """Return each agent's mean score.

    In a forced presentation one light is the target, and the other is off or blinks. In a free
    one both are steady and either counts. The first is always forced.
    """
    config, seeds = agents.config, agents.seeds
    training = config.training
    total, last = np.zeros(len(seeds)), np.zeros(len(seeds), int)
    for number in range(training.presentations):
        kind, side, other = uniform(seeds, f"lesson {number}", count=3)
        free, target = (kind < training.free_share) & (number > 0), (side < 0.5) == _LIGHT
        bearing_turn, start_m = task.draw_pair(config, seeds, number)
        duty = np.where(free | target, 1.0, _BLINKING_DUTY * (other < 0.5))
        task.place(agents.state, bearing_turn, start_m, duty)
        final_m, near_share, band_share = agents.run(config.ticks_per_presentation)
        reached = np.maximum(1 - final_m / start_m, 0) + (final_m < config.task.arrival_m)
        score = (reached + near_share) * (1 - training.homeostasis * (1 - band_share))
        worth = np.where(free, 1 - training.loyalty * (last != _LIGHT), target)
        total += (worth * score).max(axis=0)
        last = final_m.argmin(axis=0)
    return total / training.presentations


def problem(config: PreferenceConfig, workers: int) -> Problem:
    network.check_step("network.tau_s", config.network.tau_s[0], config.dt_s)

    def fitness(genes: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        scores = np.empty((len(genes), len(seeds)))
        for brains, trials in batches(*scores.shape):
            parameters = genome.decode(genes[brains], config.network)
            agents = task.Agents(config, parameters, seeds[trials], workers)
            scores[brains, trials] = _train(agents).reshape(-1, len(seeds[trials]))
        return np.asarray(scores.mean(axis=1))

    return Problem(genome.gene_count(config.network), fitness)


def express(config: PreferenceConfig, genes: np.ndarray, origin: dict[str, Any]) -> BrainFile:
    channel = COLOURS if config.sensing.kind == "camera" else LIGHTS
    return brain_file(genome.decode(genes[None], config.network), (channel,), (MOTORS,), origin)


def sequences(agents: task.Agents, numbers: range) -> task.Presented:
    """Present pairs in a row. Each result is (2 lights, agents, presentations)."""
    each = [agents.present(number) for number in numbers]
    return task.Presented(*(np.stack(column, axis=-1) for column in zip(*each, strict=True)))


def of_chosen(values: np.ndarray, choices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the values of the chosen light and of the other, wherever one was chosen."""
    made, is_b = choices != task.NEITHER, choices == 1
    return np.where(is_b, values[1], values[0])[made], np.where(is_b, values[0], values[1])[made]


def evaluate(
    config: PreferenceConfig, brain: BrainFile, seeds: np.ndarray, workers: int
) -> dict[str, Any]:
    """A trial is as many whole presentations as fit in `duration_s`, and at least one."""
    parameters = checked_parameters(brain, config.dt_s)
    numbers = range(max(1, config.ticks // config.ticks_per_presentation))
    at_a = at_b = changes = 0
    in_bands = np.zeros(2)
    for _, trials in batches(1, len(seeds)):
        shown = sequences(task.Agents(config, parameters, seeds[trials], workers), numbers)
        choices = task.choice(config, shown.final_m)
        at_a, at_b = at_a + int((choices == 0).sum()), at_b + int((choices == 1).sum())
        changes += int((choices[:, 1:] + choices[:, :-1] == 1).sum())
        in_bands += [share.sum() for share in of_chosen(shown.band_share, choices)]
    pairs, chosen = len(seeds) * len(numbers), max(1, at_a + at_b)
    return {
        "steps_per_trial": len(numbers) * config.ticks_per_presentation,
        "presentations_per_trial": len(numbers),
        "success_rate": (at_a + at_b) / pairs,
        "light_a_rate": at_a / pairs,
        "changes_per_trial": changes / len(seeds),
        "in_chosen_bands": in_bands[0].item() / chosen,
        "in_other_bands": in_bands[1].item() / chosen,
    }
