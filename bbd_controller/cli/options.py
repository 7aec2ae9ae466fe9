"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bbd_controller.core.seeds import MAX_BATCH_SEED, MAX_SEED

Name = Annotated[str, Argument(metavar="NAME", help="An experiment; see `bbd list`.")]
Robot = Annotated[str, Option(metavar="R", help="sim, sim:NAME, a robot's name or its profile.")]
Config = Annotated[str | None, Option(metavar="FILE", help="A config file, or a shipped name.")]
Brain = Annotated[str | None, Option(metavar="FILE", help="A brain file, or a shipped name.")]
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting; may be repeated."),
]
SEED = Option(min=0, max=MAX_SEED, metavar="N", help="Sets all that is random.")
Seed = Annotated[int, SEED]
BatchSeed = Annotated[
    int, Option(min=0, max=MAX_BATCH_SEED, metavar="N", help="Sets all that is random.")
]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="Where files go. Default: a new folder under runs/.")
]
Workers = Annotated[
    int | None,
    Option(
        min=1, max=1024, metavar="N", help="Threads; the result is the same. Default: all cores."
    ),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object; all else goes to stderr.")]
PrintGraph = Annotated[bool, Option("--graph", hidden=True)]  # How the launch files ask for one.
