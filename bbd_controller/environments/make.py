"""`make_env`: any task as a Gymnasium environment."""

from typing import Any, TypeAlias, overload

import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode

from bbd_controller.core import held, user_code
from bbd_controller.core.errors import UserError, unknown
from bbd_controller.core.log import LOG
from bbd_controller.core.user_calls import in_callers_process
from bbd_controller.environments.interface import Interface, Policy
from bbd_controller.environments.single import RENDER_MODES, TaskEnv
from bbd_controller.environments.trials import fused_trials
from bbd_controller.environments.vector import EpisodeVectorEnv, FusedVectorEnv
from bbd_controller.runtime.naming import PathLike, SettingsLike, assignments, make_setup
from bbd_controller.runtime.setup import Setup
from bbd_controller.runtime.task import Task

TaskVectorEnv: TypeAlias = FusedVectorEnv | EpisodeVectorEnv
MAX_ENVS = 2**16
_OF_A_BRAIN = "brain", "tuning", "network", "evolution"


@overload
def make_env(task: object, num_envs: None = None, **options: Any) -> TaskEnv: ...
@overload
def make_env(task: object, num_envs: int, **options: Any) -> TaskVectorEnv: ...
def make_env(  # type: ignore[misc]
    task: object,
    num_envs: int | None = None,
    *,
    robot: PathLike = "sim",
    config: PathLike | None = None,
    settings: SettingsLike | None = None,
    halts: bool | None = None,
    autoreset_mode: AutoresetMode | str | None = None,
    render_mode: str | None = None,
) -> TaskEnv | TaskVectorEnv:
    """Return a task as a Gymnasium `Env`, or with `num_envs` as a `VectorEnv`.

    The shipped tasks are also registered, as in
    `gymnasium.make("bbd_controller.environments:bbd/navigation-v0")`.

    Agents step together in compiled kernels, on one thread, if all the task's parts are equations
    and its trials are of one length or end by an equation, as in `navigation` and any
    `CompiledFloor`. If they end at different times otherwise, as with `halts` on `phonotaxis`,
    kernels step one at a time. With a part in plain Python, MuJoCo or rendering, Python does; so
    too for `catcher` and `preference` under "Disabled".

    Args:
        task: An experiment's name, "file.py:NAME", or an object that `evaluate` takes.
        num_envs: The number of agents, up to 65,536.
        robot: "sim", a robot's name, or its profile's file. It is always simulated.
        config: A config file, or a shipped one's name.
        settings: Changes to the config, such as `{"duration_s": 20}`.
        halts: Whether an action ends with `halted`, which halts above 0.5. By default a wheeled
            robot's does not, since random actions would halt it at once.
        autoreset_mode: "NextStep" (the default), "SameStep" or "Disabled", as in Gymnasium. The
            last takes `reset(options={"reset_mask": mask})`.
        render_mode: With "rgb_array", `render()` returns an image.

    Returns:
        A `TaskEnv`, or a `VectorEnv` that gives the bytes of a `SyncVectorEnv` of those, `infos`
            included. No later step changes an array that it has returned.
    """
    if render_mode is not None and render_mode not in RENDER_MODES:
        raise unknown("render_mode", str(render_mode), RENDER_MODES)
    if num_envs is None and autoreset_mode is not None:
        raise UserError("autoreset_mode is for a vector environment: give num_envs too")
    for text in assignments(settings):
        if (key := text.partition("=")[0].strip()).partition(".")[0] in _OF_A_BRAIN:
            raise UserError(f"{key} is for a brain, and an environment has none")
    with held.scope(), in_callers_process():
        user_code.forget_edited()
        setup = make_setup(task, Policy, robot, config, settings)
    interface = Interface(setup, halts)
    if setup.experiment.score is None and setup.experiment.task.progress is Task.progress:
        LOG.warning(f"{setup.label} has no fitness, so every reward is 0")
    if num_envs is not None:
        return _vector_env(setup, interface, num_envs, _mode(autoreset_mode), render_mode)
    env = TaskEnv(setup, interface, render_mode)
    options = {"task": task, "robot": robot, "config": config, "settings": settings, "halts": halts}
    env.spec = EnvSpec(
        f"bbd/{setup.label}-v0",
        f"{__name__}:make_env",
        order_enforce=False,
        disable_env_checker=True,
        kwargs=options | {"render_mode": render_mode},
    )
    return env


def _mode(given: AutoresetMode | str | None) -> AutoresetMode:
    try:
        return AutoresetMode.NEXT_STEP if given is None else AutoresetMode(given)
    except ValueError:
        raise unknown(
            "autoreset_mode", str(given), (each.value for each in AutoresetMode)
        ) from None


def _vector_env(
    setup: Setup, interface: Interface, agents: Any, mode: AutoresetMode, render_mode: str | None
) -> TaskVectorEnv:
    if not (np.issubdtype(type(agents), np.integer) and 0 < agents <= MAX_ENVS):
        raise UserError(f"num_envs should be a whole number from 1 to {MAX_ENVS}, not {agents!r}")
    agents, apart = int(agents), mode == AutoresetMode.DISABLED
    if render_mode is None and (trials := fused_trials(setup, interface, agents, apart)):
        return FusedVectorEnv(setup, interface, agents, mode, trials)
    return EpisodeVectorEnv(setup, interface, agents, mode, render_mode)
