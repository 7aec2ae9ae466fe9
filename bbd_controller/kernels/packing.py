"""Rollouts of trials that end at different times. A block runs for as long as its longest trial, so
the agents that are still going are moved into fewer blocks."""

from collections.abc import Callable

import numpy as np

from bbd_controller.kernels.compiler import Equation
from bbd_controller.kernels.population import Population
from bbd_controller.kernels.rollout import roll_out
from bbd_controller.kernels.transfer import Addresses, copy_rows

_STRETCHES = 12  # Each reloads every block into the cache.
_SHORTEST_TICKS = 50
_COPY_TICKS = 200  # Moving an agent out and back takes as long as this many of the cheapest ticks.
_MOST_KEPT = 0.75  # Of the running blocks, so that the total of all moves is bounded.


def roll_out_packed(
    rollout: Equation,
    state: Population,
    workers: int,
    ticks: int,
    finished: Callable[[Population], np.ndarray],
) -> None:
    """Run until each agent is finished or at tick `ticks`. `int` fields are not kept up to date."""
    running, origins = state, np.arange(state.agents)  # Each running agent's index in `state`.
    stretch, lanes = max(ticks // _STRETCHES, _SHORTEST_TICKS), state.width * state.group
    for tick in (*range(stretch, ticks, stretch), ticks):
        running.fill({"ticks": tick})
        roll_out(rollout, running, workers)
        is_finished = finished(running)
        if not len(going := np.flatnonzero(~is_finished)):
            break
        before = np.count_nonzero(np.bincount(going // lanes))
        after = -(-len(going) // lanes)
        if after <= _MOST_KEPT * before and (before - after) * (ticks - tick) > after * _COPY_TICKS:
            _copy_back(running, np.flatnonzero(is_finished), state, origins)
            running, origins = _packed(running, going), origins[going]
    _copy_back(running, np.arange(running.agents), state, origins)


def _packed(source: Population, agents: np.ndarray) -> Population:
    """Return a copy of some agents, whose blocks all have the same `int` fields."""
    packed = Population(source.layout, len(agents), source.width, source.group)
    first = agents[0] // source.width
    packed.blocks[:] = source.blocks[first]
    lanes, addresses = np.arange(len(packed.blocks) * packed.width), Addresses(source)
    padded = agents.take(lanes, mode="clip")
    copy_rows(addresses.agents(packed, lanes), addresses.agents(source, padded))
    return packed


def _copy_back(
    running: Population, agents: np.ndarray, state: Population, origins: np.ndarray
) -> None:
    if running is not state:
        addresses = Addresses(state)
        copy_rows(addresses.agents(state, origins[agents]), addresses.agents(running, agents))
