"""`bbd run --no-ros`: an episode with the recorder's, the autosave's and the hearing's parts."""

from functools import partial
from pathlib import Path

from bbd_controller.core.log import LOG
from bbd_controller.core.signals import NS_PER_S, OK, Outcome, Readings, Request, Twist
from bbd_controller.recording.run_bag import RunBag
from bbd_controller.recording.ticks import TickRecorder
from bbd_controller.runtime.autosave import Autosave
from bbd_controller.runtime.bags import open_bag
from bbd_controller.runtime.episode import Episode
from bbd_controller.runtime.observed_simulation import ObservedSimulation
from bbd_controller.runtime.setup import Setup
from bbd_controller.runtime.simulated_hearing import TickedHearing
from bbd_controller.safety.gate import BY_OPERATOR


class InProcessRun(Episode):
    simulation: ObservedSimulation

    def __init__(
        self, setup: Setup, seed: int, folder: Path, record: bool, figure_format: str = "png"
    ) -> None:
        _, runner = setup.load(seed)
        simulation = ObservedSimulation(setup, seed, folder, figure_format)
        super().__init__(setup.config, runner, simulation)
        self.brain, self._namespace = runner.brain, setup.namespace
        self.outcome: Outcome | None = None  # Once it is closed.
        self._hearing = TickedHearing(setup.config) if setup.hears_beacon else None
        self._autosave = Autosave(setup, seed, folder, runner)
        self._bag = open_bag(setup, seed, folder, 0) if record else None
        self._blockage = ""
        self._gate_status: tuple[bool, str] | None = None
        self._records: list[bytes] = []
        if self._bag:
            self.simulation.follow_scene(self._bag.write_scene)
            runner.tick_recorder = TickRecorder(runner.brain, self._records.append)
            self.listeners.append(partial(self._record, self._bag))
            simulation.on_progress = partial(self._record_progress, self._bag)
        self.listeners.append(self._watch_gate)

    def tick(self) -> Readings:
        simulation = self.simulation
        if self._hearing and simulation.sound is not None:
            simulation.take_range(self._hearing.hear(simulation.sound, simulation.now_ns))
        readings = super().tick()
        self._autosave.save_if_due()
        return readings

    def _record(self, bag: RunBag, request: Request, command: Twist) -> None:
        now_ns, readings = self.simulation.now_ns, self.simulation.readings
        record = self._records.pop() if self._records else b""
        bag.write_simulated_tick(now_ns, readings, record, request.twist, command)
        bag.write_effectors(now_ns, self.gate.effectors)

    def _record_progress(self, bag: RunBag) -> None:
        share, text = self.simulation.observer.progress()
        node, now_ns = f"{self._namespace}/simulator", self.simulation.now_ns
        bag.write_diagnosis(now_ns, node, OK, text, progress=round(share, 3))

    def _watch_gate(self, request: Request, command: Twist) -> None:
        gate, now_ns = self.gate, self.simulation.now_ns
        if gate.blockage != self._blockage and gate.blockage:
            LOG.info(gate.blockage)
        self._blockage = gate.blockage
        if (status := (gate.armed, gate.reason)) == self._gate_status:
            return
        self._gate_status = status
        self.simulation.interventions.on_stop(now_ns / NS_PER_S, gate.reason == BY_OPERATOR)
        if self._bag and self._bag.write_gate(now_ns, state := gate.state(now_ns)):
            self._bag.write_diagnosis(now_ns, f"{self._namespace}/safety_gate", *state.diagnosis)

    def close(self) -> None:
        if self._bag and self._bag.failed:
            return  # The disk is full, and that is the error to report.
        try:
            self._autosave.close()
            self.outcome = self.simulation.finish()
        finally:
            if self._bag:
                self._bag.close(self.outcome)
