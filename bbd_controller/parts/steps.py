"""Joins the equations of a task's parts with its own, and with the body.

Parts and users see only `world.task`, which has the robot's pose in ordinary units.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple, TypeAlias

from bbd_controller.kernels.compiler import (
    Block,
    Equation,
    chain,
    do_nothing,
    equation,
    member,
    on_member,
)
from bbd_controller.kernels.lanes import where
from bbd_controller.kernels.numerics import wrap
from bbd_controller.kernels.population import scalars

PartEquation: TypeAlias = Callable[[Block, Block], None]
FIELDS = {
    **scalars("x_m y_m heading_rad left_mps right_mps sideways_mps touching halted"),
    **scalars("ticks time_s dt_s done generator"),
    "lights": (4,),
}


class Steps(NamedTuple):
    begin: Equation = do_nothing
    sense: Equation = do_nothing
    step: Equation = do_nothing


@equation
def _read_body(world: Block) -> None:
    task, body = world.task, world.body
    task.x_m, task.y_m, task.heading_rad = body.x_m, body.y_m, body.heading_turn * math.tau
    task.left_mps, task.right_mps = body.left_mps, body.right_mps
    task.sideways_mps = body.sideways_mps
    task.touching, task.halted = world.room.touching, world.command.halted


@equation
def _write_body(world: Block) -> None:
    task, body = world.task, world.body
    body.x_m, body.y_m = task.x_m, task.y_m
    is_turned = task.heading_rad != body.heading_turn * math.tau  # The way back would round it.
    body.heading_turn = where(is_turned, wrap(task.heading_rad / math.tau), body.heading_turn)


@equation
def _count_time(world: Block) -> None:
    world.task.ticks += 1
    world.task.time_s = world.task.ticks * world.task.dt_s


@equation
def _darken(world: Block) -> None:
    for sensor in range(len(world.task.lights)):
        world.task.lights[sensor] = 0


@cache
def _on_part(step: PartEquation, path: str) -> Equation:
    def on_part(world: Block) -> None:
        step(member(world, path), world.task)

    return equation(on_part)


@cache
def joined(parts: tuple[tuple[str, type], ...], own: Steps) -> Steps:
    """Return equations of the whole world. In each, the task's own follows those of its parts."""

    def of(phase: str) -> list[Equation]:
        steps = ((getattr(kind, phase), f"task.{name}") for name, kind in parts)
        on_parts = [_on_part(step, path) for step, path in steps if step is not do_nothing]
        return [*on_parts, on_member("task", getattr(own, phase))]

    return Steps(
        chain(_read_body, *of("begin"), _write_body),
        chain(_darken, *of("sense")),
        chain(_read_body, _count_time, *of("step"), _write_body),
    )
