"""Architectures as users write them, and the shipped ones."""

import re
from pathlib import Path

import numpy as np
import pytest

from bbd_controller.brains import make_brain, open_brain
from bbd_controller.brains.fields.ablation import NO_LATERAL, Ablation
from bbd_controller.brains.fields.architecture_file import architecture_of
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import share_dir

SHIPPED = share_dir() / "config" / "architectures"
TEXT = """
dimensions:
  x: 20
  wide: 39
  hue: {cells: 12, circular: true}
inputs:
  seen: [hue, x]
weights:
  bias: {over: [x], shape: {bump: 3, width: 2}}
fields:
  joint: {over: [hue, x], excite: {gain: 2, width: [1, 2]}}
  place: {over: [x], tau_ms: 50}
  colour: {over: [hue]}
  offset: {over: [wide]}
  node: {own: 2}
couplings:
  - {from: seen, to: joint, gain: 6}
  - {from: joint, to: place, while: node}
  - {from: [place, bias], to: offset, transform: centre}
"""


def opened(text):
    Path("mine.yaml").write_bytes(text.encode())
    return open_brain(Path("mine.yaml"))


def test_file_from_windows_or_with_an_empty_section_is_the_same_brain():
    plain = opened(TEXT).to_bytes()
    assert opened("\ufeff" + TEXT.replace("\n", "\r\n")).to_bytes() == plain
    assert opened(TEXT + "outputs:\n  # none: []\n").to_bytes() == plain


def test_default_kernel_goes_to_fields_and_not_to_nodes():
    spec = architecture_of(opened(TEXT + "defaults: {inhibit: {gain: 1, width: 3}}"))
    assert (spec.field("place").inhibit.gain, spec.field("node").inhibit) == (1, None)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("x: 20", "x: 1e9", "seen has 12,000,000,000 cells, over the limit of 1,000,000"),
        ("x: 20", "x: 5000", "seen has 5,000 cells along one dimension"),
        ("x: 20", "x: {circular: true}", "dimension x needs either cells or labels"),
        ("[x], tau_ms", "[y], tau_ms", "place: unknown dimension 'y'"),
        ("[x], tau_ms", "[x, x], tau_ms", "place is over x twice"),
        ("[x], tau_ms", "[x, hue, wide, x], tau_ms", "at most 3 items"),
        ("tau_ms: 50", "tau: 50", "unknown key 'tau'; the nearest valid one is 'tau_ms'"),
        ("tau_ms: 50", "tau_ms: 5", "field place: tau_ms is 5, which needs a step_ms"),
        ("gain: 2,", "gian: 2,", "fields.joint.excite.gian: unknown key 'gian'; the nearest"),
        ("circular:", "round:", "dimensions.hue.round: unknown key"),
        ("gain: 6", "gain: nan", "couplings.1.gain should be a finite number"),
        ("[1, 2]", "[1, 2, 3]", "excite has 3 widths for 2 dimensions"),
        ("own: 2", "excite: {gain: 1, width: 1}", "a node has no neighbours"),
        ("from: joint", "from: colour", "colour (hue: 12) and place (x: 20) share no dimension"),
        ("from: joint", "from: Joint", "it is spelt 'joint'"),
        ("to: joint", "to: seen", "unknown target 'seen'"),
        ("while: node", "while: place", "unknown node 'place'"),
        ("while: node", "transform: diagonal", "needs bounded dimensions"),
        ("transform: centre", "transform: antidiagonal", "two dimensions and one of one"),
        ("wide: 39", "wide: 40", "offset (wide: 40) should have [39] cells"),
        ("bump: 3,", "bump: [3, 4],", "weights bias: this bump is for 2 of 1 dimensions"),
        ("bump: 3, width: 2", "span: [5, 20]", "within cells 0 to 19"),
        ("  node:", "  seen:", "seen names more than one"),
    ],
)
def test_mistake_is_named(old, new, message):
    with pytest.raises(UserError, match=f"^mine.yaml: .*{re.escape(message)}"):
        opened(TEXT.replace(old, new))


def test_architecture_in_the_manual_makes_its_peak():
    manual = (share_dir() / "docs" / "fields.md").read_text(encoding="utf-8")
    Path("mine.yaml").write_text(re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1])
    scope = {}
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], scope)
    assert scope["outputs"]["where"].argmax() == pytest.approx(40, abs=1)
    assert scope["outputs"]["where"][:30].max() == 0


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*.yaml")), ids=lambda path: path.stem)
def test_shipped_architecture_has_no_peak_without_input(path):
    network = make_brain(open_brain(path), 0.1).network
    network.run(500)
    awake = {name for name, u in network.u.items() if u.max() > 0}
    assert awake == ({"ordinal", "memory", "attentive"} if path.stem == "color_sequence" else set())


def test_shipped_node_switches_at_the_folds_of_its_equation():
    network = make_brain(open_brain(SHIPPED / "node.yaml"), 0.1).network
    network.set_tuning((), 0)
    rates = np.roots([1, -1, 1 / 16])  # Where own * beta * g * (1 - g) is 1.
    reverse, detection = sorted(np.log(rates / (1 - rates)) / 4 + 5 - 4 * rates)
    states = []
    for level in (detection - 0.01, detection + 0.01, reverse + 0.01, reverse - 0.01):
        network.run(3000, stimulus=level)
        states.append(network.rates["detected"].item() > 0.5)
    assert states == [False, True, True, False]


def test_ablation_changes_a_copy_and_names_a_missing_part():
    spec = architecture_of(opened(TEXT.replace("to: joint,", "to: [joint, colour],")))
    ablated = Ablation("less", {"joint": NO_LATERAL}, cut=[("seen", "joint")]).of(spec)
    assert (ablated.field("joint").excite, ablated.couplings[0].to) == (None, ("colour",))
    assert (spec.field("joint").excite.gain, spec.couplings[0].to) == (2, ("joint", "colour"))
    with pytest.raises(UserError, match="the control 'less': unknown field 'gone'"):
        Ablation("less", {"gone": NO_LATERAL}).of(spec)
