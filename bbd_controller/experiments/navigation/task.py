"""One trial of navigation, tick by tick, with a goal and furniture that can be dragged."""

from functools import cached_property

import numpy as np

from bbd_controller.core.scene import GOAL, Handle
from bbd_controller.core.signals import Outcome, Scenery
from bbd_controller.experiments.navigation import course
from bbd_controller.experiments.navigation.config import NavigationConfig
from bbd_controller.experiments.navigation.trials import NavigationTrials, TrainingTrials
from bbd_controller.runtime.vector_task import CompiledTask
from bbd_controller.sim import arena, segments

_GOAL_M, _GOAL_COLOUR = 0.2, (0.84, 0.37, 0.0)
_HEIGHT_M, _WOOD = 0.4, (0.66, 0.51, 0.33)


def scenery(config: NavigationConfig, seed: int) -> Scenery:
    _, goal_m, *furniture = course.draw(config, seed)
    x_m, y_m = goal_m.view(float).astype(np.float32).tolist()  # Rounded as in the kernels.
    sides = segments.rectangles(*furniture)
    corners_m = np.column_stack([sides["x_m"], sides["y_m"]]).reshape(-1, 4, 2)  # type: ignore[list-item]
    present_m = corners_m[furniture[0][:, 0] != course.ABSENT_M].tolist()
    objects_m = tuple(tuple(map(tuple, each)) for each in present_m)
    walls = arena.scenery(config.arena, (x_m, y_m), config.task.arrival_m)
    return walls._replace(objects_m=objects_m, goal_name=GOAL)


class NavigationTask(CompiledTask):
    vector_type, training_type = NavigationTrials, TrainingTrials

    @cached_property
    def _goal_m(self) -> np.ndarray:
        return np.asarray(self.state.view("goal_m"))

    @cached_property
    def _course(self) -> course.Course:
        """Drawn again only if something shows or moves the furniture."""
        drawn: course.Course = self.trial.draw(self.config, self.trial.seeds)
        return drawn

    @cached_property
    def _furniture(self) -> dict[int, Handle]:
        pieces = zip(*(each[:, 0].tolist() for each in self._course[2:]), strict=True)
        return {
            number: Handle(f"furniture {number + 1}", at_m.real, at_m.imag, size_m.imag, _WOOD)
            ._replace(shape="cube", yaw_rad=yaw_rad, contact="fixed")
            ._replace(length_m=size_m.real, height_m=_HEIGHT_M)
            for number, (at_m, size_m, yaw_rad) in enumerate(pieces)
            if at_m != course.ABSENT_M
        }

    def handles(self) -> list[Handle]:
        x_m, y_m = self._goal_m.tolist()
        return [Handle(GOAL, x_m, y_m, _GOAL_M, _GOAL_COLOUR), *self._furniture.values()]

    def move(self, name: str, x_m: float, y_m: float, z_m: float) -> None:
        """A piece stays where it is, rather than come down on the robot."""
        config, place_m = self.config, complex(x_m, y_m)
        place_m = complex(course.checked_space(config).nearest_m(place_m, 0.0))
        if name == GOAL:
            self._goal_m[:] = place_m.real, place_m.imag
            return
        number = int(name.split()[1]) - 1
        around_m = abs(self._course.size_m[number, 0]) / 2 + config.body.radius_m
        if abs(place_m - self.body.place_m) > around_m:
            self._course.centre_m[number] = place_m
            self.state.fill({"segments": segments.rectangles(*self._course[2:])})
            vars(self).pop("_furniture", None)

    def outcome(self) -> Outcome:
        score = self.score()
        return {"arrived": score.success, "goal_m": self._goal_m.tolist(), **score.metrics}
