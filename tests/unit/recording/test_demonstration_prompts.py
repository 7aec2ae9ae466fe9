import numpy as np
import pytest

from bbd_controller.cli.demonstration_prompts import DemonstrationPrompts
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC
from bbd_controller.recording.bag import Bag
from bbd_controller.recording.demonstration_bag import read_demonstration
from bbd_controller.recording.demonstration_folder import DemonstrationFolder
from tests.support.own import invoke

PICTURE = np.full((240, 320, 3), (200, 30, 30), np.uint8)


def perform(prompts, angle_rad, ticks=range(51)):
    for tick in ticks:
        prompts.on_reading(JOINTS_TOPIC, {"HeadYaw": angle_rad}, tick * 20_000_000)
        if tick % 5 == 0:
            prompts.on_reading(IMAGE_TOPIC, PICTURE, tick * 20_000_000)


def test_demonstration_is_kept_or_redone_and_reads_back(tmp_path):
    prompts = DemonstrationPrompts(dataset := DemonstrationFolder(tmp_path))
    for name, angle_rad, verdict in ((" wave ", 0.1, "R"), ("", 0.2, ""), ("", 0.3, "y")):
        perform(prompts, 9.0)  # Between demonstrations nothing is recorded.
        prompts.answer(name)
        perform(prompts, angle_rad)
        prompts.answer("")
        prompts.answer("what?")
        assert "1.0 s, 51 poses, 11 images. Enter keeps" in prompts.question
        prompts.answer(verdict)
    assert dataset.kept == ["wave", "take-1"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["take-1", "wave"]
    rows = list(read_demonstration(Bag(tmp_path / "wave")))
    assert [r for _, topic, r in rows if topic == JOINTS_TOPIC] == [{"HeadYaw": 0.2}] * 51
    pictures = np.array([r for _, topic, r in rows if topic == IMAGE_TOPIC], int)
    assert np.abs(pictures - PICTURE).max() <= 3
    assert rows[-1][0] == 1.0


@pytest.mark.parametrize("name", ["old", "../up", "a/b", ".hidden", "Unconfirmed", "x" * 61])
def test_name_that_would_overwrite_or_escape_is_refused(tmp_path, name):
    (tmp_path / "demos/old").mkdir(parents=True)
    (prompts := DemonstrationPrompts(DemonstrationFolder(tmp_path / "demos"))).answer(name)
    assert prompts.recording is None
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["demos", "old"]


def test_gap_is_reported_and_an_unconfirmed_demonstration_is_not_lost(tmp_path):
    (prompts := DemonstrationPrompts(DemonstrationFolder(tmp_path))).answer("")
    perform(prompts, 0.1, [*range(10), *range(29, 40)])
    prompts.answer("")
    assert "a gap of 0.4 s in joint_states" in prompts.question
    prompts.answer("q")
    assert prompts.is_over
    assert len(list(read_demonstration(Bag(tmp_path / "unconfirmed/take-1")))) == 25
    assert DemonstrationFolder(tmp_path).next_name() == "take-2"


def test_tutor_refuses_a_simulation():
    with pytest.raises(UserError, match="bbd stand-in"):
        invoke("tutor", "demos", "--robot", "sim")
