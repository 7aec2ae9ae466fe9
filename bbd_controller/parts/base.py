"""The interface of parts, and the random draws that place them."""

from collections.abc import Sequence
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from bbd_controller.core.adapter import InputAdapter
from bbd_controller.core.scene import Beam, Handle
from bbd_controller.core.seeds import uniform
from bbd_controller.kernels.compiler import Block, do_nothing
from bbd_controller.kernels.population import Layout, Values

Number: TypeAlias = float | np.ndarray  # An array has an entry for each trial.
Colour: TypeAlias = tuple[float, float, float]


class Draw:
    """The `draw` that a task's `parts` is given.

    Each method returns an array with a number for each trial, from that trial's seed alone.
    """

    def __init__(self, seeds: ArrayLike) -> None:
        self.seeds = np.atleast_1d(np.asarray(seeds, np.uint64))
        self._draws = 0

    def uniform(self, low: Number = 0.0, high: Number = 1.0) -> np.ndarray:
        """Draw uniformly between two values."""
        self._draws += 1
        return np.asarray(low + (high - low) * uniform(self.seeds, f"draw {self._draws}")[0])

    def normal(self, mean: Number = 0.0, deviation: Number = 1.0) -> np.ndarray:
        """Draw from a normal distribution."""
        return np.asarray(mean + deviation * ndtri(self.uniform(1e-15, 1)))

    def choice(self, options: Sequence[float]) -> np.ndarray:
        """Draw one of some numbers, each as likely."""
        return np.asarray(np.asarray(options, float)[self.uniform(0, len(options)).astype(int)])


def by_trial(value: Any, trials: int) -> np.ndarray:
    """Return a field's first value with trials last. A list gives the field a shape."""
    if isinstance(value, list | tuple):
        return np.stack([by_trial(entry, trials) for entry in value])
    array = np.asarray(value)
    if array.dtype.kind not in "biuf" or array.shape not in ((), (trials,)):
        raise ValueError("should be a number, an array from `draw`, or a list of those")
    if np.isnan(array).any():
        raise ValueError("should not be NaN")
    return np.broadcast_to(array, trials)


class Part:
    """The base class of parts: fields and equations that a task can include.

    A subclass may define three equations of `(self, world)`. `begin` runs before the first tick,
    `sense` before the brain's step, and `step` after the robot has moved.

    Args:
        **fields: The first value of each of its fields.

    Examples:
        ```python
        class Battery(Part):
            @equation
            def step(self, world):
                self.charge -= abs(world.left_mps + world.right_mps) * world.dt_s

        Battery(charge=10)
        ```
    """

    begin: ClassVar[Any] = do_nothing
    sense: ClassVar[Any] = do_nothing
    step: ClassVar[Any] = do_nothing
    # The field that its adapter's topic carries, from the task's block; {} is the part's name.
    reading: ClassVar[str] = ""

    def __init__(self, **fields: Any) -> None:
        self.fields = fields

    def values(self, name: str, config: Any, seeds: np.ndarray) -> Values:
        values = {}
        for field, value in self.fields.items():
            try:
                values[field] = by_trial(value, len(seeds))
            except ValueError as error:
                raise ValueError(f"{field} {error}") from None
        return values

    def layout(self, values: Values) -> Layout:
        return {field: np.shape(value)[:-1] for field, value in values.items()}  # type: ignore[arg-type]

    def adapter(self, name: str, config: Any) -> InputAdapter | None:
        """Return what turns its reading into a brain's channel, if it is a sensor."""
        return None

    def published(self, reading: np.ndarray) -> Any:
        """Return its field as the topic's reading."""
        return reading.copy()

    def handle(self, name: str, own: Block) -> Handle | None:
        """Return the object to draw. Dragging it sets `x_m` and `y_m`."""
        return None

    def beams(self, own: Block, world: Block) -> list[Beam]:
        return []
