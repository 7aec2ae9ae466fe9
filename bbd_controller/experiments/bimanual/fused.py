"""Runs a trial with the gate's limits on joints and the servos in one kernel.

The kernel compiles the functions that the gate and the servos call in Python, in float64.
"""

from collections.abc import Callable
from dataclasses import astuple, fields
from functools import cache
from typing import Any

import numpy as np

from bbd_controller.core.joint_model import bounded
from bbd_controller.core.signals import NS_PER_S
from bbd_controller.kernels.compiler import compiled, equation
from bbd_controller.safety import joint_track
from bbd_controller.safety.gate import LARGEST_SPEED
from bbd_controller.sim.arm import servo_step

equation(bounded)  # Its own package cannot import the compiler.
_TRACK = np.dtype([(field.name, field.type) for field in fields(joint_track.Track)])
_ASKED, _COMMAND, _POSITION, _TOP_SPEED = range(4)  # Rows of a table, with a column for each joint.


def _move(tracks: Any, table: np.ndarray, elapsed_s: float, dt_s: float, share: float) -> bool:
    """Take a tick from the request on. Return False where the gate would stop the robot."""
    for joint in range(len(tracks)):
        track, asked = tracks[joint], table[_ASKED, joint]
        command, position = table[_COMMAND, joint], table[_POSITION, joint]
        if not abs(asked) < LARGEST_SPEED or joint_track.lags(track, command, position):
            return False
        target = bounded(asked + track.turn_rad, track.lower, track.upper)
        table[_COMMAND, joint] = command = joint_track.step(track, command, target, elapsed_s)
        joint_track.note_approach(track, target - command)
        reach = table[_TOP_SPEED, joint] * dt_s
        table[_POSITION, joint] = servo_step(position, command, share, reach)
    return True


@cache
def _kernel() -> Callable[..., bool]:
    return compiled(_move, np.zeros(1, _TRACK), np.zeros((4, 2)), 0.0, 0.0, 0.0)


def run_fused(episode: Any) -> bool:
    """Take an Episode's ticks for its score. Return False where only the whole gate will do.

    That is at a fault, at a side of the hand's box, and for joints that limit each other.
    """
    config, task, brain = episode.config, episode.task, episode.runner.brain
    if config.physics != "kinematic":
        return False
    episode.tick()  # In which the gate checks where the joints start.
    ((angles,), targets), servos, model = (
        episode.runner.adapters,
        task.body.servos,
        config.joint_model,
    )
    names = list(targets.effectors)
    if not names or any(name in each[:2] for name in names for each in model.envelopes):
        return False
    tracks = np.array([astuple(episode.gate.joints.tracks[name]) for name in names], _TRACK)
    speeds = {name: servos.joints[name].velocity for name in names}
    rows = targets.effectors, episode.gate.effectors, servos.positions, speeds
    table = np.array([[row[name] for name in names] for row in rows], float)
    asked, commands, positions, _ = (row.data for row in table)
    (left, right), (channel,), move = config.swung, targets.channels, _kernel()
    of_left, of_right = names.index(left), names.index(right)
    timing = config.period_ns / NS_PER_S, config.dt_s, servos.share(config.dt_s)
    for _ in range(config.ticks - 1):
        reading = {left: positions[of_left], right: positions[of_right]}
        task.positions.extend(reading.values())
        outputs = brain.step({angles.channel.name: angles.adapt(reading)})
        targets.adapt({channel.name: outputs[channel.name].reshape(channel.shape)})
        asked[of_left], asked[of_right] = targets.effectors[left], targets.effectors[right]
        if not move(tracks, table, *timing):
            return False
        if model.box_m and model.outside_box_m(
            servos.positions | dict(zip(names, commands, strict=True))
        ):
            return False
    episode.simulation.tick = config.ticks
    return True
