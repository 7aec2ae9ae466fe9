"""`bbd doctor --robot ros`: drafts a live robot's profile, and saves or prints it."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from bbd_controller.api import terminal
from bbd_controller.cli.draft_text import MARK, as_yaml
from bbd_controller.cli.profile_draft import Draft
from bbd_controller.core.config import read_assignments
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import user_path
from bbd_controller.core.profile import LIVE_ROBOT, Profile, load_profile
from bbd_controller.ros.middleware import refuse_plain_client
from bbd_controller.ros.releases import require_ros

_ANY_ROS_BASE = "diff_drive"


def draft_profile(
    changes: list[str], out: Path | None, unused: Mapping[str, object], as_json: bool
) -> None:
    """`changes` go into the draft. `unused` are the doctor's other options, by name."""
    for option in (name for name, value in unused.items() if value):
        raise UserError(
            f"--robot {LIVE_ROBOT} only drafts a profile: give {option} when you check the draft"
        )
    path = out and _new_file(out)
    given = read_assignments(changes, Profile)
    places = [each for each in changes if each.lstrip().startswith(("namespace", "topics"))]
    provisional = load_profile(_ANY_ROS_BASE, places)
    require_ros()
    refuse_plain_client()
    from bbd_controller.ros.gate_client import open_gate_client
    from bbd_controller.ros.survey import survey

    with terminal.progress("Looking for a robot"):
        with open_gate_client() as client:
            draft = Draft(survey(client, provisional, given), given)
        _check_loads(text := as_yaml(draft.entries))
    for warning in draft.warnings:
        terminal.notify(f"warning: {terminal.one_line(warning)}")
    unknown = {
        key: entry.comment.removeprefix(f"{MARK} ")
        for key, entry in draft.entries.items()
        if entry.comment.startswith(MARK)
    }
    result = {"profile": path and str(path), "text": text, "unknown": unknown}
    if not path:
        terminal.result(result, as_json, text.rstrip())
        terminal.notify("To save this profile, add --out my_robot.yaml")
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8") as file:
        file.write(text)
    terminal.result(
        result,
        as_json,
        f"Drafted {path}, for {draft.subject}.",
        *(f"UNKNOWN  {key}: {terminal.one_line(remedy)}" for key, remedy in unknown.items()),
        f"Read it, and then check the robot with: bbd doctor --robot {shlex.quote(str(path))}",
    )


def _new_file(out: Path) -> Path:
    if (path := user_path(out)).suffix.lower() not in (".yaml", ".yml"):
        raise UserError(f"--out should be the profile's file, such as my_robot.yaml, not {out}")
    if os.path.lexists(path):
        raise UserError(f"{path} exists already; give --out another name")
    return path


def _check_loads(text: str) -> None:
    """Refuse a `--set` that the profile cannot take."""
    with TemporaryDirectory() as folder:
        (path := Path(folder, "draft.yaml")).write_text(text, encoding="utf-8")
        load_profile(str(path))
