"""What the docs promise of the shipped brains, on trials that neither trained nor chose them."""

import numpy as np
import pytest

from bbd_controller.core.brain_file import load_brain
from bbd_controller.core.config import flatten
from bbd_controller.core.files import share_dir
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.phonotaxis.claims import judge
from tests.support.helpers import phonotaxis
from tests.support.own import here


def evaluate(*assignments, config=None):
    setup = phonotaxis(*assignments, config=config)
    return setup.experiment.evaluate(setup.config, setup.load(0)[0], fresh_seeds(0, 1000), 2)


@pytest.mark.parametrize("rate_hz", [20, 50])
def test_default_brain_arrives_efficiently_under_disturbances_and_stops(rate_hz):
    result = evaluate(f"rate_hz={rate_hz}")
    assert result["success_rate"] >= 0.99
    assert result["efficiency"] >= 0.55
    assert result["stopped_at_beacon_rate"] >= 0.9


def test_noisy_brain_arrives_with_ten_centimetres_of_noise():
    result = evaluate("disturbances.range_noise_m=0.1", config="phonotaxis_noisy")
    assert result["success_rate"] >= 0.95


def test_default_brain_arrives_in_a_room_and_the_gate_keeps_it_off_the_walls():
    result = evaluate("arena.walls=true")
    assert result["success_rate"] >= 0.95
    assert result["touched_wall_rate"] == 0
    assert evaluate("arena.walls=true", "limits.clearance_m=0.01")["touched_wall_rate"] > 0


@pytest.mark.parametrize("name", ["phonotaxis", "phonotaxis_noisy", "phonotaxis_thesis"])
def test_shipped_brain_was_evolved_under_its_config_by_the_command_named_there(name):
    settings = flatten(phonotaxis(config=name).config, defaults=False)
    origin = load_brain(share_dir() / settings.pop("brain")).header.origin
    assert origin["config"] == settings
    assert (
        f"Remake the brain: {origin['command']}\n"
        in (share_dir() / f"config/{name}.yaml").read_text()
    )


def test_thesis_brain_is_remade_by_its_command():
    shipped = load_brain(share_dir() / "config/brains/phonotaxis_thesis.npz")
    remade = load_brain(share_dir() / here(*shipped.header.origin["command"].split()[1:])["brain"])
    assert all(np.array_equal(remade.arrays[name], array) for name, array in shipped.arrays.items())


@pytest.mark.parametrize(("good_runs", "verdict"), [(7, "reproduced"), (6, "differs")])
def test_verdicts_follow_the_measurements(good_runs, verdict):
    curves = np.full((10, 40, 2), [0.95, 0.9])
    curves[:good_runs, 20:] = 0.97, 0.73
    claims = judge(curves, arrivals_s=np.full(10, 200.0))
    assert [claim.verdict for claim in claims] == [verdict, "differs", "differs"]
