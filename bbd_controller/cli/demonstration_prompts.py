"""The prompts of `bbd tutor`, and the handling of each answer."""

from typing import Any

from bbd_controller.api import terminal
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import JOINTS_TOPIC
from bbd_controller.recording.demonstration_folder import (
    DemonstrationFolder,
    DemonstrationRecording,
)

_KEEP, _REDO, _QUIT = ("", "k", "keep", "y", "yes"), ("r", "redo", "n", "no"), ("q", "quit")


class DemonstrationPrompts:
    def __init__(self, dataset: DemonstrationFolder) -> None:
        self._dataset, self._name = dataset, dataset.next_name()
        self.recording: DemonstrationRecording | None = None
        self.is_over = self.has_asked = False
        self._topics = {JOINTS_TOPIC: None}  # And the camera, once it has been heard.

    @property
    def question(self) -> str:
        if self.recording is None:
            return f"Enter records {self._name}. Or type another name, or q to finish."
        if self.recording.is_open:
            return f"Recording {self._name}. Enter ends it."
        return f"{self.recording.summary(self._topics)} Enter keeps it; r drops it, to redo."

    def ask(self) -> None:
        if not self.has_asked:
            terminal.notify(self.question)
        self.has_asked = True

    def on_reading(self, topic: str, reading: Any, time_ns: int) -> None:
        self._topics[topic] = None
        if self.recording and self.recording.is_open:
            self.recording.add(topic, reading, time_ns)

    def answer(self, line: str) -> None:
        recording, word = self.recording, line.strip().lower()
        self.has_asked = False
        if recording and recording.is_open:
            recording.close()
        elif word in _QUIT:
            self.is_over = True
        elif recording is None:
            self._begin(line.strip() or self._name)
        elif word in _KEEP:
            self._dataset.keep(recording)
            self.recording, self._name = None, self._dataset.next_name()
        elif word in _REDO:
            self._dataset.discard(recording)
            self.recording = None

    def _begin(self, name: str) -> None:
        try:
            self.recording, self._name = self._dataset.begin(name), name
        except UserError as error:
            terminal.notify(f"Not recording: {error}.")
