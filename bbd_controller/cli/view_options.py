"""Options and helpers shared by the commands that open the view."""

import math
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from bbd_controller.api import terminal
from bbd_controller.api.run_options import announce
from bbd_controller.core.errors import UserError
from bbd_controller.ros.lifetime import ending_signals
from bbd_controller.view.address import DEFAULT_PORT, LOOPBACK, Address

if TYPE_CHECKING:
    from bbd_controller.recording.replay import Verdict
    from bbd_controller.view.recorded import Recorded

View = Annotated[bool, Option("--view", help="Show the run in a browser.")]
ViewAt = Annotated[
    str | None,
    Option(
        metavar="[HOST:]PORT",
        help=f"Like --view, at another address than {LOOPBACK}:{DEFAULT_PORT}.",
    ),
]


def open_recorded(
    path: Path,
    start_s: float,
    show: Callable[[float, str], None],
    until_s: float = math.inf,
    brain: str | None = None,
) -> "tuple[Recorded, Verdict]":
    from bbd_controller.recording.bag import Bag
    from bbd_controller.recording.manifest import read_run
    from bbd_controller.recording.replay import Replayer
    from bbd_controller.runtime.bags import given_brain
    from bbd_controller.view.recorded import Recorded

    bag = Bag(path)
    if (run := read_run(bag, given_brain(brain))) is None:
        raise UserError(f"{path} was not recorded by `bbd run`; `bbd analyze` plots any bag")
    if brain and not run.brain.code:
        raise UserError(
            f"{path} was not recorded with {brain}, and the view shows only the recorded brain"
        )
    replayer = Replayer(run)
    recorded = Recorded(bag, run, replayer, lambda text: show(0.0, text), until_s)
    terminal.warn_about(path, filter(None, [*bag.problems, replayer.verdict.why_unchecked]))
    if start_s > recorded.times_s[-1]:
        recorded.close()
        raise UserError(f"the bag ends at {recorded.times_s[-1]:g} s, before {start_s:g} s")
    return recorded, replayer.verdict


def play(path: Path, start_s: float, address: Address, brain: str | None) -> "Verdict":
    """Serve a bag's view until Ctrl-C."""
    from bbd_controller.view.frames import FRAME_S
    from bbd_controller.view.player import Player

    with terminal.progress(f"Replaying {path}") as show:
        recorded, verdict = open_recorded(path, start_s, show, brain=brain)
    with (
        ending_signals() as received,
        closing(recorded),
        closing(Player(recorded, address, start_s)) as player,
    ):
        announce(address)
        terminal.notify("Press Ctrl-C to end it.")
        while not received:
            began_s = time.monotonic()
            player.show()
            time.sleep(max(0, began_s + FRAME_S - time.monotonic()))
    return verdict
