"""A short run of the fuzzer, and proof that it can fail. benchmarks/fuzz.py is the long run."""

from bbd_controller.brains import FAMILIES
from bbd_controller.core.brain_file import OWN
from tests.support.fuzz import fuzz

# Inputs, and the outcomes that some of them must reach: past checksums and headers, and not.
STEPPED = [f"stepped {family}" for family in FAMILIES if family != OWN]
TARGETS = {
    "serial.Arduino": (400, "frames read"),
    "serial.Create2": (400, "frames read"),
    "brains.Files": (600, "refused", *STEPPED),
    "brains.Ticks": (250, "refused", "identical", "differs", "unchecked"),
    "bags.Storage": (300, "refused", "read whole", "read in part"),
    "bags.Metadata": (40, "read whole", "read in part"),
    "bags.Messages": (80, "refused", "read whole", "read in part"),
    "texts.Configs": (50, "refused", "accepted"),
    "texts.Profiles": (60, "refused", "accepted"),
    "texts.Descriptions": (150, "refused", "stepped darwin", "stepped fields"),
    "texts.Assignments": (40, "refused", "accepted"),
    "texts.Axes": (60, "refused", "accepted"),
    "texts.CsvFiles": (300, "refused", "accepted"),
    "texts.Motions": (200, "refused", "accepted"),
    "texts.Phrases": (1000, "refused", "understood"),
}


def test_every_parser_gives_a_result_or_a_clear_refusal(tmp_path):
    found = fuzz({name: count for name, (count, *_) in TARGETS.items()}, 0, tmp_path)
    assert not found.failures, "\n".join(f"{f.saved}\n{f.cause}" for f in found.failures)
    for name, (count, *outcomes) in TARGETS.items():
        assert found.outcomes[name].total() == count
        assert set(outcomes) <= set(found.outcomes[name]), name


def test_index_that_reaches_a_kernel_unchecked_is_found(tmp_path):
    failures = fuzz({"unchecked_index.TrustedIndex": 60}, 0, tmp_path).failures
    assert any("Segmentation fault" in each.cause for each in failures)


def test_hang_memory_and_any_other_exception_are_found_and_their_inputs_saved(tmp_path):
    parsers = "Hang", "Memory", "Bug", "TwoLines", "Refusal"
    found = fuzz({f"faulty_parser.{name}": 1 for name in parsers}, 0, tmp_path, limit_s=0.2)
    causes = {each.saved.read_text(): each.cause for each in found.failures}
    assert "died" in causes.pop("Hang")
    assert "MemoryError" in causes.pop("Memory")
    assert "KeyError" in causes.pop("Bug")
    assert "not one short line" in causes.pop("TwoLines")
    assert not causes
    assert found.outcomes["faulty_parser.Refusal"]["refused"]
