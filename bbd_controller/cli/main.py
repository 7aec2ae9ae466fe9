"""The commands of `bbd`."""

import atexit
import gc
import sys

import typer

from bbd_controller.cli import (
    analyze,
    beacon,
    check_brain,
    doctor,
    evaluate,
    evolve,
    export,
    fake_nao,
    gate_commands,
    ground,
    listing,
    record_demonstrations,
    replay,
    reproduce,
    run,
    sweep,
    terminal,
    train,
)
from bbd_controller.cli.interrupts import interruptible
from bbd_controller.core.errors import Failure, explained
from bbd_controller.core.log import on_log_message
from bbd_controller.ros.lifetime import ERROR_PREFIX

app = typer.Typer(
    help="Classic neurorobotic brains as ROS 2 nodes.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command("list")(listing.list_all)
for _command in (
    run.run,
    run.onboard,
    doctor.doctor,
    gate_commands.stop,
    gate_commands.resume,
    gate_commands.taste,
    beacon.beacon,
    fake_nao.stand_in,
    record_demonstrations.tutor,
    replay.replay,
    analyze.analyze,
    export.export,
    evolve.evolve,
    train.train,
    evaluate.evaluate,
    sweep.sweep,
    reproduce.reproduce,
    check_brain.check_brain,
    ground.ground,
):
    app.command()(_command)


def run_app() -> None:
    # With the default threshold, garbage collection takes a quarter of a short command's time.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    on_log_message(terminal.notify)
    try:
        with interruptible(), explained():
            app(prog_name="bbd")
    except Failure as failure:
        terminal.notify(f"{ERROR_PREFIX}{failure}")
        sys.exit(failure.exit_status)
