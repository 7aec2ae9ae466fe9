"""The claims about the preference agent, with their criteria and controls."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from bbd_controller.experiments.preference import protocols, task
from bbd_controller.experiments.preference.protocols import PAIRS, SWAP_SHARES, Agent, ChoiceStats
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim, Control
from bbd_controller.reproduce.prevalence import count, rarer, recurs

ARRIVALS_NEEDED, CAMERA_PAIRS = 0.95, 3
# Shares of a map's placings: at least this many lead to one light, or to each.
COMMITTED, OPEN = 0.9, 0.25
_LAST_PAIRS = 20
_EARLY, _LATE = 0, -2  # Of SWAP_SHARES.
_FITTED = "the bands, the ranges of the learning rates and weights, and training.loyalty"


class Agents(NamedTuple):
    shipped: Agent
    evolved: Sequence[Agent]

    def showing(self, shows: Callable[[Agent], Any]) -> list[bool]:
        return [bool(shows(each)) for each in self.evolved]

    def judge(
        self, claim: str, published: str, measured: str, shows: Callable[[Agent], Any], **more: Any
    ) -> Claim:
        """A claim holds if the shipped agent shows it, and it recurs among the evolved ones."""
        shown = self.showing(shows)
        return Claim.judge(
            claim,
            published,
            f"shipped agent: {measured}. It holds in {count(shown)} evolutions",
            shows(self.shipped) and recurs(shown),
            intervals.wilson(shown, "evolutions"),
            **more,
        )

    def control(
        self,
        change: str,
        measured: str,
        shows: Callable[[Agent], Any],
        shows_changed: Callable[[Agent], Any],
    ) -> Control:
        """It fails if the shipped agent loses the effect, and it is rarer among evolved ones."""
        text = f"{change}, shipped agent: {measured}. Evolved agents that still show it"
        among_evolved = rarer(text, self.showing(shows), self.showing(shows_changed))
        return among_evolved._replace(fails=among_evolved.fails and not shows_changed(self.shipped))


def arrives(stats: ChoiceStats) -> bool:
    return stats.arrived >= ARRIVALS_NEEDED


def has_preferences(stats: ChoiceStats) -> bool:
    return stats.shuffle_p < 0.01 and stats.prefers_both > 0.5


def stays_in_bands(stats: ChoiceStats) -> bool:
    return stats.in_chosen_bands > 0.5


def judge_arrivals(agents: Agents) -> Claim:
    return agents.judge(
        f"Of {PAIRS} pairs of lights, it ends at one in at least {ARRIVALS_NEEDED:.0%}",
        "always",
        f"{agents.shipped.plastic.arrived:.1%}",
        lambda agent: arrives(agent.plastic),
        fitted="the range of the learning rates",
    )


def judge_preferences(agents: Agents, never_plastic: Sequence[ChoiceStats]) -> Claim:
    def shows(agent: Agent) -> bool:
        return has_preferences(agent.plastic)

    stats, fixed = agents.shipped.plastic, agents.shipped.fixed
    off = agents.control(
        "Plasticity off from birth",
        f"{fixed.changes:.1f} changes, and both preferences in {fixed.prefers_both:.0%}",
        shows,
        lambda agent: has_preferences(agent.fixed),
    )
    without = rarer(
        "Agents evolved without plasticity",
        agents.showing(shows),
        list(map(has_preferences, never_plastic)),
    )
    return agents.judge(
        "Preferences last longer than in shuffled sequences (p < 0.01), yet change: in most "
        f"sequences each light gets {protocols.PREFERENCE_VISITS} visits in a row (our fitness "
        "rewards staying with a light; nothing rewards changing)",
        "durable, but they change",
        f"{stats.run_length:.1f} visits in a row against {stats.shuffled_run_length:.1f}, "
        f"p = {stats.shuffle_p:.3f}; {stats.changes:.1f} changes in {PAIRS} pairs, and both "
        f"preferences in {stats.prefers_both:.0%} of sequences",
        shows,
        control=Control(f"{off.text}. {without.text}", off.fails and without.fails),
        fitted=_FITTED,
    )


def judge_bands(agents: Agents, unselected: Sequence[ChoiceStats]) -> Claim:
    def shows(agent: Agent) -> bool:
        return stays_in_bands(agent.plastic)

    stats = agents.shipped.plastic
    return agents.judge(
        "Its neurons are in the chosen light's bands for most of the time",
        "shown in figure 6",
        f"{stats.in_chosen_bands:.0%}, and {stats.in_other_bands:.0%} in the other light's",
        shows,
        control=rarer(
            "Plastic agents evolved with no reward for the bands",
            agents.showing(shows),
            list(map(stays_in_bands, unselected)),
        ),
    )


def judge_evolutions(evolved: Sequence[Agent], never_plastic: Sequence[ChoiceStats]) -> Claim:
    def shows(stats: ChoiceStats) -> bool:
        return arrives(stats) and has_preferences(stats) and stays_in_bands(stats)

    shown = [shows(each.plastic) for each in evolved]
    return Claim.judge(
        "Evolution finds an agent of which those three claims hold together",
        "no count is given",
        f"in {count(shown)} evolutions",
        recurs(shown),
        intervals.wilson(shown, "evolutions"),
        source="ours",
        control=rarer("Evolved without plasticity", shown, list(map(shows, never_plastic))),
        fitted=_FITTED,
    )


def _turns(shares: np.ndarray) -> np.ndarray:
    """Count the turns between committed and open in (sequence, 2 lights, pairs seen).

    The initial state is left out: the agent has had no time to commit.
    """
    is_committed, is_open = shares.max(axis=1) >= COMMITTED, shares.min(axis=1) >= OPEN
    return protocols.changes(np.select([is_committed, is_open], [0, 1], task.NEITHER)[:, 1:])


def alternates(shares: np.ndarray) -> bool:
    return bool(np.mean(_turns(shares) >= 2) > 0.5)


def judge_maps(agents: Agents) -> Claim:
    def measured(shares: np.ndarray) -> str:
        return f"{', '.join(map(str, _turns(shares)))} turns, by sequence"

    def shows(agent: Agent) -> bool:
        return alternates(agent.map_shares)

    return agents.judge(
        f"Committed phases (at least {COMMITTED:.0%} of placings lead to one light) alternate with "
        f"open ones (at least {OPEN:.0%} lead to each), turning at least twice in most sequences",
        "they alternate",
        measured(agents.shipped.map_shares),
        shows,
        control=agents.control(
            "Plasticity off from birth",
            measured(agents.shipped.fixed_map_shares),
            shows,
            lambda agent: alternates(agent.fixed_map_shares),
        ),
        fitted=_FITTED,
    )


def judge_swaps(agents: Agents, phototactic: Sequence[np.ndarray]) -> Claim:
    def depends_on_time(swaps: np.ndarray) -> bool:
        return bool(swaps[_EARLY, 0] > 0.5 and swaps[_LATE, 1] > 0.5)

    def shows(agent: Agent) -> bool:
        return depends_on_time(agent.swaps)

    early, late = agents.shipped.swaps[[_EARLY, _LATE], [0, 1]]
    return agents.judge(
        f"If the lights are swapped {SWAP_SHARES[_EARLY]:.0%} of the way, it mostly follows its "
        f"own; at {SWAP_SHARES[_LATE]:.0%}, it mostly finishes at the other",
        "follows after an early swap, and not after a late one",
        f"early, {early:.0%} follow; late, {late:.0%} finish at the other",
        shows,
        control=rarer(
            "Agents evolved only to reach a light, with no reward for loyalty or the bands",
            agents.showing(shows),
            list(map(depends_on_time, phototactic)),
        ),
        fitted=_FITTED,
    )


def judge_freezing(agents: Agents) -> Claim:
    def changes(agent: Agent) -> tuple[float, float]:
        return protocols.changes(agent.frozen).mean(), protocols.changes(agent.later).mean()

    def shows(agent: Agent) -> bool:
        frozen, plastic = changes(agent)
        return frozen < plastic / 10

    frozen, plastic = changes(agents.shipped)
    return agents.judge(
        f"Freezing plasticity after {protocols.SETTLING_PAIRS} pairs removes 9 in 10 changes of "
        "light",
        "not in this paper; it gives plasticity as the means of change",
        f"{frozen:.1f} changes in {PAIRS} pairs when frozen, {plastic:.1f} when plastic",
        shows,
        source="ours",
    )


def judge_recovery(agents: Agents) -> Claim:
    def arrivals(agent: Agent) -> tuple[float, float]:
        arrived = agent.crossed != task.NEITHER
        return arrived[:, :_LAST_PAIRS].mean(), arrived[:, -_LAST_PAIRS:].mean()

    def shows(agent: Agent) -> bool:
        first, last = arrivals(agent)
        return first <= 0.5 < last

    first, last = arrivals(agents.shipped)
    return agents.judge(
        "With left and right sensors exchanged, plasticity brings arrivals back to over half",
        "not in this paper; homeostatic adaptation, on which it builds, is meant to",
        f"{first:.0%} in the first {_LAST_PAIRS} pairs, {last:.0%} in the last of {PAIRS}",
        shows,
        source="ours",
    )


def judge_camera(arrived: np.ndarray) -> Claim:
    return Claim.judge(
        "On sim:turtlebot3, through the rendered camera and with delay and wheel lag, the shipped "
        f"camera brain ends at a light in at least {ARRIVALS_NEEDED:.0%} of presentations",
        "not in the paper",
        f"{arrived.mean():.1%}, in {len(arrived)} runs of {CAMERA_PAIRS} pairs",
        bool(arrived.mean() >= ARRIVALS_NEEDED),
        intervals.shares(arrived.mean(axis=1), CAMERA_PAIRS, "runs"),
        source="ours",
    )
