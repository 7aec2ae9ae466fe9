"""Options that several commands take."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Option

from bbd_controller.api.batches import MAX_WORKERS
from bbd_controller.core.seeds import MAX_BATCH_SEED, MAX_RUNS, MAX_SEED
from bbd_controller.plotting.formats import FORMATS


def _read_format(text: str) -> str:
    if (name := text.lower().lstrip(".")) not in FORMATS:
        raise BadParameter(f"it should be one of {', '.join(FORMATS)}")
    return name


Name = Annotated[
    str,
    Argument(
        metavar="NAME",
        help="An experiment of `bbd list`, your own as file.py:NAME, or a Gymnasium id.",
    ),
]
Robot = Annotated[
    str,
    Option(
        metavar="R",
        help="A robot's name or profile file. sim:NAME simulates it, and sim is the "
        "experiment's own simulated robot.",
    ),
]
SimulatedRobot = Annotated[
    str, Option(metavar="R", help="Simulate this robot's body: a name, or a profile's file.")
]
RealRobot = Annotated[str, Option(metavar="R", help="A robot's name, or its profile's file.")]
Namespace = Annotated[
    str | None, Option(metavar="NS", help="The robot's namespace, where there are several.")
]
Address = Annotated[
    str | None, Option(metavar="PORT|HOST", help="A serial base's port, or a NAO's host.")
]
Beacon = Annotated[
    str | None,
    Option(
        metavar="microphone|topic",
        help="Find the beacon's range by sound, or subscribe to beacon/range.",
    ),
]
Microphone = Annotated[
    str | None,
    Option(
        metavar="DEVICE|FILE", help="Hear the beacon with this input. Implies --beacon microphone."
    ),
]
Camera = Annotated[
    str | None, Option(metavar="DEVICE|FILE", help="Publish this camera or video file.")
]
SimTime = Annotated[bool, Option("--use-sim-time", help="Follow the /clock of Gazebo or Webots.")]
Physics = Annotated[
    str | None,
    Option(metavar="kinematic|mujoco", help="mujoco simulates contacts, and renders with OpenGL."),
]
Config = Annotated[
    str | None, Option(metavar="FILE", help="A config file, or a shipped config's name.")
]
Brain = Annotated[
    str | None,
    Option(
        metavar="FILE|SPEC", help="A brain file, a shipped name, or your own: file.py:Class[@FILE]."
    ),
]
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting; may be repeated."),
]
SEED = Option(min=0, max=MAX_SEED, metavar="N", help="The random seed.")
Seed = Annotated[int, SEED]
BatchSeed = Annotated[int, Option(min=0, max=MAX_BATCH_SEED, metavar="N", help="The random seed.")]
Out = Annotated[
    Path | None, Option(metavar="DIR", help="Where files go. Default: a new folder under runs/.")
]
Format = Annotated[
    Any,  # One of FORMATS.
    Option(
        "--format", metavar="|".join(FORMATS), parser=_read_format, help="The figures' file format."
    ),
]
Workers = Annotated[
    int | None,
    Option(
        min=1,
        max=MAX_WORKERS,
        metavar="N",
        help="Cores to use. The result does not depend on it. Default: all.",
    ),
]
OwnBrain = Annotated[
    str | None, Option(metavar="SPEC", help="Your own brain's class, to show its probes.")
]
Start = Annotated[
    float, Option(min=0, max=1e9, metavar="S", help="Begin this many seconds into the bag.")
]
Bag = Annotated[Path, Argument(metavar="BAG", help="A bag folder, bag file or run folder.")]
Cluster = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Use the workers of this Dask scheduler, not local cores."),
]
Runs = Annotated[
    int | None,
    Option(min=1, max=MAX_RUNS, metavar="N", help="Run N seeds from --seed on, each in a folder."),
]
Over = Annotated[
    list[str] | None,
    Option(
        metavar="KEY=LOW:HIGH:COUNT|KEY=A,B,C",
        help="Vary a setting over evenly spaced values, or a list. Give it twice for a grid.",
    ),
]
Resume = Annotated[
    bool,
    Option(
        "--resume",
        help="Continue interrupted work in --out, or else in the newest folder under runs/.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print one JSON object; all else goes to stderr.")]
PrintGraph = Annotated[bool, Option("--graph", hidden=True)]  # How the launch files ask for one.
