"""A user's brain in the view."""

from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("viser", reason="the extra `view` is not installed")

from bbd_controller.cli.view_options import open_recorded
from tests.ros.test_interventions import in_bag, outcome_of
from tests.ros.test_view import WAYS
from tests.support.browser import free_port
from tests.support.own import PHOTOTAXIS, VEHICLE, copy_examples, invoke
from tests.support.processes import BBD, Background
from tests.support.view_client import ViewClient


@pytest.mark.parametrize("way", WAYS)
def test_parameter_is_tuned_in_the_view_and_replays_with_its_probes(way):
    copy_examples()
    port = free_port()
    options = "--view-at", port, "--paused", "--speed=max", "--duration=5", "--out=run", *way
    with Background(*BBD, "run", PHOTOTAXIS, *options) as run:
        with ViewClient(port) as visitor:
            visitor.wait_for("Paused")
            visitor.set("Veer", 0.5)
            visitor.stay(1.5)
            visitor.set("Pause", False)
        assert run.exit_status() == 0
    assert invoke("replay", "run", "--brain", VEHICLE)["identical"]
    (entry,) = outcome_of("run")["interventions"]
    assert (entry["name"], entry["after"], in_bag("run")) == ("tuning.veer", 0.5, [entry])
    for brain, probes in ((VEHICLE, ["eyes"]), (None, [])):
        recorded, _ = open_recorded(Path("run"), 0, lambda *_: None, brain=brain)
        frame = recorded.at(4.0)
        recorded.close()
        assert (list(frame.probes), frame.tuning["veer"]) == (probes, 0.5)
        assert all(np.any(value) for value in frame.probes.values())
