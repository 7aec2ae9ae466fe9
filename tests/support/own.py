"""Files as a user would write them, in the test's own folder."""

import json
import shutil
import textwrap
from pathlib import Path

from typer.testing import CliRunner

from bbd_controller.cli.main import app
from bbd_controller.core.files import share_dir

EXAMPLES = share_dir() / "examples"
VEHICLE, PHOTOTAXIS = "vehicle.py:Vehicle", "phototaxis.py:PHOTOTAXIS"
FAULTS = {  # What goes wrong in a step, and what is said of it.
    "raises": ("motors = [][self.ticks]", "raised IndexError: list index out of range"),
    "hangs": ("time.sleep(1000)", "hung here for 1.5 s"),
    "NaN": ("return {'motors': [0.5, math.nan]}", "returned NaN in motors"),
    "shape": ("return {'motors': [1, 1, 1]}", "returned motors of shape [3], not [2]"),
}


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")


def copy_examples():
    shutil.copytree(EXAMPLES, ".", dirs_exist_ok=True)


def faulty(line, when="self.ticks > 5", sense="lights"):
    """Return the spec of a brain that drives ahead until `when`, and then runs `line`: line 11."""
    write(
        "my brains/faulty.py",
        f"""
        import math, os, re, sys, time
        class Faulty:
            inputs, outputs, timeout_s = ["{sense}"], ["motors"], 1.5
            def reset(self, seed):
                self.ticks = 0
            def step(self, inputs):
                self.ticks += 1
                if not ({when}):
                    return [0.5, 0.5]
                # The fault:
                {line}
        """,
    )
    return "my brains/faulty.py:Faulty"


def names_the_fault(text, fault):
    return any(
        "my brains/faulty.py, line " in line and "11: at tick" in line and FAULTS[fault][1] in line
        for line in text.splitlines()
    )


def invoke(*arguments):
    """Run a command in this process, which is quick. Return its JSON, or raise its error."""
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    return json.loads(result.stdout) | {"status": result.exit_code, "stderr": result.stderr}


def files_in(folder):
    found = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in found}
