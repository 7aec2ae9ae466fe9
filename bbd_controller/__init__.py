"""Neurorobotic brains as ROS 2 nodes, and the Python API that evolves, scores and runs them.

Example:
    import bbd_controller as bbd

    brain = bbd.evolve("phonotaxis", brain="ctrnn", settings={"network.neurons": 5}, seed=1)
    print(bbd.evaluate("phonotaxis", brain=brain, trials=1000, seed=2).success_rate)
    run = bbd.run("phonotaxis", brain=brain, robot="sim:turtlebot3")
"""

# Each name loads on first use: `ros2 launch` imports this package without our dependencies.
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bbd_controller.api.brain import Brain as Brain
    from bbd_controller.api.evaluation import Evaluation as Evaluation
    from bbd_controller.api.evaluation import evaluate as evaluate
    from bbd_controller.api.evolution import evolve as evolve
    from bbd_controller.api.loading import load as load
    from bbd_controller.api.replaying import ReplayResult as ReplayResult
    from bbd_controller.api.replaying import replay as replay
    from bbd_controller.api.run_result import RunResult as RunResult
    from bbd_controller.api.running import run as run
    from bbd_controller.api.study import StudyResult as StudyResult
    from bbd_controller.api.sweeps import SweepResult as SweepResult
    from bbd_controller.api.sweeps import sweep as sweep
    from bbd_controller.api.table import Table as Table
    from bbd_controller.api.training import train as train
    from bbd_controller.api.training_runs import Runs as Runs
    from bbd_controller.core.errors import Failure as Failure
    from bbd_controller.core.errors import UserError as UserError
    from bbd_controller.environments.make import make_env as make_env

__version__ = "0.4.0"

_MODULES = {
    "evolve": "api.evolution",
    "train": "api.training",
    "evaluate": "api.evaluation",
    "sweep": "api.sweeps",
    "run": "api.running",
    "replay": "api.replaying",
    "load": "api.loading",
    "make_env": "environments.make",
    "Brain": "api.brain",
    "Evaluation": "api.evaluation",
    "ReplayResult": "api.replaying",
    "RunResult": "api.run_result",
    "Runs": "api.training_runs",
    "StudyResult": "api.study",
    "SweepResult": "api.sweeps",
    "Table": "api.table",
    "Failure": "core.errors",
    "UserError": "core.errors",
}

if not TYPE_CHECKING:  # Or a type checker would accept any misspelt name.
    __all__ = [name for name in _MODULES if name != "make_env"]  # That needs an extra.

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*_MODULES, "__version__"]
