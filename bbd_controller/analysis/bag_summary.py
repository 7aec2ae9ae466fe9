"""Collects everything that a report or an export needs, in one pass over a bag."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from bbd_controller.analysis.brain_series import MAX_EVENTS, BrainSeries
from bbd_controller.analysis.message_fields import READERS
from bbd_controller.analysis.rates import Rate
from bbd_controller.analysis.series import Alike, MakeSink, TopicSeries
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.errors import UserError
from bbd_controller.core.interventions import InterventionLog
from bbd_controller.core.scene import SCENE_JSON, SCENE_TOPIC
from bbd_controller.messages import cdr
from bbd_controller.messages.conversions import GATE_STATE
from bbd_controller.recording import manifest
from bbd_controller.recording.bag import Bag
from bbd_controller.recording.batch import Batch, condensed
from bbd_controller.recording.replay import NO_OUTCOME, read_outcome
from bbd_controller.recording.storage import Topic
from bbd_controller.recording.stretches import stretches
from bbd_controller.safety.gate import BY_OPERATOR

_TEXTS = manifest.OUTCOME, SCENE_TOPIC, manifest.GATE_STATE
# Published only on change, so their intervals are not gaps.
_IRREGULAR = manifest.GATE_STATE, manifest.DIAGNOSTICS, manifest.EFFECTORS, SCENE_TOPIC


class Stop(NamedTuple):
    """An interval during which the safety gate blocked motion."""

    start_s: float
    end_s: float
    reason: str
    latched: bool


class BagSummary:
    """Times are relative to the first message. Series names omit the `recorded/` prefix."""

    def __init__(
        self,
        bag: Bag,
        make_sinks: Sequence[MakeSink],
        on_progress: Callable[[str], None] = lambda _: None,
        given: BrainFile | None = None,
    ) -> None:
        self.bag, self.run = bag, manifest.read_run(bag, given)
        self.interventions = InterventionLog()
        self.brain = BrainSeries(self.run, make_sinks, self.interventions) if self.run else None
        self.rates: dict[str, Rate] = defaultdict(Rate)
        self.outcome: dict[str, Any] = {}
        self.stops: list[Stop] = []
        self.stop_count = 0
        self.start_ns = self.run.start_ns if self.run else None
        self.prefix = self.run.manifest.topic("") if self.run else ""
        self._make_sinks = make_sinks
        self._series: dict[str, TopicSeries] = {}
        self._current_stop: Stop | None = None

        for batch in condensed(bag.batches(), self._is_read):
            start_ns = int(batch.times_ns[0]) if self.start_ns is None else self.start_ns
            self.start_ns = start_ns
            for topic, messages in batch.split(lambda topic: topic.name):
                self._add_messages(topic, messages, start_ns)
            (time_s,) = batch.select(slice(-1, None)).times_s(start_ns)
            on_progress(f"{bag.path}: {time_s:,.0f} s read")
        self._finish()

    @property
    def counts(self) -> dict[str, int]:
        return {name: self.rates[name].count for name in sorted(self.bag.topics)}

    @property
    def problems(self) -> list[str]:
        verdict = self.brain.replayer.verdict if self.brain else None
        return self.bag.problems + ([str(verdict)] if verdict and not verdict.identical else [])

    def gaps(self, topic: str) -> list[tuple[float, float]]:
        is_irregular = self.run and topic.removeprefix(self.prefix) in _IRREGULAR
        return [] if is_irregular else self.rates[topic].gaps()

    @property
    def span_s(self) -> tuple[float, float]:
        rates = [rate for rate in self.rates.values() if rate.count]
        firsts_s, lasts_s = [rate.first_s for rate in rates], [rate.last_s for rate in rates]
        return min(firsts_s, default=0.0), max(lasts_s, default=0.0)

    def _is_read(self, topic: Topic) -> bool:
        is_ours = topic.name.removeprefix(self.prefix) in (manifest.TICKS, *_TEXTS)
        return is_ours or topic.type_name in READERS

    def _add_messages(self, topic: str, messages: Batch, start_ns: int) -> None:
        name, times_s = topic.removeprefix(self.prefix), messages.times_s(start_ns)
        stamps_s, groups = np.empty(len(times_s)), []
        for type_name, typed in messages.split(lambda topic: topic.type_name):
            indexes = np.searchsorted(messages.starts, typed.starts)
            stamps_s[indexes] = typed.stamps_s(type_name)
            if type_name in READERS:
                groups += [(indexes[at], type_name, each) for at, each in typed.parse(type_name)]
            elif self.brain and name == manifest.TICKS:
                for stretch in stretches(typed, start_ns, self.brain.replayer.format):
                    self.brain.add(stretch)
            elif self.brain and name in _TEXTS:
                for index, time_s in enumerate(times_s[indexes].tolist()):
                    self._add_text(name, time_s, typed.message(index))
        self.rates[topic].add(times_s, stamps_s)
        if groups:
            self._add_numbers(topic, times_s, sorted(groups, key=lambda group: group[0][0]))

    @np.errstate(all="ignore")  # A message may hold any numbers.
    def _add_numbers(
        self, topic: str, times_s: np.ndarray, groups: list[tuple[np.ndarray, str, Any]]
    ) -> None:
        if (name := topic.removeprefix(self.prefix)) not in self._series:
            self._series[name] = TopicSeries(name, self._make_sinks)
        admitted = []
        for indexes, type_name, message in groups:
            try:
                if isinstance(message, UserError):
                    raise message
                self._series[name].admit(numbers := READERS[type_name](message))
                admitted.append(Alike(indexes, numbers))
            except UserError as error:
                self.bag.skip(topic, str(error), len(indexes))
        self._series[name].add(times_s, admitted)

    def _add_text(self, name: str, time_s: float, data: bytes) -> None:
        if name == manifest.OUTCOME:
            self.outcome = read_outcome(data)
        elif name == SCENE_TOPIC and (scene := SCENE_JSON.read(cdr.read_text(data))):
            self.interventions.on_scene(time_s, scene)
        elif name == manifest.GATE_STATE:
            state, stop = GATE_STATE.read(cdr.read_text(data)), self._current_stop
            if state and stop and (stop.reason, stop.latched) == (state.reason, not state.armed):
                return  # A repeat of the same stop.
            self._end_stop(time_s)
            self.interventions.on_stop(time_s, bool(state and state.reason == BY_OPERATOR))
            if state and state.reason:
                self._current_stop = Stop(time_s, time_s, state.reason, not state.armed)

    def _end_stop(self, time_s: float) -> None:
        if self._current_stop:
            self.stop_count += 1
            if len(self.stops) < MAX_EVENTS:
                self.stops.append(self._current_stop._replace(end_s=time_s))
        self._current_stop = None

    def _finish(self) -> None:
        for rate in self.rates.values():
            rate.flush()
        self._end_stop(self.span_s[1])
        if self.brain:
            self.brain.replayer.finish(self.outcome)
            if not self.outcome:
                self.bag.add_problem(NO_OUTCOME)
        total, listed = sum(self.counts.values()), self.bag.listed_count
        if listed is not None and listed != total:
            self.bag.add_problem(
                f"{total:,} messages were read, where metadata.yaml lists {listed:,}"
            )
