"""Keeps the latest reading of each topic."""

from typing import Any

from bbd_controller.core.signals import JOINTS_TOPIC

_MAX_JOINTS = 1000  # Bounds the memory used if a publisher keeps inventing joint names.


def keep_latest(readings: dict[str, Any], topic: str, reading: Any) -> None:
    """Store a reading. Publishers may share `joint_states`, so other joints keep their values."""
    if topic == JOINTS_TOPIC and len(before := readings.get(topic, {})) < _MAX_JOINTS:
        reading = before | reading
    readings[topic] = reading
