"""The settings of grounding, and of the scenes on which it is tested."""

from bbd_controller.brains.fields.brain import Tuning
from bbd_controller.core.config import Count, Settings, Span, setting
from bbd_controller.core.room import Room
from bbd_controller.sim.cans import ColourCamera, Lighting


class Scenes(Settings):
    count: Count = setting(
        "Scenes in `bbd reproduce`; half as many for `where`, an eighth as many maps.", 4, 100_000
    )
    targets: Span = setting("Cans of the target's colour.", 1, 4)
    references: Span = setting("Cans of the reference's colour.", 1, 3)
    others: Span = setting("Cans of other colours.", 0, 4)


class RelationsConfig(Settings):
    brain: str = setting("The architecture; in a config file, relative to that file.")
    patience_s: float = setting("The command gives up on a sentence after this long.", 1, 600)
    least_saturation: float = setting("Paler pixels have no colour.", 0, 1)
    tuning: Tuning
    scenes: Scenes
    camera: ColourCamera
    lighting: Lighting
    room: Room
