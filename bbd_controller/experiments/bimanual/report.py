"""Bimanual coordination's section of a bag's report."""

import numpy as np

from bbd_controller.analysis.brain_series import BRAIN_SERIES
from bbd_controller.analysis.figures import Drawn, Fact, Subject, drawn, stacked
from bbd_controller.brains.oscillator.limbs_file import ANGLES
from bbd_controller.experiments.bimanual.figures import draw_arms


def sections(subject: Subject) -> dict[str, list[Drawn]]:
    ticks = subject.series.get(BRAIN_SERIES)
    if not ticks or ANGLES.name not in ticks:  # A brain need not read the angles.
        return {}
    left_rad, right_rad = ticks[ANGLES.name].T
    panels = stacked(3, subject.summary.span_s, panel_in=1.4)
    draw_arms(panels, ticks["time_s"], {"left": left_rad, "right": right_rad}, np.ones(2))
    panels[0].set_ylabel("angle (rad)")
    caption = "(a) The brain's inputs. (b), (c) Their relative phase and tempo, swing by swing."
    caption += " At a relative phase of 0 they move together, and at π they alternate."
    return {"Arms": [drawn(panels, caption)]}


def facts(_: Subject) -> dict[str, Fact]:
    return {"switch_hz": Fact("Tempo at the switch to in-phase (Hz)"), "cycles": Fact("Swings")}
