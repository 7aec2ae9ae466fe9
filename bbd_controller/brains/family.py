"""The base class of every brain family."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

from bbd_controller.core.brain import Channel, Probed, Signals, Tunable
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import Settings, changed, flatten


class Family(Probed, Tunable):
    """An instance is one live brain. The class says how its family is tuned."""

    tuning_type: ClassVar[type[Settings]]  # The `tuning.*` settings. Each has a default.
    inputs: tuple[Channel, ...]
    outputs: tuple[Channel, ...]

    def __init__(self, file: BrainFile, dt_s: float) -> None:
        self.inputs, self.outputs, self._dt_s = file.header.inputs, file.header.outputs, dt_s
        self._tuning: Any = self.tuning_for(file)()
        self.tuning = flatten(self._tuning)

    @classmethod
    def from_file(cls, file: BrainFile, dt_s: float) -> "Family":
        return cls(file, dt_s)

    @classmethod
    def tuning_for(cls, file: BrainFile) -> type[Settings]:
        return cls.tuning_type

    @abstractmethod
    def reset(self, seed: int) -> None: ...

    @abstractmethod
    def step(self, inputs: Signals) -> Signals: ...

    def tune(self, changes: Mapping[str, Any]) -> None:
        tuning = changed(self._tuning, changes, "tuning")
        self._apply_tuning(tuning)
        self._tuning, self.tuning = tuning, flatten(tuning)

    def _apply_tuning(self, tuning: Any) -> None:
        """Raises UserError, before it changes anything, if the tuning does not fit this brain."""
        raise NotImplementedError
