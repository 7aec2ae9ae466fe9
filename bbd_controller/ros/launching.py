"""Turns a graph into `launch_ros` actions.

`ros2 launch` may run on a Python that lacks the dependencies, as with ROS from apt. So this module
imports only the standard library and ROS, and gets the graph from the installed `bbd`.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_prefix, get_package_share_directory
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, EmitEvent, OpaqueFunction, Shutdown
from launch.events.process import ShutdownProcess
from launch.logging import get_logger
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from bbd_controller.core.errors import Failure, UserError, unknown
from bbd_controller.core.files import remove_if_empty
from bbd_controller.core.namespaces import join_namespaces
from bbd_controller.ros.lifetime import ERROR_PREFIX, PARENT_VARIABLE
from bbd_controller.ros.releases import require_supported_ros

_PACKAGE = "bbd_controller"
_RUNS = "bbd_controller_runs"
_FLAGS = ("start", "use_sim_time", "view", "paused")
_SET = {"set": ("", "KEY=VALUE settings, separated by semicolons.")}
_EQUIPMENT = {
    "namespace": ("", "The robot's namespace, below any that is pushed."),
    "address": ("", "A serial base's port, or a NAO's host."),
    "beacon": ("", "microphone, or topic if you publish beacon/range yourself."),
    "microphone": ("", "A sound input's number or name, or a sound file."),
    "camera": ("", "A camera's number or device, or a video file."),
    "use_sim_time": ("false", "Follow the /clock of Gazebo or Webots."),
}
_RUN_ARGUMENTS = {
    "robot": ("sim", "sim, sim:NAME, a real robot's name, or the file of its profile."),
    "physics": ("", "kinematic, or mujoco for contacts and a camera rendered with OpenGL."),
    **_EQUIPMENT,
    "brain": ("", "A brain file, a shipped brain's name, or your own: file.py:Class."),
    "config": ("", "A config file, or a shipped config's name."),
    **_SET,
    "seed": ("0", "Sets the brain's first state and the simulated trial."),
    "duration": ("", "End after this many seconds at the latest."),
    "speed": ("", "Simulated seconds a second, or max."),
    "out": ("", "The folder for the run's files. By default a new one under runs/."),
    "format": ("", "The picture's format: png, pdf or svg."),
    "start": ("false", "Arm a real robot once, as soon as all is ready."),
    "record": ("true", "Write a bag."),
    "view": ("false", "Show the run in a browser."),
    "view_at": ("", "The view's PORT or HOST:PORT; by default 127.0.0.1:8080."),
    "paused": ("false", "Start a simulation paused, until it is unpaused in the view."),
    "rviz": ("false", "Show a simulation in RViz."),
}
_ONBOARD_ARGUMENTS = {
    "robot": ("turtlebot3", "A robot's name, or its profile's file."),
    **_EQUIPMENT,
    **_SET,
}


def experiment_launch(name: str) -> LaunchDescription:
    """Return a launch description that runs an experiment, with the shipped files' arguments.

    Args:
        name: A shipped experiment, or "/path/file.py:NAME".
    """
    return _describe(["run", name], _RUN_ARGUMENTS)


def onboard_launch() -> LaunchDescription:
    """Return a launch description of the nodes that `bbd onboard` runs on a robot's computer."""
    return _describe(["onboard"], _ONBOARD_ARGUMENTS)


def _describe(command: list[str], arguments: Mapping[str, tuple[str, str]]) -> LaunchDescription:
    def actions(context: LaunchContext) -> list[Node]:
        require_supported_ros()
        _refuse_unknown(context, arguments)
        given = {name: context.launch_configurations[name] for name in arguments}
        pushed = context.launch_configurations.get("ros_namespace", "")
        given["namespace"] = join_namespaces(pushed, given["namespace"])
        rviz = _is_true("rviz", given.pop("rviz", "false"))
        if rviz and not shutil.which("rviz2"):
            raise UserError("rviz:=true needs rviz2, which is not installed")
        flags = [name for name in _FLAGS if _is_true(name, given.pop(name, "false"))]
        options = [f"--{name.replace('_', '-')}" for name in flags]
        options += [] if _is_true("record", given.pop("record", "true")) else ["--no-record"]
        options += [f"--set={part}" for part in given.pop("set").split(";") if part.strip()]
        options += [f"--{name.replace('_', '-')}={value}" for name, value in given.items() if value]
        graph = _query_graph([*command, *options])
        return _Run(context, graph, rviz).nodes

    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=actions)])


def _refuse_unknown(context: LaunchContext, arguments: Mapping[str, Any]) -> None:
    """Reject misspelt arguments, which launch ignores: `robt:=x` must not start a simulation."""
    if Path(context.locals.current_launch_file_path).name not in (Path(a).name for a in sys.argv):
        return  # Included by another launch file, which owns these arguments.
    for name, _, _ in (argument.partition(":=") for argument in context.argv):
        if name not in arguments and not name.startswith("launch-prefix"):
            raise unknown("argument", name, arguments)


def _is_true(name: str, text: str) -> bool:
    if text.lower() not in ("true", "false", "1", "0"):
        raise UserError(f"{name} should be true or false, not {text!r}")
    return text.lower() in ("true", "1")


def _query_graph(arguments: list[str]) -> Any:
    bbd = Path(get_package_prefix(_PACKAGE), "bin", "bbd")
    command, last_line = [str(bbd), *arguments, "--graph"], "bbd failed"
    with tempfile.TemporaryFile() as output:
        with subprocess.Popen(command, stdout=output, stderr=subprocess.PIPE, text=True) as process:
            for line in process.stderr or ():  # Line by line: a first run compiles its brain here.
                if not (last_line := line.strip() or last_line).startswith(ERROR_PREFIX):
                    get_logger("bbd").info(line.rstrip())
        if process.returncode:
            raise UserError(last_line.removeprefix(ERROR_PREFIX))
        output.seek(0)
        return json.load(output)


class _Run:
    """The nodes of one run, which all end when one exits. The launch ends with its last run."""

    def __init__(self, context: LaunchContext, graph: Any, rviz: bool) -> None:
        self._folder, self._failure, self._is_over = graph["folder"], "", False
        self._runs: list[_Run] = context.get_locals_as_dict().get(_RUNS, [])
        self._runs.append(self)
        context.extend_globals({_RUNS: self._runs})
        environment = {**graph["environment"], PARENT_VARIABLE: str(os.getpid())}
        self.nodes = [
            Node(
                package=_PACKAGE,
                executable=name,
                namespace=graph["namespace"],
                # Wrapped, or launch would read text as YAML.
                parameters=[{key: ParameterValue(value) for key, value in parameters.items()}],
                remappings=list(graph["remappings"].items()),
                additional_env=environment,
                output="screen",
                on_exit=partial(self._on_exit, name),
            )
            for name, parameters in graph["nodes"].items()
        ] + ([_rviz(graph)] if rviz else [])

    def _on_exit(self, name: str, event: Any, context: LaunchContext) -> Any:
        if context.is_shutdown or self._is_over:
            return None
        self._is_over = True
        if event.returncode:
            self._failure = f"the {name} node failed"
            if self._folder:
                remove_if_empty(Path(self._folder))
        if not all(run._is_over for run in self._runs):
            return EmitEvent(event=ShutdownProcess(process_matcher=self.nodes.__contains__))
        if failures := [run._failure for run in self._runs if run._failure]:
            raise Failure("; ".join(failures))  # So that `ros2 launch` fails too.
        return Shutdown(reason=f"the {name} node has ended")


def _rviz(graph: Any) -> Node:
    namespace = graph["namespace"]
    return Node(
        package="rviz2",
        executable="rviz2",
        namespace=namespace,
        arguments=["-d", f"{get_package_share_directory(_PACKAGE)}/config/wheeled.rviz"],
        parameters=[{"use_sim_time": "simulator" in graph["nodes"]}],
        remappings=[("/tf", "tf"), ("/tf_static", "tf_static"), *graph["remappings"].items()],
        additional_env=graph["environment"],
    )
