"""The layers of settings that `configure` merges."""

from typing import Any, NamedTuple


class Layers(NamedTuple):
    """Settings by dotted key. Each layer overrides those before it."""

    shipped: dict[str, Any]  # The experiment's config, and its variant for the robot.
    of_brain: dict[str, Any]  # Those that the brain file was made under.
    mounts: dict[str, Any]  # Where the experiment's equipment sits on the robot.
    config: dict[str, Any]  # --config.
    of_robot: dict[str, Any]  # The robot's profile.
    typed: dict[str, Any]  # --set, and the options that stand for it.

    def merged(self) -> dict[str, Any]:
        return {key: value for layer in self for key, value in layer.items()}


class Source(NamedTuple):
    """The --config that was given."""

    name: str
    is_users: bool  # If not, it is a shipped one.
