"""What Darwin VII learns while it forages."""

import pytest

from bbd_controller.experiments.base import RunContext
from bbd_controller.experiments.darwin7.encounters import correct
from bbd_controller.experiments.darwin7.foraging import forage_until
from bbd_controller.runtime.configure import configure
from tests.support import DATA
from tests.support.helpers import WHEELED

SILENT = "blocks.beeping=false"


def foraging(*settings, robot="sim", seed=1):
    return configure("darwin7", None, settings, robot).episode(RunContext(seed=seed))


@pytest.mark.parametrize(
    ("robot", "settings", "seed", "trigger"),
    [
        ("sim", [SILENT], 1, "sight"),
        ("sim", [SILENT, "blocks.tastes=swapped"], 1, "sight"),
        ("sim", [SILENT, f"brain={DATA}/darwin7_0.3.0.yaml"], 1, "sight"),
        ("sim", ["blocks.patterned=false", "tuning.lesion=VisB,VisH,VisV"], 1, "sound"),
        *((f"sim:{name}", [], 1 if name == "turtlebot3" else 3, "sight") for name in WHEELED),
    ],
    ids=["sight", "swapped", "released anatomy", "sound", *WHEELED],
)
def test_a_naive_subject_learns_what_tastes_good(robot, settings, seed, trigger):
    episode = foraging(*settings, robot=robot, seed=seed)
    encounters = forage_until(episode, 12)
    assert (encounters[0].response, encounters[0].trigger) == ("none", "taste")
    for kind in ("good", "bad"):
        assert correct(encounters, kind)[6:12].sum() >= 5
    assert {each.trigger for each in encounters if each.response != "none"} == {trigger}
    assert not any(each.tasted for each in encounters if each.response == "aversive")
    if robot in ("sim", "sim:turtlebot3"):  # Some other bases find a wall only by touch.
        assert not episode.task.outcome()["touched_wall"]


def test_dots_of_plain_blocks_do_not_spoil_learning_by_sound():
    encounters = forage_until(foraging("blocks.patterned=false"), 12)
    for kind in ("good", "bad"):
        assert correct(encounters, kind)[6:12].all()
    assert "sight" not in {each.trigger for each in encounters}


def test_without_value_only_taste_causes_responses():
    encounters = forage_until(foraging("tuning.lesion=Value"), 5)
    assert {(each.kind, each.response, each.taste_response) for each in encounters} == {
        ("good", "none", "appetitive"),
        ("bad", "none", "aversive"),
    }


def test_every_area_takes_part_and_a_seed_repeats():
    first, second, active = foraging(), foraging(), set()
    events = first.simulation.events
    while len({each["kind"] for each in events}) < 2 and first.simulation.tick < 3000:
        first.tick()
        second.tick()
        active |= {name for name, mean in first.runner.brain.network.means.items() if mean > 0}
    assert active == set(first.runner.brain.anatomy.areas)
    assert (first.task.pose, events) == (second.task.pose, second.simulation.events)


def test_without_its_colliculus_it_finds_no_block():
    episode = foraging("tuning.lesion=Collic")
    episode.run(600)
    assert not episode.simulation.events
