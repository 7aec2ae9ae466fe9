"""The parts of one trial as plain Python sees them."""

from typing import Any

import numpy as np

from bbd_controller.core.scene import Beam, Handle
from bbd_controller.kernels.population import Population
from bbd_controller.kernels.uncompiled import Block
from bbd_controller.parts.assembly import Assembly


def _plain(field: np.ndarray) -> Any:
    return field.item() if field.ndim < 2 else field[..., 0]


class LiveParts:
    def __init__(self, assembly: Assembly, state: Population) -> None:
        self._parts, paths = assembly.parts, assembly.readings()
        self.world: Any = Block(state.blocks[0, ...]["task"], _plain)
        self._readings = [
            (topic, part.published, state.view(paths[topic]))
            for topic, (_, part, _) in assembly.sensors().items()
            if topic in paths
        ]

    def readings(self) -> dict[str, Any]:
        return {topic: published(field) for topic, published, field in self._readings}

    def handles(self) -> list[Handle]:
        drawn = (p.handle(name, getattr(self.world, name, None)) for name, p in self._parts.items())
        return list(filter(None, drawn))

    def move(self, name: str, x_m: float, y_m: float) -> None:
        if name in self._parts:
            own = getattr(self.world, name)
            own.x_m, own.y_m = x_m, y_m

    def beams(self) -> list[Beam]:
        world, parts = self.world, self._parts.items()
        return [beam for name, p in parts for beam in p.beams(getattr(world, name, None), world)]
