"""The interface of tasks. A task knows nothing of brain families, real robots or ROS."""

from typing import Any, ClassVar

from bbd_controller.core.errors import UserError
from bbd_controller.core.scene import Beam, Handle, Partner, Scene
from bbd_controller.core.signals import Mark, Outcome, Twist
from bbd_controller.sim.body import Body


class Task:
    """The base class of tasks: one episode's world.

    A subclass is made as `Mine(config, seed)`. It makes its body, and passes that on to this class.
    Each tick calls `sense`, steps the brain, and calls `advance`.

    Attributes:
        needs: What a robot must offer to run it. By default "wheels".
        config (RunConfig): The settings.
        body (Body): The simulated robot.
    """

    needs: ClassVar[frozenset[str]] = frozenset({"wheels"})
    moves_joints: ClassVar[bool] = False  # On a robot that has any.

    def __init__(self, config: Any, body: Body) -> None:
        if body.physics != config.physics:
            raise UserError(
                f"--physics {config.physics} is for arms, and wheeled robots on a floor"
            )
        self.config = config
        self.body: Any = body
        self.__body = body  # A user's subclass may have its own use for the name `body`.
        self.__has_contacts = body.physics != "kinematic"

    def sense(self) -> dict[str, Any]:
        """Return this tick's readings by topic: the body's, and any that a subclass adds."""
        if self.__has_contacts:
            self.__arrange()
        return self.__body.sense()

    def __arrange(self) -> None:
        scene = type(self).scene(self)
        self.__body.arrange((*scene.handles, *scene.fixed))

    def aim(self, targets: dict[str, float]) -> None:
        self.__body.aim(targets)

    def advance(self, command: Twist, halted: bool) -> bool:
        """Move the body for one tick, and return whether the episode is over."""
        if self.__has_contacts:
            self.__arrange()
        self.__body.drive(command)
        return False

    def annotate(self, event: Outcome) -> Outcome:
        """Add what only the simulation knows to an event of the output adapter."""
        return event

    def outcome(self) -> Outcome:
        """Return what happened, as JSON, perhaps with a sentence in `summary`."""
        return {}

    def progress(self) -> float | None:
        """Return the fitness earned so far. Its change is a Gymnasium step's reward.

        With None, the experiment's `score` is asked at every step. If that is slow, or needs a
        whole trial, return 0.
        """
        return None

    def scene(self) -> Scene:
        """Return the objects as they are now. A handle hides a mark at its place."""
        handles, marks = tuple(self.handles()), self.marks()
        taken = {(round(h.x_m, 3), round(h.y_m, 3)) for h in handles} if marks else set()
        fixed = tuple(
            Handle(f"mark {n}", x_m, y_m, size_m, colour, z_m or None, "ball" if z_m else "cube")
            for n, (x_m, y_m, size_m, colour, z_m) in enumerate(marks)
            if (round(x_m, 3), round(y_m, 3)) not in taken
        )
        return Scene(0, handles, fixed, tuple(self.beams()), partner=self.partner())

    def handles(self) -> list[Handle]:
        """Return the objects that the user may drag in the view."""
        return []

    def move(self, name: str, x_m: float, y_m: float, z_m: float) -> None:
        """Put one of `handles` as near to this place as the task allows.

        Called between `sense` and `advance`. It must draw no random number.
        """

    def marks(self) -> list[Mark]:
        """Return objects that are drawn, but cannot be dragged."""
        return []

    def beams(self) -> list[Beam]:
        """Return sensor rays to draw."""
        return []

    def partner(self) -> Partner | None:
        """Return a second robot of the same kind, to draw."""
        return None
