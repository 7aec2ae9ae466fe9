"""The `bbd` entry point."""

import sys

import typer

from bbd_controller.cli import (
    analyze,
    beacon,
    doctor,
    listing,
    operate,
    replay,
    run,
    terminal,
    train,
)
from bbd_controller.core.errors import Failure, explained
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
    operate.stop,
    operate.resume,
    operate.taste,
    beacon.beacon,
    replay.replay,
    analyze.analyze,
    train.evolve,
    train.evaluate,
    train.reproduce,
):
    app.command()(_command)
# SCAFFOLD: removed before landing.
for _name in ("tutor", "stand_in", "check_brain", "sweep", "teach", "ground", "export"):
    if __import__("importlib.util").util.find_spec(f"bbd_controller.cli.{_name}"):
        _module = __import__("importlib").import_module(f"bbd_controller.cli.{_name}")
        app.command()(getattr(_module, "train" if _name == "teach" else _name))


def main() -> None:
    try:
        with explained():
            app(prog_name="bbd")
    except Failure as failure:
        terminal.remark(f"{ERROR_PREFIX}{failure}")
        sys.exit(failure.exit_status)
