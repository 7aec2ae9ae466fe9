"""The settings of Darwin VII."""

import math

from pydantic import model_validator

from bbd_controller.core.config import Settings, Span, changed, flatten, leaves, read_file, setting
from bbd_controller.core.files import share_dir
from bbd_controller.core.profile import load_profile
from bbd_controller.core.robot import RobotSettings
from bbd_controller.core.run_config import RunConfig
from bbd_controller.core.sensor_settings import Camera, Gripper, Microphone
from bbd_controller.sim.blocks import SIDE_M, BlockSettings
from bbd_controller.sim.placement import require_enclosed
from bbd_controller.sim.settings import Arena


class Behaviour(Settings):
    threshold: float = setting("Lead in mean rate at which a motor area responds (beta).", 0, 1)
    cruise_mps: float = setting("Speed while no block is near.", 0.01, 1)
    approach_mps: float = setting("Speed near a block, and backing off.", 0.01, 1)
    turn_radps: float = setting("Speed of turning away.", 0.1, 5)
    near_m: float = setting("Responses count within this distance of the tasting point.", 0.01, 1)
    look_s: float = setting("Pause before tasting a block, if there is no response.", 0, 60)
    stare_s: float = setting("Pause before backing off from a block that is refused.", 0, 60)
    taste_s: float = setting("Longest hold after a taste, on an appetitive response.", 0.2, 60)


class Wheels(Settings):
    """Each run draws from these spans."""

    lag_s: Span = setting("Time constant with which a wheel follows its command.", 0, 10)
    gain: Span = setting("Speed reached over speed asked, drawn for each wheel.", 0, 2)


class Darwin7Config(RunConfig):
    camera: Camera
    microphone: Microphone
    gripper: Gripper
    behaviour: Behaviour
    blocks: BlockSettings
    arena: Arena
    wheels: Wheels

    @model_validator(mode="after")
    def _blocks_can_be_reached(self) -> "Darwin7Config":
        camera = self.camera
        if camera.height_m <= SIDE_M:
            raise ValueError(f"camera.height_m should be above the blocks' tops, at {SIDE_M} m")
        down_rad = math.atan2(camera.height_m - SIDE_M, self.gripper.reach_m - camera.forward_m)
        if max(camera.tilt_rad[0] - down_rad, down_rad - camera.tilt_rad[1]) > camera.view_rad / 2:
            raise ValueError(
                f"a block at gripper.reach_m is out of the camera's view: it needs a "
                f"camera.tilt_rad near {down_rad:.2f}"
            )
        if self.gripper.reach_m < self.body.radius_m + SIDE_M / 2:
            raise ValueError("gripper.reach_m should be half a block or more beyond body.radius_m")
        require_enclosed(self)
        return self


def on_robot(config: Darwin7Config, robot: str) -> Darwin7Config:
    """Return the config with a shipped robot's body and mounts."""
    mounts = share_dir() / "config" / "on_robots" / f"darwin7_{robot}.yaml"
    profile = flatten(load_profile(robot))
    body = {key: profile[key] for key, _ in leaves(RobotSettings)}
    return changed(config, read_file(mounts, Darwin7Config) | body, robot)
