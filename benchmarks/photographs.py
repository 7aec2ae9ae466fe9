"""`bbd ground` on real photographs, as they are and relit. The answers are model-labelled.

The argument is the folder of OpenCV's samples: on Debian, opencv-doc's `examples/data`.
"""

import sys
from pathlib import Path

import numpy as np
import skimage.data

from bbd_controller.experiments.relations.listener import Listener
from bbd_controller.experiments.relations.pictures import read_picture
from bbd_controller.runtime.configure import configure
from tests.support.lighting import relit

LIGHTS = {"as taken": (6500,), "2700 K, half balanced": (2700, 0.5), "3000 K, unbalanced": (3000,)}
# Where a right mark may be: left, right, top and bottom, in percent. With none, nothing matches.
_Boxes = list[tuple[int, int, int, int]]
_Answers = dict[str, dict[str, _Boxes]]
TUNED: _Answers = {
    "smarties.png": {
        "green above red": [(58, 72, 25, 41), (87, 100, 40, 56)],
        "red left of orange": [(1, 15, 56, 72), (17, 31, 64, 80)],
        "orange left of blue": [(43, 57, 51, 67), (26, 40, 84, 100)],
        "blue above green": [(84, 98, 15, 31)],
        "blue below green": [(77, 91, 59, 75), (64, 78, 82, 98)],
        "red right of orange": [(62, 76, 52, 68), (46, 60, 78, 94)],
        "blue left of orange": [],
        "purple left of green": [],
    },
    "fruits.jpg": {
        "orange left of green": [(15, 70, 8, 95), (0, 30, 0, 20)],
        "green right of orange": [(68, 100, 23, 62)],
        "yellow below green": [(62, 100, 60, 95)],
        "purple above green": [(30, 100, 0, 30)],
        "cyan left of green": [],
    },
    "rubberwhale1.png": {
        "blue left of orange": [(0, 15, 63, 100)],
        "orange right of blue": [(25, 52, 58, 82), (12, 32, 75, 100), (62, 100, 0, 67)],
        "yellow right of blue": [(68, 100, 66, 100)],
        "purple left of orange": [],
    },
    "messi5.jpg": {
        "yellow below red": [(60, 72, 82, 97)],
        "red above yellow": [(30, 62, 25, 75)],
        "blue left of yellow": [(30, 65, 25, 95)],
    },
    "stereo_motorcycle": {
        "red below yellow": [(10, 95, 25, 62)],
        "yellow above red": [(52, 60, 8, 22)],
        "green left of red": [],
    },
}
HELD_OUT: _Answers = {
    "baboon.jpg": {
        "blue left of red": [(22, 43, 20, 70)],
        "blue right of red": [(55, 75, 20, 70)],
        "red right of blue": [(30, 66, 17, 88)],
        "orange above red": [(28, 40, 8, 17), (60, 72, 8, 17)],
        "purple left of red": [],
    },
    "aloeL.jpg": {
        "orange below green": [(55, 84, 72, 99)],
        "green above orange": [(0, 100, 0, 80)],
        "blue left of green": [],
    },
    "graf1.png": {"orange below red": [(59, 68, 40, 54), (33, 48, 3, 22), (5, 25, 65, 95)]},
    "butterfly.jpg": {"purple right of green": [(58, 82, 0, 30)], "cyan left of green": []},
    "astronaut": {"orange below blue": [(5, 70, 40, 100)], "green left of orange": []},
    "coffee": {
        "red below orange": [(13, 80, 20, 98)],
        "orange above red": [(33, 62, 23, 50)],
        "green left of red": [],
    },
}


def photograph(folder: Path, name: str) -> np.ndarray:
    found = read_picture(folder / name) if "." in name else getattr(skimage.data, name)()
    return np.asarray(found[0] if isinstance(found, tuple) else found)  # The left of a stereo pair.


def is_right(listener: Listener, picture: np.ndarray, sentence: str, boxes: _Boxes) -> bool:
    listener.look(picture, 0)
    marked_px = listener.middle_px(listener.hear(*listener.parse(sentence)).target)
    if marked_px is None:
        return not boxes
    x, y = 100 * np.array(marked_px) / picture.shape[1::-1]
    return any(left <= x <= right and top <= y <= bottom for left, right, top, bottom in boxes)


def count_wrong(folder: Path, photographs: _Answers, light: str) -> int:
    listener, wrong = Listener(configure("relations").config), []
    for name, answers in photographs.items():
        picture = relit(photograph(folder, name), *LIGHTS[light])
        missed = [text for text in answers if not is_right(listener, picture, text, answers[text])]
        wrong += [f"{text} ({name})" for text in missed]
    total = sum(map(len, photographs.values()))
    print(f"  {light}: {total - len(wrong)} of {total}. Wrong: {'; '.join(wrong) or 'none'}")
    return len(wrong)


if __name__ == "__main__":
    print(__doc__)
    if len(sys.argv) != 2:
        sys.exit(2)
    is_worse = False
    for title, photographs in (("Used in tuning", TUNED), ("Held out", HELD_OUT)):
        print(title)
        neutral, *warm = (count_wrong(Path(sys.argv[1]), photographs, light) for light in LIGHTS)
        is_worse |= max(warm) > neutral
    sys.exit(is_worse)
