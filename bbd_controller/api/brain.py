"""The brain that `evolve`, `train` and `load` return."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from bbd_controller.api.output import file_to_write
from bbd_controller.api.table import Table
from bbd_controller.core.brain_file import BrainFile, load_brain, save_brain
from bbd_controller.core.errors import UserError, os_errors_as_failures
from bbd_controller.experiments import BRAIN_FILE
from bbd_controller.learning import evolution_log
from bbd_controller.learning.evolution import fitness_history
from bbd_controller.runtime.naming import PathLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Code(NamedTuple):
    """The user's class that a brain's parameters are for, if any."""

    type: Any = None
    name: str = ""


@dataclass(frozen=True, repr=False, eq=False)
class Brain(BrainFile):
    """The contents of a brain file. Pass it as `brain` to `evaluate`, `sweep`, `run` or `replay`.

    Attributes:
        arrays: Its parameters, by name.
        header: Its family, its channels, and in `origin` how it was made.
        code: Your class, if the parameters are for one.
        metrics: What the evolution or training reported, such as `fitness` or `error`.
        history: An evolution's fitness, with a row for each generation.
        path: Its file, if it has one.
    """

    metrics: dict[str, Any] = field(default_factory=dict)
    history: Table = field(default_factory=Table)
    path: Path | None = None
    code_name: str = ""  # How a command names the class.

    @classmethod
    def from_folder(
        cls, folder: Path, metrics: dict[str, Any], code: Code, is_kept: bool = True
    ) -> "Brain":
        """Return the result of the evolution or training that ran in a folder."""
        file, log = load_brain(folder / BRAIN_FILE), folder / evolution_log.FILE_NAME
        history = Table(fitness_history(log) if log.exists() else {})
        path = folder / BRAIN_FILE if is_kept else None
        return cls(file.header, file.arrays, code.type, metrics, history, path, code.name)

    @property
    def name(self) -> str:
        """The file name that a bag records for it."""
        return self.path.name if self.path and self.path.suffix == ".npz" else BRAIN_FILE

    def save(self, path: PathLike) -> None:
        """Write a brain file, which `--brain` and `load` take. It replaces any file there."""
        with os_errors_as_failures():
            save_brain(file_to_write(path), self)

    def figure(self) -> "Figure":
        """Return the fitness curve of the evolution that made it."""
        from bbd_controller.analysis.fitness_figures import draw_evolution

        if not self.history:
            raise UserError("only a brain from `evolve`, or from its folder, has a fitness curve")
        return draw_evolution(str(self.header.origin.get("command", "")), self.history)

    def __repr__(self) -> str:
        header = self.header
        inputs, outputs = (
            ", ".join(channel.name for channel in side) for side in (header.inputs, header.outputs)
        )
        facts = [header.source.name if header.source else header.family]
        facts += [f"{inputs} -> {outputs}"] * bool(inputs or outputs)
        facts += [f"{k} {v:.4g}" for k, v in self.metrics.items() if isinstance(v, float)]
        return f"<Brain: {'; '.join(facts)}>"
