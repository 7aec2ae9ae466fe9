"""The brain's, the gate's and the recorder's parts of a simulated tick, without ROS."""

from pathlib import Path

from bbd_controller.core.errors import Failure
from bbd_controller.core.log import LOG
from bbd_controller.core.signals import NS_PER_S, Outcome
from bbd_controller.recording.ticks import TickRecorder
from bbd_controller.runtime.autosave import Autosave
from bbd_controller.runtime.bags import open_bag
from bbd_controller.runtime.episode import answer
from bbd_controller.runtime.setup import Setup
from bbd_controller.runtime.simulated_hearing import TickedHearing
from bbd_controller.runtime.simulation import Simulation
from bbd_controller.safety.gate import BY_OPERATOR, Gate


class InProcessRun:
    def __init__(self, setup: Setup, seed: int, folder: Path, record: bool) -> None:
        _, self._runner = setup.load(seed)
        self.brain = self._runner.brain
        self.gate = Gate(setup.config, setup.config.period_ns, armed=True)
        self._gate_name = f"{setup.namespace}/safety_gate"
        self.simulation = Simulation(setup, seed, folder)
        self._hearing = TickedHearing(setup.config) if setup.hears_beacon else None
        self._keeper = Autosave(setup, seed, folder, self._runner)
        self._bag = open_bag(setup, seed, folder, 0) if record else None
        self._blockage = ""
        self._records: list[bytes] = []
        if self._bag:
            self.simulation.follow_scene(self._bag.write_scene)
            self._runner.tick_recorder = TickRecorder(self._runner.brain, self._records.append)

    def tick(self) -> None:
        simulation = self.simulation
        if self._hearing and simulation.sound is not None:
            simulation.take_range(self._hearing.hear(simulation.sound, simulation.now_ns))
        now_ns, readings, gate = simulation.now_ns, simulation.readings, self.gate
        request, command = answer(self._runner, gate, readings, now_ns)
        if self._bag:
            record = self._records.pop() if self._records else b""
            self._bag.write_simulated_tick(now_ns, readings, record, request.twist, command)
            self._bag.write_effectors(now_ns, gate.effectors)
            if self._bag.write_gate(now_ns, state := gate.state(now_ns)):
                self._bag.write_diagnosis(now_ns, self._gate_name, *state.diagnosis)
        if gate.blockage != self._blockage and gate.blockage:
            LOG.info(gate.blockage)
        self._blockage = gate.blockage
        if gate.faulted:
            raise Failure(f"the gate stopped the robot: {gate.reason}")
        simulation.interventions.take_stop(now_ns / NS_PER_S, gate.reason == BY_OPERATOR)
        simulation.advance(request, command, gate.effectors)
        self._keeper.save_if_due()

    def close(self) -> None:
        if self._bag and self._bag.failed:
            return  # The disk is full, and that is the error to tell.
        outcome: Outcome | None = None
        try:
            self._keeper.close()
            outcome = self.simulation.finish()
        finally:
            if self._bag:
                self._bag.close(outcome)
