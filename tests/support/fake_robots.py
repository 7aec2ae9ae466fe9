"""Starts a fake for any shipped robot."""

from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support import avr, nao, serial_bases
from tests.support.diff_drive_controller import DiffDriveController
from tests.support.mecanum_drive_controller import MecanumDriveController
from tests.support.robot import Robot, spinning


def described_mecanum(node, **options):
    (base := MecanumDriveController(node, **options)).describe()
    return base


_NODES = {
    "turtlebot3": Robot,
    "turtlebot4": Robot,
    "diff_drive": DiffDriveController,
    "mecanum": described_mecanum,
}


@contextmanager
def fake_robot(robot, listens):
    """Yield the fake. It has a tracker's `beacon/range`, unless the run `listens` for that."""
    if robot in _NODES:
        names = {"beacon/range": "unheard"} if listens else {}
        with spinning(lambda node: _NODES[robot](node, names=names)) as base:
            yield base
    elif robot == "nao":
        pytest.importorskip("qi", reason="NAOqi's qi has no wheel for this machine")
        with nao.fake_nao() as served:
            yield served
    else:
        assert robot in ("create2", "arduino"), f"there is no fake for {robot}"
        if robot == "arduino" and avr.needs_simavr.args[0]:
            pytest.skip(avr.needs_simavr.kwargs["reason"])
        with (
            serial_bases.fake_base(robot, Path.cwd()) as base,
            spinning(lambda node: listens or serial_bases.Tracker(node, base, (200, 0))),
        ):
            yield base
