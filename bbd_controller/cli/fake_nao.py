"""`bbd stand-in`: runs the fake NAO."""

import time
from contextlib import closing
from typing import Annotated

from typer import Option

from bbd_controller.core.errors import UserError
from bbd_controller.core.nao_address import PORTS
from bbd_controller.ros.lifetime import ending_signals

_MAX_BALL_M = 100.0


def stand_in(
    port: Annotated[
        int,
        Option(
            min=0, max=2**16 - 1, metavar="N", help="The port on 127.0.0.1; 0 picks a free one."
        ),
    ] = PORTS["tcp"],
    beacon: Annotated[
        tuple[float, float],
        Option(metavar="X Y", help="The beacon's position, in metres ahead and to the left."),
    ] = (1.0, 0.5),
    ball: Annotated[
        tuple[float, float, float],
        Option(metavar="X Y Z", help="A red ball's position, in metres ahead, to the left and up."),
    ] = (0.6, 0.0, 0.45),
    no_beacon: Annotated[bool, Option("--no-beacon", help="Simulate no beacon sound.")] = False,
    no_watchdog: Annotated[
        bool, Option("--no-watchdog", help="Run without the NAO's watchdog script.")
    ] = False,
    old_naoqi: Annotated[
        bool, Option("--old-naoqi", help="Fail ALMemory.subscriber, as NAOqi 2.5 does.")
    ] = False,
) -> None:
    """Serve a simulated NAO over the NAOqi protocol, for use without a robot. Ctrl-C ends it."""
    from bbd_controller.sim.fake_nao.server import ROOM_M, FakeNao
    from bbd_controller.sim.fake_nao.state import BALL

    if not all(abs(place_m) < size_m / 2 for place_m, size_m in zip(beacon, ROOM_M, strict=True)):
        raise UserError(f"--beacon should be in the room: under {ROOM_M[0] / 2:g} m each way")
    if not all(abs(place_m) <= _MAX_BALL_M for place_m in ball):
        raise UserError(f"--ball should be within {_MAX_BALL_M:g} m each way")
    beacon_m, failing = None if no_beacon else beacon, ["ALMemory.subscriber"] * old_naoqi
    with (
        ending_signals() as received,
        closing(FakeNao(port, beacon_m, has_watchdog=not no_watchdog, failing=failing)) as robot,
    ):
        robot.body.balls = [BALL._replace(x_m=ball[0], y_m=ball[1], z_m=ball[2])]
        print(f"A fake NAO is ready: use --robot nao --address {robot.url}", flush=True)
        while not received:
            time.sleep(0.1)
