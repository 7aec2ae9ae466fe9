"""A folder of demonstrations. Each stays in `unconfirmed` until it is kept, so none is lost."""

import itertools
import re
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any

from bbd_controller.core.errors import UserError
from bbd_controller.core.files import remove_if_empty
from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC, NS_PER_S
from bbd_controller.messages.sensors import JOINTS
from bbd_controller.recording.manifest import PICTURES, RECORDED
from bbd_controller.recording.writer import JPEG, BagWriter

UNCONFIRMED = "unconfirmed"
_NAME = re.compile(r"\w[\w .+-]{0,59}")
_MAX_GAP_S = {JOINTS_TOPIC: 0.2, IMAGE_TOPIC: 0.5}


class DemonstrationRecording:
    def __init__(self, folder: Path) -> None:
        self.folder, self._writer = folder, BagWriter(folder, f"/{RECORDED}/")
        self._writer.add_topic(JOINTS_TOPIC, JOINTS.type_name)
        self._writer.add_topic(PICTURES, JPEG.type_name)
        self._counts = dict.fromkeys(_MAX_GAP_S, 0)
        self._gaps_s = dict.fromkeys(_MAX_GAP_S, 0.0)
        self._first_s: float | None = None
        self._last_s: dict[str, float] = {}
        self.is_open = True

    def add(self, topic: str, reading: Any, time_ns: int) -> None:
        if topic == JOINTS_TOPIC:
            self._writer.write_reading(JOINTS_TOPIC, JOINTS, time_ns, reading)
            self._writer.flush_if_due()
        else:
            self._writer.write_reading(PICTURES, JPEG, time_ns, reading)
        time_s = time_ns / NS_PER_S
        self._first_s = time_s if self._first_s is None else self._first_s
        gap_s = time_s - self._last_s.get(topic, self._first_s)
        self._gaps_s[topic], self._last_s[topic] = max(self._gaps_s[topic], gap_s), time_s
        self._counts[topic] += 1

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self._writer.close()

    def summary(self, topics: Collection[str]) -> str:
        first_s = self._first_s or 0.0
        end_s = max(self._last_s.values(), default=first_s)
        poses, images = self._counts.values()
        seen = f", {images} images" * (IMAGE_TOPIC in topics)
        text = f"{self.folder.name}: {end_s - first_s:.1f} s, {poses} poses{seen}."
        for topic in topics:
            longest_s = _MAX_GAP_S[topic]
            gap_s = max(self._gaps_s[topic], end_s - self._last_s.get(topic, first_s))
            text += f" It has a gap of {gap_s:.1f} s in {topic}." if gap_s > longest_s else ""
        return text


class DemonstrationFolder:
    def __init__(self, folder: Path) -> None:
        self.folder, self._unconfirmed = folder, folder / UNCONFIRMED
        self.kept: list[str] = []

    def _is_taken(self, name: str) -> bool:
        return (self.folder / name).exists() or (self._unconfirmed / name).exists()

    def next_name(self) -> str:
        return next(n for i in itertools.count(1) if not self._is_taken(n := f"take-{i}"))

    def begin(self, name: str) -> DemonstrationRecording:
        if not _NAME.fullmatch(name) or name.lower() == UNCONFIRMED:
            raise UserError("a name may have up to 60 letters, digits, spaces and . + - _")
        if self._is_taken(name):
            raise UserError(f"{self.folder} has a demonstration {name} already")
        self._unconfirmed.mkdir(parents=True, exist_ok=True)
        return DemonstrationRecording(self._unconfirmed / name)

    def keep(self, recording: DemonstrationRecording) -> None:
        recording.folder.rename(self.folder / recording.folder.name)
        self.kept.append(recording.folder.name)
        remove_if_empty(self._unconfirmed)

    def discard(self, recording: DemonstrationRecording) -> None:
        shutil.rmtree(recording.folder)
        remove_if_empty(self._unconfirmed)
