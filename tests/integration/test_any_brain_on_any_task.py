"""Families, users' classes and tasks compose freely, and are scored by one rule."""

from pathlib import Path

import numpy as np
import pytest

from bbd_controller.brains import make_brain
from bbd_controller.core.brain import HALTED
from bbd_controller.core.brain_file import BrainFile, Header, load_brain, save_brain
from bbd_controller.core.errors import UserError
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.evolve import genome_of
from tests.support.own import PHOTOTAXIS, VEHICLE, copy_examples, invoke, write

SHORT = {"phonotaxis": 4, "preference": 20, "catcher": 13, "intermittency": 5}  # duration_s
SHORT["navigation"] = 30
# It steps a brain file through the public interface, so it behaves exactly as that brain does.
WRAPPER = """
from bbd_controller.brains import make_brain, open_brain
FILE = open_brain({path!r})
class Wrapper:
    inputs, outputs = FILE.header.inputs, FILE.header.outputs
    def __init__(self, dt_s):
        self.brain = make_brain(FILE, dt_s)
    def reset(self, seed):
        self.brain.reset(seed)
    def step(self, inputs):
        return self.brain.step(inputs)
"""


def random_brain(task, family, *assignments):
    """Save a brain of the family's general genome, and return its path."""
    genome = genome_of(configure(task, None, assignments, brain=family, makes_brain=True))
    genes = np.random.default_rng(0).uniform(0.3, 0.7, (1, genome.genes))
    save_brain(path := Path(f"{family}.npz").resolve(), genome.brains(genes).file())
    return str(path)


def evaluate(task, brain, *assignments, trials=3):
    options = [f"--set={each}" for each in assignments]
    result = invoke("evaluate", task, "--brain", brain, "--trials", trials, "--workers=1", *options)
    return {key: value for key, value in result.items() if key != "stderr"}


@pytest.mark.parametrize("task", SHORT)
def test_users_class_gets_the_scores_of_the_built_in_brain_that_it_imitates(task):
    shipped = configure(task).config.brain
    write(f"{task}_wrapper.py", WRAPPER.format(path=shipped))
    duration = f"duration_s={40 if task == 'phonotaxis' else SHORT[task]}"  # Time to halt.
    fused = evaluate(task, shipped, duration)
    episodes = evaluate(task, f"{task}_wrapper.py:Wrapper", duration)
    of_state = {"in_chosen_bands", "in_other_bands"}  # These read a plastic CTRNN's neurons.
    assert fused["fitness"] != 0
    assert episodes.pop("first_failed_seeds") == fused.pop("first_failed_seeds")
    assert episodes == pytest.approx({k: v for k, v in fused.items() if k not in of_state})


def test_brains_of_two_families_with_the_same_channels_swap_tasks_and_bring_their_tuning():
    assert evaluate("preference", "intermittency", "tuning.bout_scale=2")["fitness"] > 0
    on_chase = "intermittency", "preference", "duration_s=5"
    assert evaluate(*on_chase)["fitness"] != evaluate(*on_chase, "tuning.lesion=[1,2]")["fitness"]
    with pytest.raises(UserError, match=r"unknown key 'tuning.bout_scale'"):
        evaluate(*on_chase, "tuning.bout_scale=2")


def test_brain_with_other_channels_is_told_those_on_offer():
    with pytest.raises(UserError, match=r"lights\[4\].* on offer are range_rate\[1\] \(m/s\)"):
        evaluate("phonotaxis", "preference")


def test_output_that_a_brain_leaves_out_is_at_rest():
    whole = load_brain(Path(random_brain("catcher", "ctrnn")))
    arrays = {**whole.arrays, **{k: whole.arrays[k][1:] for k in ("readout", "readout_bias")}}
    header = Header(family="ctrnn", inputs=whole.header.inputs, outputs=whole.header.outputs[1:])
    save_brain(Path("focus.npz"), BrainFile(header, arrays))
    for brain, moves in ("ctrnn.npz", True), ("focus.npz", False):
        invoke("run", "catcher", "--brain", brain, "--no-ros", "--duration=3", "--out", brain[:3])
        table = np.genfromtxt(f"{brain[:3]}/trajectory.csv", delimiter=",", names=True)
        assert table["x_m"].any() == moves


def test_users_parameters_are_tuned_in_evaluate_and_in_sweep():
    copy_examples()
    write("slow.py", Path("vehicle.py").read_text().replace("Parameter(1.0", "Parameter(0.25"))
    short = "duration_s=4"
    usual, slow = (evaluate(PHOTOTAXIS, brain, short) for brain in (VEHICLE, "slow.py:Vehicle"))
    assert evaluate(PHOTOTAXIS, VEHICLE, short, "tuning.cruise=0.25") == slow != usual
    options = "--over=tuning.cruise=0.25,1", "--measure=fitness", "--trials=3", f"--set={short}"
    swept = invoke("sweep", PHOTOTAXIS, "--workers=1", *options)
    assert swept["mean"] == pytest.approx([slow["fitness"], usual["fitness"]])
    with pytest.raises(UserError, match=r"tuning.cruise should be from 0 to 1"):
        evaluate(PHOTOTAXIS, VEHICLE, "tuning.cruise=2")


def test_family_evolves_on_a_task_that_has_no_kernels():
    copy_examples()
    sizes = "evolution={generations: 2, population: 4, trials: 1, validation_trials: 2}"
    options = "--brain=kuramoto", "--set=duration_s=2", "--workers=1", f"--set={sizes}"
    evolved = invoke("evolve", PHOTOTAXIS, *options, "--set=network.oscillators=3")
    assert load_brain(Path(evolved["brain"])).arrays["frequency_radps"].shape == (3,)
    assert evaluate(PHOTOTAXIS, evolved["brain"])["steps_per_trial"] == 20


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--brain=CTRNN", r"a family \(ctrnn, kuramoto"),
        ("--brain=phonotaxis", r"a family \(ctrnn, kuramoto"),
        ("--brain=intermittent", r"four light sensors and two motors, not range_rate"),
        ("--brain=ctrnn --set=tuning.lesion=2.5", "should list units by number"),
        ("--brain=huge.py:Huge", "20,000 numbers to evolve"),
    ],
)
def test_evolution_that_cannot_work_is_refused_before_it_begins(options, message):
    write(
        "huge.py",
        """
        from bbd_controller.brains.own import Parameter
        class Huge:
            inputs, outputs, weights = "range_rate", "motors", Parameter([0] * 20_000, -1, 1)
            step = print
        """,
    )
    with pytest.raises(UserError, match=message):
        invoke("evolve", "phonotaxis", *options.split())
    assert not Path("runs").exists()


@pytest.mark.parametrize("typed", ["2,3", "[3, 2]", "2 3", "3,2,3"])
def test_lesion_lists_several_units(typed):
    setup = configure("preference", None, [f"tuning.lesion={typed}"])
    brain = setup.load(0)[1].brain
    brain.step({"lights": np.ones(4, np.float32)})
    assert np.flatnonzero(brain.probes()["rate"] < 1e-5).tolist() == [1, 2]


def test_sweep_over_lesions_of_several_units_gives_what_evaluate_does():
    over = "--over=tuning.lesion=0,2,[2,3]"
    swept = invoke("sweep", "preference", over, "--trials=3", "--measure=fitness", "--workers=1")
    expected = [evaluate("preference", "preference", f"tuning.lesion={n}") for n in (0, 2, "2,3")]
    assert swept["mean"] == pytest.approx([each["fitness"] for each in expected])
    assert len(set(swept["mean"])) == 3


@pytest.mark.parametrize(
    ("family", "asked"), [("ctrnn", "network.halts=true"), ("kuramoto", "network.halting_units=1")]
)
def test_halting_that_is_asked_for_is_applied_or_refused_on_any_task(family, asked):
    def halts(task, *assignments):
        setup = configure(task, None, assignments, brain=family, makes_brain=True)
        return HALTED in genome_of(setup).template.header.outputs

    assert halts("preference", asked)
    assert not halts("preference")
    assert not halts("catcher")
    with pytest.raises(UserError, match=f"{asked.partition('=')[0]} needs the output `halted`"):
        halts("catcher", asked)


def test_ctrnn_that_halts_stays_halted_with_its_motors_at_rest():
    file = load_brain(Path(random_brain("phonotaxis", "ctrnn", "network.halts=true")))
    arrays = {name: np.array(value) for name, value in file.arrays.items()}
    arrays["input_weight"][:], arrays["readout"][-1], arrays["readout_bias"][-1] = 50, 1, -3.9
    brain = make_brain(BrainFile(file.header, arrays), 0.02)
    steps = []
    for rate_mps in [0] * 5 + [1] * 50 + [-1] * 200:
        outputs = brain.step({"range_rate": np.float32([rate_mps])})
        steps.append({name: value.tolist() for name, value in outputs.items()})
    assert steps[4]["halted"] == [0]
    assert any(steps[4]["motors"])
    assert steps[54] == steps[-1] == {"motors": [0, 0], "halted": [1]}
