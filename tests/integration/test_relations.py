"""Spatial language: sentences, pictures, mental maps and `bbd ground`."""

import cmath
import json
import math
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from skimage import data

from bbd_controller.cli.spatial_language import ground
from bbd_controller.core.errors import UserError
from bbd_controller.experiments.relations.language import Sentence
from bbd_controller.experiments.relations.listener import Listener
from bbd_controller.experiments.relations.pictures import read_picture
from bbd_controller.runtime.configure import configure
from tests.support.helpers import write_video
from tests.support.lighting import relit
from tests.support.processes import bbd

RED, GREEN = (220, 20, 20), (30, 180, 40)


@pytest.fixture(scope="module")
def listener():
    return Listener(configure("relations").config)


def discs(*each, size=(360, 480)):
    """Each is a colour, x, y and a radius."""
    picture, (y, x) = np.full((*size, 3), 240, np.uint8), np.indices(size)
    for colour, at_x, at_y, radius in each:
        picture[np.hypot(x - at_x, y - at_y) < radius] = colour
    return picture


def marked(listener, picture, text):
    listener.look(picture, 0)
    reply = listener.hear(*listener.parse(text))
    assert reply.is_match == reply.target.any()
    return listener.middle_px(reply.target)


@pytest.mark.parametrize(
    "text",
    [
        "red left green",
        "Red to the left of green.",
        "  THE RED object is on the LEFT of a green one!",
        "There\u2019s a red object to the left of the green object.",
    ],
)
def test_case_articles_and_a_full_stop_do_not_matter(listener, text):
    assert listener.parse(text) == [Sentence("red", "left", "green")]


def test_questions_are_told_from_premises(listener):
    text = "Is red under blue. Red over blue? Where is the blue object relative to the red object?"
    assert [tuple(each) for each in listener.parse(text)] == [
        ("red", "below", "blue", True),
        ("red", "above", "blue", True),
        ("blue", None, "red", True),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("mauve left of green", "colour 'mauve'; the known ones are red, orange, yellow"),
        ("red left of dark green", "unknown colour 'dark green'"),
        ("red behind green", "relation 'behind'; the known ones are left, right, above, below"),
        ("red is not left of green", "unknown relation 'not left'"),
        ("red left of green and blue", "unknown colour 'green and blue'"),
        ("where is red", "cannot follow"),
        (" . ", "there is no sentence"),
        ("red " * 9999, "over 10,000 characters"),
    ],
    ids=lambda value: value[:24],
)
def test_sentence_that_cannot_be_parsed_is_refused(listener, text, message):
    with pytest.raises(UserError, match=message):
        listener.parse(text)


@pytest.mark.parametrize("radius", [12, 30, 70])
def test_objects_of_any_size_are_grounded_after_a_better_seen_reference_fails(listener, radius):
    picture = discs((RED, 80, 80, radius), (GREEN, 400, 90, 0.8 * radius), (GREEN, 80, 280, radius))
    assert marked(listener, picture, "red left of green") == pytest.approx([80, 80], abs=6)
    assert marked(listener, picture, "red right of green") is None


@pytest.mark.parametrize("distance_px", [90, 170])
@pytest.mark.parametrize(("angle_deg", "relation"), [(38, "right"), (52, "below"), (218, "left")])
def test_near_a_diagonal_only_the_nearer_relation_holds(listener, distance_px, angle_deg, relation):
    red = 240 + 180j + cmath.rect(distance_px, math.radians(angle_deg))
    picture = discs((RED, red.real, red.imag, 14), (GREEN, 240, 180, 14))
    holding = [
        each for each in listener.relations if marked(listener, picture, f"red {each} green")
    ]
    assert holding == [relation]


def test_pale_objects_are_found(listener):
    picture = discs(((150, 200, 110), 240, 90, 30), ((190, 205, 250), 240, 260, 30))
    assert marked(listener, picture, "green above blue") == pytest.approx([240, 90], abs=6)


def test_red_brown_table_is_not_the_red_object(listener):
    wood = Image.fromarray(data.coffee()[:130, 450:]).resize((480, 360))
    table, sweets = np.asarray(wood) * (0.75, 0.55, 0.6), discs((GREEN, 300, 180, 25))
    picture = np.where(sweets == 240, table, sweets).astype(np.uint8)
    assert marked(listener, picture, "red left of green") is None
    assert set(listener.objects()) == {"green"}
    picture[160:200, 80:120] = RED
    assert marked(listener, picture, "red left of green") == pytest.approx([100, 180], abs=6)


def test_table_that_fills_the_picture_is_not_taken_for_warm_light(listener):
    sweets = discs(((40, 190, 190), 100, 180, 14), ((200, 200, 40), 300, 180, 14))
    picture = np.where(sweets == 240, (170, 120, 70), sweets).astype(np.uint8)
    assert marked(listener, picture, "cyan left of yellow") == pytest.approx([100, 180], abs=6)


@pytest.mark.parametrize("light", [(6500,), (2700, 0.5), (3000,)])
def test_photograph_is_grounded_alike_under_warm_light(listener, light):
    listener.look(relit(picture := data.stereo_motorcycle()[0], *light), 0)
    reply = listener.hear(*listener.parse("red below yellow"))  # Paintwork, and a box on a shelf.
    y_px, x_px = ((np.array(reply.target.nonzero()) + 0.5) * listener.cell_px).astype(int)
    red, green, _ = np.median(picture[y_px, x_px], axis=0)
    assert red > 3 * green
    assert not any(mask[25:].any() for mask in listener.objects().values())  # Brownish concrete.


def test_an_object_is_never_beside_itself(listener):
    assert marked(listener, discs((RED, 240, 180, 150)), "red left of red") is None
    pair = discs((RED, 100, 180, 60), (RED, 350, 180, 60))
    assert marked(listener, pair, "red left of red") == pytest.approx([100, 180], abs=6)


@pytest.mark.parametrize("field", ["target_search", "transform_x", "transform_y", "match"])
def test_without_one_stage_it_grounds_nothing(field):
    lesioned = Listener(configure("relations", None, [f"tuning.lesion={field}"]).config)
    picture = discs((RED, 80, 80, 20), (GREEN, 400, 80, 20))
    assert marked(lesioned, picture, "red left of green") is None


def test_contradiction_is_named_and_a_question_adds_nothing_to_the_map(listener):
    listener.imagine(0)
    text = "red left of green; green left of blue; is pink left of red; where is cyan from pink"
    assert [listener.consider(s).is_match for s in listener.parse(text)] == [1, 1, 0, 0]
    assert set(listener.objects()) == {"red", "green", "blue"}
    with pytest.raises(UserError, match=r'"blue to the left of red" contradicts .* right of red'):
        listener.consider(*listener.parse("blue left of red"))


def test_premise_that_leads_off_the_map_is_named(listener):
    listener.imagine(0)
    row = listener.colours
    for target, reference in zip(row[1:5], row, strict=False):
        listener.consider(Sentence(target, "right", reference))
    with pytest.raises(UserError, match='no room for "blue to the right of cyan"'):
        listener.consider(Sentence(row[5], "right", row[4]))


def test_picture_is_read_upright_and_without_what_is_transparent():
    picture = discs((RED, 80, 80, 30))
    exif = Image.Exif()
    exif[0x0112] = 6  # As a phone that is held upright saves it.
    Image.fromarray(np.rot90(picture)).save("phone.jpg", exif=exif, quality=95)
    assert np.abs(read_picture(Path("phone.jpg")) - picture.astype(int)).mean() < 1
    Image.new("RGBA", (4, 4), (*RED, 0)).save("clear.png")
    assert (read_picture(Path("clear.png")) == 255).all()


def test_unreadable_and_oversized_pictures_are_named():
    Image.fromarray(discs((RED, 80, 80, 30))).save("whole.png")
    Path("cut.png").write_bytes(Path("whole.png").read_bytes()[:300])
    Path("text.jpg").write_text("no picture")
    Image.new("1", (9000, 9000)).save("huge.png")
    for name, message in {"cut.png": "damaged", "text.jpg": "damaged", "huge.png": "over"}.items():
        with pytest.raises(UserError, match=f"{name} is {message}"):
            read_picture(Path(name))


def test_ground_marks_a_picture_and_never_overwrites(capsys):
    Image.fromarray(discs((RED, 80, 80, 20), (RED, 440, 90, 20), (GREEN, 300, 80, 20))).save(
        "a.png"
    )
    sentences = ["Red to the left of green.", "blue above green"]
    finished = bbd("ground", *sentences, "--picture", "a.png", "--out", "out", "--json")
    found, absent = json.loads(finished.stdout)["sentences"]
    assert found["target"] == pytest.approx([80, 80], abs=6)
    assert (absent["match"], absent["answer"]) == (False, "no match: nothing is blue")
    with pytest.raises(UserError, match=r"marked\.png exists already"):
        ground(sentences[:1], picture=Path("a.png"), out=Path("out"))


def test_ground_takes_unquoted_words_and_a_video(capsys):
    ground(["red", "above", "green"], as_json=True)
    places = json.loads(capsys.readouterr().out)["map"]
    assert places["red"][1] < places["green"][1]
    write_video("film.avi", 20, 10)
    ground(["green left of red"], camera="film.avi")
    assert "no match: nothing is green\n" in capsys.readouterr().out
