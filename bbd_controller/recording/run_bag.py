"""Writes the bag of a run."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from bbd_controller.core.scene import SCENE_TOPIC, SCENE_UPDATE, SceneUpdate
from bbd_controller.core.signals import (
    AUDIO_TOPIC,
    IMAGE_TOPIC,
    ODOMETRY_TOPIC,
    GateState,
    Mount,
    Twist,
)
from bbd_controller.messages import cdr, conversions, images
from bbd_controller.messages.sensors import MessageType, default_type
from bbd_controller.recording import manifest
from bbd_controller.recording.manifest import Run
from bbd_controller.recording.writer import BagWriter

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
_TRAJECTORY = "joint_trajectory"
# Paths of this computer, and what the manifest has already.
_NOT_KEPT = ("out", "bag", "picture", "subject", "config")
# Images are small and infrequent, for viewing only. The ticks hold the brain's exact inputs.
_JPEG = MessageType(cdr.COMPRESSED, images.read_compressed, images.write_compressed)
_PICTURE_EVERY_NS, _PICTURE_COLUMNS = 190_000_000, 160


class RunBag:
    """Topics are named without the namespace. Times are on the run's clock."""

    def __init__(
        self, folder: Path, run: Run, message_type: Callable[[str], MessageType] = default_type
    ) -> None:
        self._message_type = message_type
        self._writer = BagWriter(folder)
        self._manifest = run.manifest
        self._names: dict[str, str] = {}
        self._blanks: dict[str, Any] = {}
        for name, type_name in (_STREAMS | _LATCHED).items():
            self.admit(name, type_name)
        self._picture_due_ns = 0
        self._effectors: Mapping[str, float] = {}
        self._joints: Mapping[str, float] = {}
        self._point = cdr.blank(f"{cdr.TRAJECTORY}Point")
        self._base = cdr.blank("geometry_msgs/msg/TransformStamped")
        self._gate: GateState | None = None
        self.start_ns = self._now_ns = now_ns = run.start_ns
        self.write(manifest.MANIFEST, now_ns, cdr.text(run.manifest.model_dump_json()))
        self.write(manifest.BRAIN_FILE, now_ns, cdr.octets(run.brain.to_bytes()))
        self._writer.flush()
        self.flush_if_due = self._writer.flush_if_due

    @property
    def failed(self) -> bool:
        return self._writer.failed

    def admit(self, name: str, type_name: str) -> None:
        """Add a topic, unless the bag has it."""
        if name not in self._names:
            self._names[name], self._blanks[name] = self._manifest.topic(name), cdr.blank(type_name)
            self._writer.add_topic(self._names[name], type_name, latched=name in _LATCHED)

    def write(self, name: str, time_ns: int, data: bytes) -> None:
        self._now_ns = max(self._now_ns, time_ns)
        self._writer.write(self._names[name], time_ns, data)

    def write_command(self, name: str, time_ns: int, twist: Twist) -> None:
        conversions.set_command(self._blanks[name], twist, time_ns)
        self.write(name, time_ns, cdr.encode(self._blanks[name]))

    def _write_sensor(self, name: str, sensor: MessageType, time_ns: int, reading: Any) -> None:
        self.admit(name, sensor.type_name)
        sensor.write(message := self._blanks[name], reading)
        conversions.set_stamp(message.header.stamp, time_ns)
        self.write(name, time_ns, cdr.encode(message))

    def write_picture(self, time_ns: int, read: Callable[[], np.ndarray | None]) -> None:
        if time_ns >= self._picture_due_ns and (whole := read()) is not None:
            self._picture_due_ns = time_ns + _PICTURE_EVERY_NS
            picture = images.shrunk(whole, _PICTURE_COLUMNS)
            self._write_sensor(manifest.PICTURES, _JPEG, time_ns, picture)

    def write_effectors(self, time_ns: int, positions: Mapping[str, float]) -> None:
        """Record the targets that the gate passed, if they have changed."""
        if not positions:
            return
        joints, others = conversions.part_joints(positions)
        if others and others != self._effectors:
            self.admit(manifest.EFFECTORS, cdr.JOINTS)
            conversions.set_effectors(self._blanks[manifest.EFFECTORS], others, time_ns)
            self.write(manifest.EFFECTORS, time_ns, cdr.encode(self._blanks[manifest.EFFECTORS]))
            self._effectors = others
        if joints and joints != self._joints:
            self.admit(_TRAJECTORY, cdr.TRAJECTORY)
            conversions.set_trajectory(self._blanks[_TRAJECTORY], self._point, joints, time_ns)
            self.write(_TRAJECTORY, time_ns, cdr.encode(self._blanks[_TRAJECTORY]))
            self._joints = joints

    def write_gate(self, time_ns: int, state: GateState) -> bool:
        """Record the gate's state if it has changed, and return whether it has."""
        last, self._gate = self._gate, state
        has_changed = last is None or _recorded_fields(last) != _recorded_fields(state)
        if has_changed:
            self.write(manifest.GATE_STATE, time_ns, cdr.text(conversions.GATE_STATE.write(state)))
        return has_changed

    def write_scene(self, scene: SceneUpdate) -> None:
        self.admit(SCENE_TOPIC, cdr.STRING)
        self.write(SCENE_TOPIC, scene.time_ns, cdr.text(SCENE_UPDATE.write(scene)))

    def write_body(self, description: str, mounts: list[Mount]) -> None:
        """Describe a simulated robot, so that RViz can show the bag."""
        fixed = cdr.blank(cdr.TRANSFORMS)
        for mount in mounts:
            transform = cdr.blank(self._base.__msgtype__)
            fixed.transforms.append(conversions.set_transform(transform, mount, self._now_ns))
        self.write("tf_static", self._now_ns, cdr.encode(fixed))
        self.write("robot_description", self._now_ns, cdr.text(description))

    def write_simulated_tick(
        self,
        now_ns: int,
        readings: Mapping[str, Any],
        record: bytes,
        requested: Twist,
        applied: Twist,
    ) -> None:
        """`record` is empty if the brain was held."""
        for topic, reading in readings.items():
            if topic == IMAGE_TOPIC:
                self.write_picture(now_ns, lambda: readings[IMAGE_TOPIC])
            elif topic != AUDIO_TOPIC:
                self._write_sensor(topic, self._message_type(topic), now_ns, reading)
        base = conversions.base_mount(readings[ODOMETRY_TOPIC])
        self._blanks["tf"].transforms = [conversions.set_transform(self._base, base, now_ns)]
        self.write("tf", now_ns, cdr.encode(self._blanks["tf"]))
        if record:
            self._blanks[manifest.TICKS].data = np.frombuffer(record, np.uint8)
            self.write(manifest.TICKS, now_ns, cdr.encode(self._blanks[manifest.TICKS]))
        self.write_command(manifest.REQUESTED, now_ns, requested)
        self.write_command(manifest.APPLIED, now_ns, applied)
        self.flush_if_due()

    def write_diagnosis(self, time_ns: int, node: str, level: int, text: str) -> None:
        message = cdr.blank(cdr.DIAGNOSTICS)
        status = cdr.blank("diagnostic_msgs/msg/DiagnosticStatus")
        status.level, status.name, status.message = level, node, text
        message.status.append(status)
        conversions.set_stamp(message.header.stamp, time_ns)
        self.write(manifest.DIAGNOSTICS, time_ns, cdr.encode(message))

    def close(self, outcome: Mapping[str, Any] | None) -> None:
        if outcome is not None and not self.failed:
            kept = {key: value for key, value in outcome.items() if key not in _NOT_KEPT}
            self.write(manifest.OUTCOME, self._now_ns, cdr.text(json.dumps(kept)))
        self._writer.close()


def _recorded_fields(state: GateState) -> tuple[bool, str, str]:
    return state.armed, state.reason, "" if state.armed else state.delivery
