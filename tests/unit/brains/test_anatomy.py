"""Reading anatomy files, and the error messages for wrong ones."""

import numpy as np
import pytest

from bbd_controller.brains import make_brain, open_brain
from bbd_controller.brains.darwin.subject import anatomy_of, naive_file
from bbd_controller.brains.darwin.wiring import generate_synapses
from bbd_controller.core.errors import UserError
from tests.support.anatomy import SMALL, small_anatomy


def load(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "mine.yaml").write_bytes(text.encode(encoding))
    return anatomy_of(open_brain(path))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("to: Motor", "to: Moter", r"Inner->Moter: unknown area 'Moter'.*'Motor'"),
        ("from: Eye", "from: EYE", r"'EYE'; it is spelt 'Eye'"),
        ("gate: Value", "gate: Valve", r"rule gated: unknown area 'Valve'"),
        ("eye: Eye", "eye: Ear", r"input eye: unknown area 'Ear'"),
        ("{area: Motor}", "{area: Arm}", r"output motor: unknown area 'Arm'"),
        ("{area: Motor}", "{area: [Motor, Arm]}", r"output motor: unknown area 'Arm'"),
        ("{area: Inner,", "{area: [Inner, Eye],", r"output inner: Inner and Eye differ in shape"),
        ("rules:", "units: {eyes: lux}\nrules:", r"units: unknown channel 'eyes'"),
        ("rule: plain", "rule: plane", r"Edges->Inner: unknown rule 'plane'"),
        ("Edges: {shape: [6, 7]", "Edges: {shape: [7, 6]", r"Eye->Edges: .*\[6, 7\] and \[7, 6\]"),
        ("Right: {shape: 3}", "Right: {shape: 4}", r"Left and Right differ in shape"),
        ("field: [3, 3]", "field: [3, 9]", r"does not fit in Edges"),
        ("[1.5, 2.5]", "[1.5, 9]", r"ring does not fit in Inner"),
        ("[1.5, 2.5]", "[1.1, 1.2]", r"Inner->Inner: it has no synapses"),
        ("fan_in: 7", "fan_in: 26", r"Inner->Motor: fan_in is 26, but there are 25"),
        ("fan_in: 7", "ring: 2", r"ring is not a setting of nontopographic"),
        ("[0, 0.1, 0]", "[0, 0.1]", r"rows of its kernel differ"),
        ("to: Value", "to: Eye", r"Eye is set by an input"),
        ("weight: [0, 0.2]", "weight: [-1, 0.2]", r"Inner->Motor: .*from 0 to 0.3"),
        (", weight: [0.1, 0.4]", "", r"Left->Value: weight is missing"),
        ("[2, 9]", "[300, 300]", r"area Motor has 90,000 units, over the limit of 65,000"),
        ("[2, 9]", "[2, 1e12]", r"areas.Motor.shape should be from 1 to 65000"),
        ("[2, 9]", "[2, 3, 4]", r"areas.Motor.shape should be \[rows, columns\]"),
        ("gain: 2", "gian: 2", r"areas.Edges.gian: .*'gain'"),
        ("gain: 2", "gain: nan", r"areas.Edges.gain should be a finite number"),
        ("outputs:", "output:", r"'output'.*'outputs'"),
        ("  Motor:", "  Inner:", r"line 8: Inner is set twice"),
        ("  Motor:", "  My area:", r"'My area' should be a name"),
        ("wiring: surround", "wiring: ring", r"projections.3.wiring should be 'topographic'"),
        ("fan_in: 7", "coupling: phase", r"Inner->Motor: Inner has no phases to send"),
        ("fan_in: 7", "coupling: volts", r"projections.5.coupling should be 'rate', 'phase' or"),
        ("fan_in: 7", "reentrant: true", r"Inner->Motor: .*needs a coupling of phase or voltage"),
        ("fan_in: 7", "unit_factor: [-1, 1]", r"Inner->Motor: .*from 0 to 0.3"),
    ],
)
def test_a_mistake_is_refused_by_name(tmp_path, old, new, message):
    assert old in SMALL
    with pytest.raises(UserError, match=rf"mine\.yaml.*{message}"):
        load(tmp_path, SMALL.replace(old, new))


def test_too_many_synapses_are_refused_before_any_is_made(tmp_path):
    text = SMALL.replace("areas:", "areas:\n  Big: {shape: [250, 250]}")
    text += "  - {from: Big, to: Big, wiring: nontopographic, weight: 1}\n"
    with pytest.raises(UserError, match=r"Big->Big.*synapses, over the limit of 10,000,000"):
        load(tmp_path, text)


@pytest.mark.parametrize(
    "text", ["", "- a list", "# " + "x" * 100_000], ids=["none", "list", "big"]
)
def test_other_files_are_refused(tmp_path, text):
    with pytest.raises(UserError, match=r"mine\.yaml"):
        load(tmp_path, text)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_the_same_anatomy(tmp_path, encoding):
    text = SMALL.replace("\n", "\r\n").replace("decay: 0.01", "decay: 1e-2")
    assert load(tmp_path, text, encoding) == small_anatomy()


def test_an_added_area_is_wired_and_leaves_the_rest_of_a_subject_alone(tmp_path):
    text = SMALL.replace("areas:", "areas:\n  Extra: {shape: [3, 3]}").replace(
        "projections:", "projections:\n  - {from: Inner, to: Extra, wiring: topographic, weight: 1}"
    )
    before, after = (
        generate_synapses(small_anatomy(), 4),
        generate_synapses(load(tmp_path, text), 4),
    )
    assert after.pop("Inner->Extra").sources.ravel().tolist() == [0, 2, 4, 10, 12, 14, 20, 22, 24]
    np.testing.assert_equal(after, before)


def test_an_output_stacks_the_readings_of_several_areas(tmp_path):
    text = SMALL.replace("{area: Motor}", "{area: [Left, Eye]}")
    text = text.replace("{area: Inner,", "{area: [Right, Left],")
    brain = make_brain(naive_file(load(tmp_path, text)), 0.1)
    ears = np.array([[0.1, 0.2, 0.3], [0.6, 0.7, 0.8]])
    outputs = brain.step({"eye": np.full((6, 7), 0.5), "ears": ears})
    assert [channel.shape for channel in brain.outputs] == [(2,), (3,), (2, 3)]
    np.testing.assert_allclose(outputs["motor"], [0.2, 0.5], rtol=1e-6)
    np.testing.assert_allclose(outputs["inner"], ears[::-1], rtol=1e-6)
