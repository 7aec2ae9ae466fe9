"""What `run` returns: a run's folder, read as it is needed."""

import json
import shutil
import warnings
import weakref
from functools import cached_property
from itertools import repeat
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from bbd_controller.analysis.series import Fields
from bbd_controller.analysis.tables import all_series
from bbd_controller.api.brain import Brain
from bbd_controller.api.session import session
from bbd_controller.api.table import Table
from bbd_controller.core.brain import Probed
from bbd_controller.core.brain_file import BrainFile, load_brain
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import BAG_FOLDER, OUTCOME_FILE, SUBJECT_FILE, output_dir
from bbd_controller.recording.bag import Bag
from bbd_controller.recording.manifest import read_run
from bbd_controller.recording.replay import Replayer, recorded_stretches
from bbd_controller.runtime.naming import PathLike
from bbd_controller.runtime.observer import TABLE, Observer

_PATH_KEYS = "out", "bag", "picture", "subject"  # Of an outcome.


class RunResult:
    """A finished run. Pass it to `replay`. A notebook shows it as its picture.

    Attributes:
        outcome: What `bbd run --json` prints: the task's result, a `summary`, and every setting.
        folder (Path | None): Where its files are; None if they last only as long as this object.
    """

    def __init__(
        self,
        folder: Path,
        given: BrainFile | None,
        scratch: TemporaryDirectory[str] | None = None,
        undrawn: Observer | None = None,
    ) -> None:
        self._folder, self.given = folder, given  # A user's class, since a bag holds no code.
        if scratch:
            weakref.finalize(self, scratch.cleanup)
        self.folder, self._undrawn = None if scratch else folder, undrawn
        try:
            self.outcome: dict[str, Any] = dict(json.loads((folder / OUTCOME_FILE).read_bytes()))
        except (ValueError, TypeError):
            raise UserError(f"{folder / OUTCOME_FILE} is damaged") from None
        self._picture = folder / Path(str(self.outcome.get("picture"))).name
        self.outcome |= {key: None for key in _PATH_KEYS if scratch and key in self.outcome}

    @cached_property
    def trajectory(self) -> Table:
        """A row for each tick: `time_s`, and for a wheeled robot its pose and its command."""
        table = Table.read_csv(self._folder / TABLE)
        return Table((name, column.astype(float)) for name, column in table.items())

    @property
    def bag(self) -> Path:
        """The folder of its rosbag."""
        if not (path := self._folder / BAG_FOLDER).exists():
            raise UserError("this needs the run's bag, and none was recorded")
        return path

    @cached_property
    def probes(self) -> dict[str, np.ndarray]:
        """The brain's inner state after each tick, with ticks first, and their `time_s`.

        It is found by replaying the bag on first use, and is all held in memory. A tick that does
        not replay is left out, with a warning.
        """
        columns: dict[str, tuple[np.ndarray, bytearray]] = {}  # A first row, and all rows' bytes.
        ticks = 0
        with session():
            if (run := read_run(bag := Bag(self.bag), self.given)) is None:
                raise UserError(f"{self.bag} is damaged: it holds no brain")
            replayer = Replayer(run)
            probes = replayer.brain.probes if isinstance(replayer.brain, Probed) else dict
            for stretch in recorded_stretches(bag, run, replayer):
                for index in replayer.follow(stretch, repeat(True)):
                    ticks += 1
                    for name, value in {**probes(), "time_s": stretch.times_s[index]}.items():
                        row = np.asarray(value)
                        columns.setdefault(name, (row, bytearray()))[1].extend(row.tobytes())
        if not replayer.verdict.identical:
            warnings.warn(str(replayer.verdict), stacklevel=3)
        return {
            name: np.frombuffer(data, row.dtype).reshape(ticks, *row.shape)
            for name, (row, data) in columns.items()
        }

    @cached_property
    def series(self) -> dict[str, Fields]:
        """Every topic in the bag, and the brain's inputs and outputs: `series["odom"]["x_m"]`."""
        with session():
            return all_series(self.bag, self.given)

    @property
    def subject(self) -> Brain | None:
        """The brain as it was at the end, if it is one that learns as it runs."""
        if not (path := self._folder / SUBJECT_FILE).exists():
            return None
        file = load_brain(path)
        return Brain(file.header, file.arrays, path=self.folder and path)

    def save(self, folder: PathLike) -> None:
        """Copy the run's files to a folder, as `out` would have. Nothing is overwritten."""
        with session():
            self._draw()
            target = output_dir(Path(folder), "", [path.name for path in self._folder.iterdir()])
            shutil.copytree(self._folder, target, dirs_exist_ok=True)
            text, (old, new) = (target / OUTCOME_FILE).read_text("utf-8"), (self._folder, target)
            old_text, new_text = (json.dumps(str(path))[:-1] for path in (old, new))
            (target / OUTCOME_FILE).write_text(text.replace(old_text, new_text), "utf-8")

    def _draw(self) -> None:
        if self._undrawn:
            self._undrawn.save_picture()
        self._undrawn = None

    def __repr__(self) -> str:
        return f"<RunResult: {self.outcome.get('summary')}>"

    def _repr_png_(self) -> bytes | None:
        self._draw()
        is_png = self._picture.suffix == ".png" and self._picture.exists()
        return self._picture.read_bytes() if is_png else None
