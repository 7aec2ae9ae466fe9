"""Runs a brain, through its adapters, over the sensor topics of any bag."""

import math
from collections.abc import Iterator, Mapping
from itertools import chain
from typing import NamedTuple

import numpy as np

from bbd_controller.adapters.camera import PictureMonitor
from bbd_controller.core.errors import UserError, unknown
from bbd_controller.core.namespaces import is_in_simulation
from bbd_controller.core.runner import TickRunner
from bbd_controller.core.signals import IMAGE_TOPIC, NS_PER_S, Request
from bbd_controller.recording.bag import Bag
from bbd_controller.recording.sensors import SensorTopics, readings, types_of
from bbd_controller.runtime.setup import Setup


class Answer(NamedTuple):
    time_s: float
    request: Request
    outputs: list[float]  # The brain's own, channel after channel; NaN while it is held.


def find_topics(
    bag: Bag, setup: Setup, runner: TickRunner, named: Mapping[str, str]
) -> dict[str, str]:
    """Return the input that each topic feeds: as `named`, or else by the only topic that fits."""
    for name in named.keys() - set(runner.topics):
        raise unknown("input", name, runner.topics)
    label, offered = setup.label, SensorTopics(bag, runner.topics, setup.message_type)
    found: dict[str, str] = {}
    for name in runner.topics:
        fitting, kind = offered.of_type(name), " or ".join(types_of(name, setup.message_type(name)))
        if name in named:
            chosen = [topic for topic in fitting if topic.lstrip("/") == named[name].lstrip("/")]
            if not chosen:
                raise UserError(
                    f"--topic {name}={named[name]}: {bag.path} has no {kind} message on that topic"
                    + f"; it has some on {', '.join(fitting)}" * bool(fitting)
                )
        else:
            chosen = offered.best(name, runner.needs_colour)
        if not chosen or chosen[0] in found:
            raise UserError(
                f"{label} reads {name}, and {bag.path} has no topic of {kind} messages for it; "
                "--experiment NAME chooses the experiment"
            )
        if len(chosen) > 1:
            raise UserError(
                f"several topics of {bag.path} could be {name}; "
                f"give --topic {name}=TOPIC with one of {', '.join(chosen)}"
            )
        if runner.needs_colour and offered.is_grey(chosen[0]):
            raise UserError(f"{chosen[0]} in {bag.path} is grey, and {label} needs colour")
        found[chosen[0]] = name
    return found


def _ticks(
    bag: Bag, setup: Setup, runner: TickRunner, inputs: Mapping[str, str], start_s: float
) -> Iterator[tuple[float, Request]]:
    period_ns = setup.config.period_ns
    timeout_ns = round(setup.config.limits.sensor_timeout_s * NS_PER_S)
    heard_ns: dict[str, int] = {}
    first_ns, tick_ns, time_ns = None, round(start_s * NS_PER_S), -1
    pictures = PictureMonitor(runner.needs_colour)

    def tick_until(end_ns: int) -> Iterator[tuple[float, Request]]:
        nonlocal tick_ns
        while tick_ns < end_ns:
            fresh = len(heard_ns) == len(inputs) and tick_ns - min(heard_ns.values()) <= timeout_ns
            yield tick_ns / NS_PER_S, runner.tick(tick_ns, 0, armed=fresh)
            periods_left = -((tick_ns - end_ns) // period_ns)  # A silence may last for years.
            tick_ns += period_ns * (1 if fresh else periods_left)

    for recorded_ns, topic, reading in readings(bag, inputs, setup.message_type):
        first_ns = recorded_ns if first_ns is None else first_ns
        name, time_ns = inputs[topic], recorded_ns - first_ns
        yield from tick_until(time_ns)
        runner.receive(name, reading, time_ns)
        if name == IMAGE_TOPIC and setup.config.check_pictures and not is_in_simulation(topic):
            runner.set_flaw(name, pictures.update(reading, time_ns))
        arrival_ns = runner.arrival_ns(name)
        heard_ns[name] = time_ns if arrival_ns is None else arrival_ns
    yield from tick_until(time_ns + 1)
    if 0 <= time_ns < start_s * NS_PER_S:
        raise UserError(
            f"--start {start_s:g} is after the last reading in {bag.path}, "
            f"at {time_ns / NS_PER_S:g} s"
        )


def run_over(
    bag: Bag, setup: Setup, runner: TickRunner, inputs: Mapping[str, str], start_s: float
) -> Iterator[Answer]:
    """Tick at the config's rate, by the times of recording, counted from the first reading.

    The brain is held where the gate would have held it for a silent sensor or an unusable camera.
    The answers begin with its first step; if there is none, the error says why.
    """
    channels, steps, flawed = runner.brain.outputs, 0, set[str]()
    held = [math.nan] * sum(math.prod(channel.shape) for channel in channels)
    for time_s, request in _ticks(bag, setup, runner, inputs, start_s):
        if not request.ticks:
            continue
        for topic in inputs.keys() - flawed:
            if flaw := runner.flaw(inputs[topic]):
                flawed.add(topic)
                bag.add_problem(f"{topic} {flaw} (first at {time_s:g} s)")
        outputs = chain(*(np.ravel(runner.outputs[c.name]).tolist() for c in channels))
        yield Answer(time_s, request, list(outputs) if request.ticks > steps else held)
        steps = request.ticks
    if not steps:
        flaws = [f"{topic} {flaw}" for topic, name in inputs.items() if (flaw := runner.flaw(name))]
        causes = "; ".join([*flaws, *bag.problems]) or (
            f"there is no tick at which {' and '.join(inputs)} had a recent, valid reading"
        )
        raise UserError(f"the brain took no step over {bag.path}: {causes}")
