"""Writes the bag of a run."""

import json
from collections.abc import Callable, Container, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from bbd_controller.core import signals
from bbd_controller.core.scene import SCENE_JSON, SCENE_TOPIC, Scene
from bbd_controller.core.signals import GateState, Mount, Readings, Twist
from bbd_controller.messages import cdr, conversions, images
from bbd_controller.messages.cdr_layout import stamped_encoder
from bbd_controller.messages.sensors import JOINTS, MessageType, default_type
from bbd_controller.recording import manifest
from bbd_controller.recording.manifest import Run
from bbd_controller.recording.writer import JPEG, BagWriter

_STREAMS = {
    manifest.TICKS: cdr.OCTETS,
    manifest.REQUESTED: cdr.COMMAND,
    manifest.APPLIED: cdr.COMMAND,
    manifest.GATE_STATE: cdr.STRING,
    manifest.DIAGNOSTICS: cdr.DIAGNOSTICS,
    "tf": cdr.TRANSFORMS,
}
_LATCHED = {
    manifest.MANIFEST: cdr.STRING,
    manifest.BRAIN_FILE: cdr.OCTETS,
    manifest.OUTCOME: cdr.STRING,
    "tf_static": cdr.TRANSFORMS,
    "robot_description": cdr.STRING,
}
_TRAJECTORY, _TRANSFORM = "joint_trajectory", "geometry_msgs/msg/TransformStamped"
# Paths of this computer, and what the manifest has already.
_NOT_KEPT = ("out", "bag", "picture", "subject", "config")
# Images are small and infrequent, for viewing only. The ticks hold the brain's exact inputs.
_PICTURE_EVERY_NS, _PICTURE_COLUMNS = 190_000_000, 160


class RunBag(BagWriter):
    """Topics are named without the namespace. Times are on the run's clock."""

    def __init__(
        self,
        folder: Path,
        run: Run,
        message_type: Callable[[str], MessageType] = default_type,
        joint_names: Container[str] = (),
    ) -> None:
        super().__init__(folder, run.manifest.topic(""))
        self._message_type, self._joint_names = cache(message_type), joint_names
        for name, type_name in (_STREAMS | _LATCHED).items():
            self.add_topic(name, type_name, latched=name in _LATCHED)
        self._picture_due_ns = 0
        self._effectors: Mapping[str, float] = {}
        self._joints: Mapping[str, float] = {}
        self._trajectory, self._point = map(cdr.blank, (cdr.TRAJECTORY, f"{cdr.TRAJECTORY}Point"))
        self._encode_command = stamped_encoder(cdr.blank(cdr.COMMAND), conversions.write_command)
        moving = cdr.blank(cdr.TRANSFORMS)
        moving.transforms.append(base := cdr.blank(_TRANSFORM))
        self._encode_base = stamped_encoder(moving, conversions.write_base, base)
        self._gate: GateState | None = None
        self.write(manifest.MANIFEST, run.start_ns, cdr.text(run.manifest.model_dump_json()))
        self.write(manifest.BRAIN_FILE, run.start_ns, cdr.octets(run.brain.to_bytes()))
        self.flush()

    def write_command(self, name: str, time_ns: int, twist: Twist) -> None:
        self.write(name, time_ns, self._encode_command(time_ns, twist))

    def write_image(self, time_ns: int, read: Callable[[], np.ndarray | None]) -> None:
        if time_ns >= self._picture_due_ns and (whole := read()) is not None:
            self._picture_due_ns = time_ns + _PICTURE_EVERY_NS
            picture = images.shrunk(whole, _PICTURE_COLUMNS)
            self.write_reading(manifest.PICTURES, JPEG, time_ns, picture)

    def write_effectors(self, time_ns: int, positions: Mapping[str, float]) -> None:
        """Record the targets that the gate passed, if they have changed."""
        if not positions:
            return
        joints, others = conversions.split_joints(positions, self._joint_names)
        if others and others != self._effectors:
            self.write_reading(manifest.EFFECTORS, JOINTS, time_ns, others)
            self._effectors = others
        if joints and joints != self._joints:
            self.add_topic(_TRAJECTORY, cdr.TRAJECTORY)
            conversions.set_trajectory(self._trajectory, self._point, joints, time_ns)
            self.write(_TRAJECTORY, time_ns, cdr.encode(self._trajectory))
            self._joints = joints

    def write_gate(self, time_ns: int, state: GateState) -> bool:
        """Record the gate's state if it has changed, and return whether it has."""
        last, self._gate = self._gate, state
        has_changed = last is None or _recorded_fields(last) != _recorded_fields(state)
        if has_changed:
            self.write(manifest.GATE_STATE, time_ns, cdr.text(conversions.GATE_STATE.write(state)))
        return has_changed

    def write_scene(self, scene: Scene) -> None:
        self.add_topic(SCENE_TOPIC, cdr.STRING)
        self.write(SCENE_TOPIC, scene.time_ns, cdr.text(SCENE_JSON.write(scene)))

    def write_body(self, description: str, mounts: list[Mount]) -> None:
        """Describe a simulated robot, so that RViz can show the bag."""
        fixed = cdr.blank(cdr.TRANSFORMS)
        for mount in mounts:
            transform = cdr.blank(_TRANSFORM)
            fixed.transforms.append(conversions.set_transform(transform, mount, self._last_ns))
        self.write("tf_static", self._last_ns, cdr.encode(fixed))
        self.write("robot_description", self._last_ns, cdr.text(description))

    def write_simulated_tick(
        self, now_ns: int, readings: Readings, record: bytes, requested: Twist, applied: Twist
    ) -> None:
        """`record` is empty if the brain was held."""
        for topic, reading in readings.items():
            if topic == signals.IMAGE_TOPIC:
                self.write_image(now_ns, partial(readings.get, topic))
            elif topic != signals.AUDIO_TOPIC:
                self.write_reading(topic, self._message_type(topic), now_ns, reading)
        self.write("tf", now_ns, self._encode_base(now_ns, readings[signals.ODOMETRY_TOPIC]))
        if record:
            self.write(manifest.TICKS, now_ns, cdr.octets(record))
        self.write_command(manifest.REQUESTED, now_ns, requested)
        self.write_command(manifest.APPLIED, now_ns, applied)
        self.flush_if_due()

    def write_diagnosis(
        self, time_ns: int, node: str, level: int, text: str, **values: object
    ) -> None:
        message = cdr.blank(cdr.DIAGNOSTICS)
        status = cdr.blank("diagnostic_msgs/msg/DiagnosticStatus")
        status.level, status.name, status.message = level, node, text
        for key, value in values.items():
            status.values.append(pair := cdr.blank("diagnostic_msgs/msg/KeyValue"))
            pair.key, pair.value = key, str(value)
        message.status.append(status)
        conversions.set_stamp(message.header.stamp, time_ns)
        self.write(manifest.DIAGNOSTICS, time_ns, cdr.encode(message))

    def close(self, outcome: Mapping[str, Any] | None = None) -> None:
        if outcome is not None and not self.failed:
            kept = {key: value for key, value in outcome.items() if key not in _NOT_KEPT}
            self.write(manifest.OUTCOME, self._last_ns, cdr.text(json.dumps(kept)))
        super().close()


def _recorded_fields(state: GateState) -> tuple[bool, str, str]:
    return state.armed, state.reason, "" if state.armed else state.delivery
