"""What `bbd tutor` asks, and does with each answer."""

from typing import Any

from bbd_controller.cli import terminal
from bbd_controller.core.errors import UserError
from bbd_controller.recording.demonstration_folder import Demonstration, DemonstrationFolder

_KEEP, _REDO, _QUIT = ("", "k", "keep", "y", "yes"), ("r", "redo", "n", "no"), ("q", "quit")


class TutorPrompts:
    def __init__(self, lesson: DemonstrationFolder) -> None:
        self._lesson, self._name = lesson, lesson.next_name()
        self.take: Demonstration | None = None
        self.is_over = False

    @property
    def question(self) -> str:
        if self.take is None:
            return f"Enter records {self._name}. Or type another name, or q to finish."
        if self.take.is_open:
            return f"Recording {self._name}. Enter ends it."
        return f"{self.take.summary()} Enter keeps it; r drops it, to redo."

    def on_reading(self, topic: str, reading: Any, time_ns: int) -> None:
        if self.take and self.take.is_open:
            self.take.add(topic, reading, time_ns)

    def answer(self, line: str) -> None:
        take, word = self.take, line.strip().lower()
        if take and take.is_open:
            take.close()
        elif word in _QUIT:
            self.is_over = True
        elif take is None:
            self._begin(line.strip() or self._name)
        elif word in _KEEP:
            self._lesson.keep(take)
            self.take, self._name = None, self._lesson.next_name()
        elif word in _REDO:
            self._lesson.discard(take)
            self.take = None

    def _begin(self, name: str) -> None:
        try:
            self.take, self._name = self._lesson.begin(name), name
        except UserError as error:
            terminal.remark(f"Not recording: {error}.")
