import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbd_controller.cli.draft_text import Entry, as_yaml, guessed, marks, read_text
from bbd_controller.core.yaml_text import parse_yaml

TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0") | st.sampled_from("\n#:'\" -"))


@given(TEXT, TEXT)
def test_any_text_from_a_robot_stays_one_value_or_a_comment(value, comment):
    entries = {
        "summary": Entry(value, f"From {comment}"),
        "joints.controllers": Entry([value], f"From {comment}"),
        "joints.hand": guessed(value, comment, is_set=False),
    }
    tree = parse_yaml(as_yaml(entries).encode(), "the draft")
    assert tree == {"summary": value, "joints": {"controllers": [value]}}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_marks_are_read_back_whole_from_a_file_as_windows_saves_it(encoding, tmp_path):
    remedy = " ".join(["Measure it."] * 12)
    entries = {"body.radius_m": Entry(0.2, "Found."), "body.track_m": guessed(0.4, remedy)}
    (path := tmp_path / "mine.yaml").write_text(as_yaml(entries), encoding, newline="\r\n")
    assert list(marks(read_text(path))) == [(5, "track_m", remedy)]
