"""A user's experiments with trivial protocols, which succeed, wait or fail on demand."""

import os
from pathlib import Path

from tests.support.own import write

_PAPERS = """
import os, signal, time
from pathlib import Path
from bbd_controller.core.config import Settings, setting
from bbd_controller.core.errors import UserError
from bbd_controller.experiments.base import Study
from bbd_controller.reproduce.claim import Claim, Control
HOME = Path({home!r})
class Config(Settings):
    words: str = setting("What it measures.", default="all")
def paper(name, act=lambda: None):
    def reproduce(config, folder, seed, workers, show):
        with open(HOME / "begun", "a") as log:
            print(name, os.getpid(), __file__, file=log)
        act()
        (folder / "a.png").write_bytes(name.encode())
        return [Claim.judge(name, "so", config.words, seed == 0, "1 to 2", "a.png")]
    return Study(config_type=Config, reproduce=reproduce)
def hold():
    while (HOME / "hold").exists():
        time.sleep(0.02)
def mistake():
    raise UserError("that is wrong")
QUICK, HELD, MISTAKEN = paper("quick"), paper("held", hold), paper("mistaken", mistake)
BUGGY = paper("buggy", lambda: (HOME / "hold").exists() and 1 / 0)
def controlled(*_):
    gone, same = Control("cut: <gone>", True), Control("cut: same", False)
    kinds = dict(control=gone), dict(control=same), dict(fitted="a gain")
    kinds += (dict(source="ours", control=gone),)
    return [Claim.judge("It does", "so", "so", True, **kind) for kind in kinds]
CONTROLLED = Study(config_type=Config, reproduce=controlled)
DYING = paper("dying", lambda: os._exit(3))
DEADLY = paper("deadly", lambda: os.kill(os.getppid(), signal.SIGKILL))
"""


def papers(*names):
    write("papers.py", _PAPERS.format(home=os.getcwd()))
    return [f"papers.py:{name}" for name in names]


def begun():
    """Return the name, the process and the source file of each protocol that has begun."""
    lines = Path("begun").read_text().split("\n")[:-1] if Path("begun").exists() else []
    return [line.split(" ", 2) for line in lines]
