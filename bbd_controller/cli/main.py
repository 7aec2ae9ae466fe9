"""The commands of `bbd`."""

import atexit
import gc
import sys
from pkgutil import resolve_name

import typer

from bbd_controller.api import terminal
from bbd_controller.api.session import as_command
from bbd_controller.cli.interrupts import interruptible
from bbd_controller.core.errors import Failure, os_errors_as_failures
from bbd_controller.core.log import on_log_message
from bbd_controller.ros.lifetime import ERROR_PREFIX

_COMMANDS = {  # In the order of `bbd --help`.
    "list": "listing:list_all",
    "run": "run:run",
    "onboard": "run:onboard",
    "doctor": "doctor:doctor",
    "stop": "gate_commands:stop",
    "resume": "gate_commands:resume",
    "taste": "gate_commands:taste",
    "beacon": "beacon:beacon",
    "stand-in": "fake_nao:stand_in",
    "tutor": "record_demonstrations:tutor",
    "replay": "replay:replay",
    "analyze": "analyze:analyze",
    "export": "export:export",
    "evolve": "evolve:evolve",
    "train": "train:train",
    "evaluate": "evaluate:evaluate",
    "sweep": "sweep:sweep",
    "reproduce": "reproduce:reproduce",
    "check-brain": "check_brain:check_brain",
    "ground": "spatial_language:ground",
}

app = typer.Typer(
    help="Classic neurorobotic brains as ROS 2 nodes.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for _name, _function in _COMMANDS.items():
    app.command(_name)(as_command()(resolve_name(f"{__package__}.{_function}")))


def run_app() -> None:
    # With the default threshold, garbage collection takes a quarter of a short command's time.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    on_log_message(terminal.notify)
    try:
        with interruptible(), os_errors_as_failures():
            app(prog_name="bbd")
    except Failure as failure:
        terminal.notify(f"{ERROR_PREFIX}{failure}")
        sys.exit(failure.exit_status)
