"""Bags that release 0.3.0 wrote, which every later release must open whole. Never regenerate them.

Each is a second or two of `bbd run NAME --no-ros --seed 5`. `own` is preference with drifter.py.
`darwin_small` is the tests' small anatomy, because a snapshot of Darwin VII takes a megabyte.
"""

import sys
from contextlib import closing

import numpy as np
import pytest

from bbd_controller.analysis import load
from bbd_controller.brains import FAMILIES, make_brain, open_brain
from bbd_controller.cli.view_options import open_recorded
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import share_dir
from bbd_controller.recording.bag import Bag
from bbd_controller.recording.manifest import read_run
from bbd_controller.recording.replay import Replayer, recorded_ticks
from bbd_controller.view.shapes import ShapeBuilder
from tests.support import DATA
from tests.support.own import invoke

RELEASED = DATA / "released_0.3.0"
BAGS = [*sorted(path.parent for path in RELEASED.glob("*/*.mcap")), RELEASED.parent / "format_1"]
DRIFTER = f"{RELEASED}/drifter.py:Drifter"


@pytest.fixture(autouse=True)
def _own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


def test_there_is_a_bag_of_each_family_that_was_released():
    families = {read_run(Bag(path)).brain.header.family for path in BAGS}
    assert len(families) == 8
    assert families <= set(FAMILIES)


@pytest.mark.parametrize("path", BAGS, ids=lambda path: path.name)
def test_bag_replays_identically_and_gives_its_probes(path):
    brain = DRIFTER if path.name == "own" else None
    result = invoke("replay", path, *["--brain", brain] * bool(brain))
    assert (result["identical"], result["problems"]) == (True, [])
    ticks = load(path, brain=brain)["brain"]
    assert ticks["tick"].tolist() == list(range(result["ticks"]))
    header = read_run(Bag(path)).brain.header
    probes = ticks.keys() - {channel.name for channel in (*header.inputs, *header.outputs)}
    probes = {name for name in probes - {"tick"} if not name.endswith("_s")}
    assert probes
    assert all(np.isfinite(ticks[name][-1]).all() for name in probes)


@pytest.mark.parametrize(("name", "base"), [("bimanual", "legs"), ("preference", "wheels")])
def test_bags_robot_is_drawn(name, base):
    with closing(open_recorded(RELEASED / name, 0, lambda *_: None)[0]) as bag:
        solids = ShapeBuilder(bag.stage).shapes(bag.at(1), np.empty((0, 2))).solids
    assert bag.stage.base == base
    assert sum(each.startswith("robot/") for each in solids) >= bag.stage.urdf.count("<visual") > 3


def test_load_asks_for_a_users_class_and_finds_it_from_the_working_folder(monkeypatch):
    with pytest.warns(UserWarning, match='brain="drifter.py:Drifter"'):
        assert "total" not in load(RELEASED / "own")["brain"]
    monkeypatch.chdir(RELEASED)
    assert load("own", brain="drifter.py:Drifter")["brain"]["total"][0] > 5
    with pytest.raises(UserError, match="should name your own class"):
        load("own", brain="phonotaxis")


@pytest.mark.parametrize("name", ["brains/phonotaxis.npz", "limbs/bimanual.yaml"])
def test_brain_opens_by_a_str_as_by_a_path(name):
    path = share_dir() / "config" / name
    assert open_brain(str(path)).to_bytes() == open_brain(path).to_bytes()
    assert make_brain(open_brain(str(path)), 0.02).outputs


def test_large_state_of_format_1_is_digested_by_that_formats_rule():
    run = read_run(bag := Bag(RELEASED / "darwin8"))
    for version, is_identical in ((run.manifest.format_version, True), (2, False)):
        manifest = run.manifest.model_copy(update={"format_version": version})
        replayer = Replayer(run._replace(manifest=manifest))
        assert replayer.check(next(recorded_ticks(bag, run, replayer))[1]) == is_identical
