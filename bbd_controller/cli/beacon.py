"""`bbd beacon`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bbd_controller.api import terminal
from bbd_controller.cli import options
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import user_path

FILE_DURATION_S = 600.0  # Long, because a phone leaves a gap each time it loops.
MAX_FILE_DURATION_S = 36_000.0  # A WAV file holds 4 GB.
_MIN_DURATION_S, _MAX_PLAYING_S = 0.04, 1e7


def beacon(
    file: Annotated[
        Path | None,
        Argument(
            metavar="[FILE.wav]",
            help="The file to write. Default: beacon.wav, or none with --play.",
        ),
    ] = None,
    play: Annotated[bool, Option("--play", help="Play the sound on this computer.")] = False,
    signal: Annotated[
        str | None, Option(metavar="chirp|tone", help="The kind of sound. Default: chirp.")
    ] = None,
    duration: Annotated[
        float | None,
        Option(
            metavar="S",
            help=f"Length. Default: {FILE_DURATION_S:g} s, or until Ctrl-C with --play.",
        ),
    ] = None,
    speaker: Annotated[
        str | None,
        Option(metavar="DEVICE", help="The sound output: its number, or part of its name."),
    ] = None,
    assignments: options.Assignments = None,
    as_json: options.Json = False,
) -> None:
    """Write the beacon's sound to a file for a phone, or play it.

    The file is 16-bit mono at 48 kHz, in whole periods, and never replaces another. `--json` gives
    `signal`, `file`, `duration_s` (the file's) and `played_s`.
    """
    from bbd_controller.core.beacon_signal import Sound
    from bbd_controller.core.config import Settings, read_assignments, validate
    from bbd_controller.drivers.speaker import play as play_sound
    from bbd_controller.drivers.speaker import write

    class Beacon(Settings):
        hearing: Sound

    values = read_assignments(assignments or (), Beacon)
    sound = validate(values | ({"hearing.signal": signal} if signal else {}), Beacon).hearing
    if speaker is not None and not play:
        raise UserError("--speaker needs --play")
    path = user_path(file or "beacon.wav").absolute() if file or not play else None
    max_s = MAX_FILE_DURATION_S if path else _MAX_PLAYING_S
    if duration is not None and not _MIN_DURATION_S <= duration <= max_s:
        raise UserError(f"--duration should be from {_MIN_DURATION_S:g} to {max_s:.0f} s")

    def on_start(device: str) -> None:
        terminal.notify(f"Playing the {sound.signal} on {device!r}. Ctrl-C ends it.")

    lines, duration_s = [], 0.0
    if path:
        duration_s = write(sound, path, duration or FILE_DURATION_S)
        lines.append(f"Wrote {duration_s:g} s of the {sound.signal} to {path}. Play it on repeat.")
    played_s = play_sound(sound, speaker or "", duration, on_start) if play else 0.0
    if play:
        lines.append(f"Played the {sound.signal} for {played_s:.1f} s.")
    details = {"file": path and str(path), "duration_s": duration_s, "played_s": played_s}
    terminal.result({"signal": sound.signal, **details}, as_json, *lines)
