"""Settings of the simulated room, and of the camera that sees it."""

from pathlib import Path

from pydantic import field_validator

from bbd_controller.core.config import Settings, Span, setting

ANY_FLOOR = "any"
DRAWN_FLOORS = "black", "grey", "carpet", "wood", "tiles"
PHOTOGRAPHED_FLOORS = "gravel", "brick"  # They come with the `mujoco` extra.
FLOORS = ANY_FLOOR, *DRAWN_FLOORS, *PHOTOGRAPHED_FLOORS


class Room(Settings):
    """Each seed draws one value from each span."""

    floor: str = setting(
        "any, black, grey, carpet, wood, tiles, gravel, brick, or a picture's file (in a "
        "config, relative to that file).",
        default=ANY_FLOOR,
    )
    wall_albedo: Span = setting("Share of the light that walls reflect.", 0, 1, (0.45, 0.85))
    light_k: Span = setting("Colour temperature of the light.", 1800, 12_000, (2700.0, 6500.0))
    shadow: Span = setting("Share of the light that a shadow lacks.", 0, 0.9, (0.0, 0.55))
    auto_exposure: bool = setting("The camera brings each picture to mid grey.", default=True)
    exposure_ev: Span = setting("The camera's exposure error, in stops.", -5, 5, (-0.5, 0.5))
    white_balance: Span = setting(
        "Share of the light's colour that the camera removes.", 0, 1, (0.5, 1.0)
    )
    gamma: Span = setting("Gamma of the camera's tone curve; 1 is linear.", 1, 3, (1.8, 2.4))
    blur_px: Span = setting(
        "Standard deviation of the camera's blur, in a picture of 120 rows.", 0, 10, (0.3, 0.9)
    )

    @field_validator("floor")
    @classmethod
    def _is_a_floor(cls, floor: str) -> str:
        if floor.lower() in FLOORS:
            return floor.lower()
        if not Path(floor).suffix:  # It need not exist: a brain file names the room of its run.
            raise ValueError(f"should be {', '.join(FLOORS)}, or a picture's file")
        return floor
