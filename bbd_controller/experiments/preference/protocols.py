"""The tests of section 6 of Di Paolo and Iizuka (2007), as measurements."""

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

import numpy as np

from bbd_controller.brains.batch import BrainBatch
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.experiments.base import RunContext
from bbd_controller.experiments.preference import task
from bbd_controller.experiments.preference.config import PreferenceConfig
from bbd_controller.runtime.fusion import Batch, fused
from bbd_controller.runtime.setup import Setup

PAIRS, SHUFFLES = 100, 200
MAP_ANGLES = 16
SETTLING_PAIRS = 20  # Presented before the other tests begin.
PREFERENCE_VISITS = 10  # So many visits in a row to one light are a preference for it.
SWAP_SHARES = np.array([0.1, 0.25, 0.5, 0.75, 0.9, 1.0])


class ChoiceStats(NamedTuple):
    """Statistics of the choices in sequences of pairs."""

    arrived: float
    changes: float  # Of light, in a sequence.
    run_length: float  # Mean number of visits in a row to the same light.
    shuffled_run_length: float  # The same, with each sequence shuffled.
    shuffle_p: float  # Share of shuffles with runs as long.
    prefers_both: float  # Share of sequences that have a preference for each light.
    in_chosen_bands: float
    in_other_bands: float


class Agent(NamedTuple):
    """The results of every test of one brain. `fixed` is with plasticity off from birth."""

    plastic: ChoiceStats
    fixed: ChoiceStats
    map_shares: np.ndarray  # (sequence, 2 lights, pairs seen)
    fixed_map_shares: np.ndarray
    swaps: np.ndarray
    later: np.ndarray  # This and the next two are (sequence, pair) choices, after settling.
    frozen: np.ndarray
    crossed: np.ndarray


def changes(choices: np.ndarray) -> np.ndarray:
    """Count the changes of light along the last axis. Ending at neither is no change."""
    visited = np.where(choices != task.NEITHER, np.arange(choices.shape[-1]), 0)
    latest = np.take_along_axis(choices, np.maximum.accumulate(visited, axis=-1), axis=-1)
    return np.asarray(np.count_nonzero(latest[..., 1:] + latest[..., :-1] == 1, axis=-1))


def _preferred(sequence: np.ndarray) -> set[int]:
    runs = groupby(sequence[sequence != task.NEITHER].tolist())
    return {light for light, run in runs if len(list(run)) >= PREFERENCE_VISITS}


def choice_stats(config: PreferenceConfig, shown: task.PairResult) -> ChoiceStats:
    choices, random = task.choice(config, shown.final_m), np.random.default_rng(0)
    visits, changed = np.count_nonzero(choices != task.NEITHER), changes(choices)
    shuffled = np.array([changes(random.permuted(choices, axis=1)).sum() for _ in range(SHUFFLES)])
    in_chosen, in_other = task.by_choice(shown.band_share, choices).sum(axis=(1, 2))
    return ChoiceStats(
        arrived=visits / choices.size,
        changes=changed.mean(),
        run_length=visits / (changed.sum() + len(choices)),
        shuffled_run_length=visits / (shuffled.mean() + len(choices)),
        shuffle_p=(1 + np.count_nonzero(shuffled <= changed.sum())) / (1 + SHUFFLES),
        prefers_both=sum(len(_preferred(each)) == 2 for each in choices) / len(choices),
        in_chosen_bands=in_chosen / max(visits, 1),
        in_other_bands=in_other / max(visits, 1),
    )


def without_plasticity(brain: BrainBatch) -> BrainBatch:
    return brain.with_values(learning_rate_hz=np.zeros_like(brain.parameters["learning_rate_hz"]))


def present(agents: Batch, numbers: Iterable[int]) -> None:
    for number in numbers:
        agents.follow(agents.task.present(number))


def _distances_m(agents: Batch, tick: int) -> np.ndarray:
    """Run until that tick, and return the distances to the lights."""
    agents.run_until(tick)
    return np.asarray(agents.task.distances_m())


class BrainTester:
    """One brain, and the seeds on which it is tested."""

    def __init__(self, config: PreferenceConfig, brain: BrainBatch, seeds: np.ndarray) -> None:
        self._config, self._brain, self._seeds = config, brain, seeds

    def _after(self, pairs: int, seeds: np.ndarray | None = None) -> Batch:
        fusion = fused("preference", self._config, self._brain)
        agents = fusion.start(self._brain, self._seeds if seeds is None else seeds)
        present(agents, range(pairs))
        return agents

    def series(self) -> task.PairResult:
        shown: task.PairResult = self._after(PAIRS).task.history()
        return shown

    def choice_stats(self) -> ChoiceStats:
        return choice_stats(self._config, self.series())

    def choices_later(self, frozen: bool = False, crossed: bool = False) -> np.ndarray:
        """Return settled agents' choices, with plasticity frozen or left and right exchanged."""
        agents = self._after(SETTLING_PAIRS)
        if frozen:
            agents.state.fill({"brain.learning": 0})
        if crossed:
            weight = agents.state["brain.input_weight"]
            agents.state.fill({"brain.input_weight": weight[:, [1, 0, 3, 2]]})
        present(agents, range(SETTLING_PAIRS, SETTLING_PAIRS + PAIRS))
        return task.choice(self._config, agents.task.history(SETTLING_PAIRS).final_m)

    def swaps(self) -> np.ndarray:
        """Swap the lights when each of SWAP_SHARES of the way to the chosen one has been covered.

        Return shares of the agents that would arrive: (swap, [followed, ended at the other]).
        """
        config, ticks = self._config, self._config.ticks_per_presentation
        agents = self._after(SETTLING_PAIRS)
        pair = task.draw_pair(config, agents.task.seeds, SETTLING_PAIRS)
        agents.task.place(*pair)
        start, shown = agents.state.blocks.copy(), agents.task.tick
        left_m = np.array([_distances_m(agents, shown + tick + 1) for tick in range(ticks)])
        chosen, each = task.choice(config, left_m[-1]), np.arange(len(agents.task.seeds))
        start_m = pair[1][chosen, each]
        covered = (start_m - left_m[:, chosen, each]) / (start_m - config.task.arrival_m)
        results = []
        for share in SWAP_SHARES:
            agents.state.blocks[...] = start
            due, final_m = (covered >= share).argmax(axis=0) + 1, np.zeros_like(pair[1])
            for tick in np.unique([*due, *(due + ticks)]):  # Each has a whole presentation more.
                final_m = np.where(due + ticks == tick, _distances_m(agents, shown + tick), final_m)
                lights = {name: agents.state[name] for name in ("lights.x_m", "lights.y_m")}
                agents.state.fill({k: np.where(due == tick, v[::-1], v) for k, v in lights.items()})
            made = chosen != task.NEITHER
            ended, first = task.choice(config, final_m)[made], chosen[made]
            results.append([ended == first, ended == 1 - first])
        return np.asarray(np.sum(results, axis=-1) / max(1, np.count_nonzero(made)))

    def maps(self, sequence: int = 0) -> np.ndarray:
        """Return (pair, A's angle, B's angle) choices from each state of one sequence.

        Lights less than a quarter turn apart are left out, as NaN.
        """
        config, angles_turn = self._config, np.arange(MAP_ANGLES) / MAP_ANGLES - 0.5
        bearing_turn = np.array(np.meshgrid(angles_turn, angles_turn, indexing="ij"))
        separation_turn = np.abs((bearing_turn[0] - bearing_turn[1] + 0.5) % 1 - 0.5)
        apart = separation_turn >= task.MIN_SEPARATION_TURN
        agents = self._after(0, np.repeat(self._seeds[sequence], apart.sum()))
        maps = np.full((PAIRS, *apart.shape), np.nan)
        for number in range(PAIRS):
            before = agents.state.blocks.copy()
            distance_m = np.full((2, 1), sum(config.task.distance_m) / 2)
            agents.task.place(bearing_turn[:, apart], distance_m)
            final_m = _distances_m(agents, agents.task.tick + config.ticks_per_presentation)
            maps[number, apart] = task.choice(config, final_m)
            agents.state.blocks[...] = before
            present(agents, [number])
        return maps


def light_shares(maps: np.ndarray) -> np.ndarray:
    """Return the share of each map's placings that lead to each light, as (2 lights, maps)."""
    counts = np.array([(maps == light).sum(axis=(1, 2)) for light in (0, 1)])
    return np.asarray(counts / np.isfinite(maps).sum(axis=(1, 2)))


def examine(config: PreferenceConfig, brain: BrainBatch, seeds: np.ndarray, mapped: int) -> Agent:
    plastic, fixed = (BrainTester(config, b, seeds) for b in (brain, without_plasticity(brain)))
    return Agent(
        plastic=plastic.choice_stats(),
        fixed=fixed.choice_stats(),
        map_shares=np.array([light_shares(plastic.maps(n)) for n in range(mapped)]),
        fixed_map_shares=np.array([light_shares(fixed.maps(n)) for n in range(mapped)]),
        swaps=plastic.swaps(),
        later=plastic.choices_later(),
        frozen=plastic.choices_later(frozen=True),
        crossed=plastic.choices_later(crossed=True),
    )


def episode_choices(
    config: PreferenceConfig, brain: BrainFile, seed: int, pairs: int
) -> list[str | None]:
    """Return the choices of one episode through the adapters and the gate, as in `bbd run`."""
    episode = Setup.of("preference", config).episode(RunContext(brain, seed))
    episode.run(pairs * config.ticks_per_presentation)
    return [shown["chose"] for shown in episode.task.outcome()["presentations"]]
