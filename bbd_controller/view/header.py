"""The text of the page, as HTML. All that comes from a run or a bag is escaped."""

import time
from base64 import b64encode
from collections.abc import Iterable
from functools import lru_cache
from html import escape
from itertools import islice

from bbd_controller.core.signals import JOINTS_TOPIC, ODOMETRY_TOPIC
from bbd_controller.view.frames import Frame, Stage
from bbd_controller.view.key import SWATCH, Entry
from bbd_controller.view.shapes import place_of
from bbd_controller.view.status import gate_status
from bbd_controller.view.svg_canvas import SvgCanvas

_LISTED_JOINTS = 16
_LOST = (
    '<div id="lost"><b>The connection is lost.</b> The run may still be going, and this page '
    "cannot stop it. It will join again, or join the next run.</div>"
)
_LOST_REPLAY = '<div id="lost"><b>The connection is lost.</b> This page will join again.</div>'


@lru_cache(maxsize=64)
def _entry_html(entry: Entry) -> str:
    entry.draw(canvas := SvgCanvas(SWATCH, SWATCH))
    picture = f"data:image/svg+xml;base64,{b64encode(canvas.to_bytes()).decode()}"
    return f'<span><img alt="" src="{picture}">{escape(entry.label)}</span>'


def key_html(entries: list[Entry], can_drag: bool) -> str:
    dragged = [entry for entry in entries if entry.can_drag and can_drag]
    others = entries[len(dragged) :]
    titles = "You can drag:", "Also shown:" if dragged else "Key:"
    return "".join(
        f"<span><span><b>{title}</b></span>{''.join(map(_entry_html, group))}</span>"
        for title, group in zip(titles, (dragged, others), strict=True)
        if group
    )


def _details(stage: Stage, frame: Frame) -> list[str]:
    lines = [f"{frame.time_s:.2f} s"]
    if stage.base == "fixed":
        positions = islice(frame.readings.get(JOINTS_TOPIC, {}).items(), _LISTED_JOINTS)
        lines += [f"{name} at {position:.3f}" for name, position in positions]
    elif place_of(frame):
        x_m, y_m, heading_rad, _ = frame.readings[ODOMETRY_TOPIC]
        lines.append(f"x {x_m:.2f} m, y {y_m:.2f} m, heading {heading_rad:.2f} rad")
    if goal := frame.scene.goal:
        lines.append(f"{goal.name} at x {goal.x_m:.2f} m, y {goal.y_m:.2f} m")
    return lines


def status_html(stage: Stage, frame: Frame, paused: bool, key: str, more: Iterable[str]) -> str:
    """`key` is HTML, and `more` are lines of text for below the controls."""
    heading, colour, detail = frame.ending or gate_status(frame.gate, paused)
    state = f'<b style="color:{colour}">{escape(heading)}</b> {escape(detail)}'
    if frame.progress and not frame.ending:
        share, text = frame.progress
        state += f'<progress value="{share:.3f}"></progress> {escape(text)}'
    is_final = frame.ending and not stage.is_recorded
    after = "<p>This page will join the next run at this address.</p>" if is_final else ""
    lost = "" if is_final else _LOST_REPLAY if stage.is_recorded else _LOST
    details = "<br>".join(map(escape, [*_details(stage, frame), *more]))
    return (
        f'<div id="status" data-second="{time.monotonic():.0f}"><header>'
        f"<p><b>{escape(stage.full_title)}.</b> {escape(stage.description)}</p>"
        f'<p id="state">{state}</p><p id="notice">{escape(frame.notice)}</p>'
        f'<p id="key">{key}</p>{after}{lost}</header><div id="details">{details}</div></div>'
    )
