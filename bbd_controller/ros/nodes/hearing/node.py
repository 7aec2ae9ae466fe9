"""The `hearing` node: publishes `beacon/range` while the beacon is tracked, and `audio`."""

import math
import time
from contextlib import ExitStack

import numpy as np
from sensor_msgs.msg import Image
from std_msgs.msg import String

from bbd_controller.adapters.hearing import Listener
from bbd_controller.adapters.hearing.method import FRAMES_PER_S
from bbd_controller.core.profile import Profile
from bbd_controller.core.robot import is_simulated
from bbd_controller.core.signals import AUDIO_TOPIC, RANGE_TOPIC, STILL, Audio
from bbd_controller.drivers.microphone import Microphone, open_microphone
from bbd_controller.messages import conversions
from bbd_controller.messages.images import read_audio
from bbd_controller.ros import messages, topics
from bbd_controller.ros.answers import Answers
from bbd_controller.ros.executor import Polled
from bbd_controller.ros.host import Host
from bbd_controller.ros.nodes.hearing.nao_microphone import NaoMicrophone
from bbd_controller.ros.onboard_node import StatusPublisher, declare_robot
from bbd_controller.ros.parameters import declare
from bbd_controller.ros.raw_topics import SensorPublisher

_PERIOD_S = 1 / FRAMES_PER_S
_STATE_PERIOD_S = 3 * _PERIOD_S  # So that the node wakes once for both.
_NAO_SETTLES_S = 2.0
_AUDIO_PERIOD_S, _AUDIO_LENGTH_S = 0.1, 0.25  # The period and the length of `audio` messages.


def start(host: Host) -> "_HearingNode":
    simulated = is_simulated(declare_robot(host))
    return _SimulationHearingNode(host) if simulated else _RobotHearingNode(host)


class _HearingNode:
    def __init__(self, host: Host) -> None:
        self._host, self._exits = host, ExitStack()
        self._send = SensorPublisher(host.node, RANGE_TOPIC).publish

    def close(self) -> None:
        self._exits.close()


class _RobotHearingNode(_HearingNode):
    def __init__(self, host: Host) -> None:
        super().__init__(host)
        profile, node = declare(host.node, Profile), host.node
        self._timeout_s, self._sent_s = profile.limits.sensor_timeout_s, -math.inf
        self._still, self._walks, self._armed_s = True, profile.walks, -math.inf
        self._status = StatusPublisher(host, "tracking the beacon")
        self._state = node.create_publisher(String, topics.HEARING_STATE, topics.RELIABLE)
        self._gate_states = Polled(node, String, topics.GATE_STATE, topics.BEST_EFFORT)
        self._microphone: Microphone
        if profile.uses_nao_microphones:
            self._microphone = NaoMicrophone(host)
        else:
            name = profile.devices.microphone
            self._microphone = self._exits.enter_context(open_microphone(name))
        self._listener = Listener(profile.hearing, self._microphone.rate_hz)
        self._latest, self._is_new = np.zeros(0, np.float32), False
        if profile.base.driver != "nao":  # On a NAO, the driver publishes `audio`.
            self._audio = node.create_publisher(Image, AUDIO_TOPIC, topics.RELIABLE)
            host.every(_AUDIO_PERIOD_S, self._publish_audio)
        host.every(_PERIOD_S, self._listen)
        host.every(_STATE_PERIOD_S, self._publish_state)

    def _on_gate(self, message: String) -> None:
        if not (state := conversions.GATE_STATE.read(message.data)):
            return
        self._still = state.command == STILL
        if self._walks:  # A NAO moves its head even with a zero twist, and is slow to stop.
            self._armed_s = time.monotonic() if state.armed else self._armed_s
            self._still = time.monotonic() - self._armed_s > _NAO_SETTLES_S

    def _listen(self) -> None:
        for message in self._gate_states.take():
            self._on_gate(message)
        samples, lost = self._microphone.read()
        if lost:
            self._listener.mark_gap()
        if not len(samples):
            return
        if ranges_m := self._listener.hear(samples, self._still):
            self._send(ranges_m[-1], self._host.stamp_ns())
            self._sent_s = time.monotonic()
        length = round(_AUDIO_LENGTH_S * self._microphone.rate_hz)
        self._latest, self._is_new = np.concatenate([self._latest, samples])[-length:], True

    def _publish_audio(self) -> None:
        if self._is_new and self._audio.get_subscription_count():
            samples = (np.nan_to_num(self._latest).clip(-1, 1) * 32767).astype(np.int16)
            audio = Audio(samples, self._microphone.rate_hz)
            self._audio.publish(messages.sensor(AUDIO_TOPIC, audio, self._host.stamp_ns()))
        self._is_new = False

    def _publish_state(self) -> None:
        """Publish why no range is available, so the operator knows why the gate will not arm."""
        problem = ""
        if time.monotonic() - self._sent_s > self._timeout_s:
            problem = self._microphone.problem or self._listener.status
        self._state.publish(String(data=problem))
        self._status.update(problem)


class _SimulationHearingNode(_HearingNode):
    """In simulation: one range per audio message, repeated if the simulator resends that."""

    def __init__(self, host: Host) -> None:
        # Only now, because a robot has no use for the simulator that it imports.
        from bbd_controller.runtime.simulated_hearing import HearingSettings, TickedHearing

        super().__init__(host)
        self._hearing = TickedHearing(declare(host.node, HearingSettings))
        self._ranges_m: Answers[float] = Answers()
        host.node.create_subscription(Image, AUDIO_TOPIC, self._on_sound, topics.BEST_EFFORT)
        StatusPublisher(host, "listening to the simulator").update("")

    def _on_sound(self, message: Image) -> None:
        now_ns = conversions.stamp_ns(message)
        if now_ns > next(reversed(self._ranges_m), -math.inf):
            self._host.run_time_ns = max(now_ns, 0)
            self._ranges_m.keep(now_ns, self._hearing.hear(read_audio(message), now_ns))
        if now_ns in self._ranges_m:
            self._send(self._ranges_m[now_ns], now_ns)
