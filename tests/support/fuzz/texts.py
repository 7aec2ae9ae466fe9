"""Text inputs: configs, profiles, brain descriptions, options, demonstrations and sentences."""

import os
import re
import shutil
from pathlib import Path

from bbd_controller.brains import open_brain
from bbd_controller.cli.spatial_language import ground
from bbd_controller.core.config import flatten
from bbd_controller.core.files import share_dir
from bbd_controller.core.profile import load_profile, shipped_robots
from bbd_controller.experiments import EXPERIMENTS
from bbd_controller.experiments.relations.language import parse
from bbd_controller.recording.demonstrations.columns import Columns
from bbd_controller.recording.demonstrations.csv_file import read_csv
from bbd_controller.recording.demonstrations.motion_file import read_motion
from bbd_controller.recording.demonstrations.samples import on_ticks
from bbd_controller.runtime.axes import read_axes
from bbd_controller.runtime.configure import configure
from tests.support.anatomy import PHASED, SMALL
from tests.support.fuzz import brains, mutations
from tests.support.fuzz.mutations import as_bytes, mutate_bytes, mutate_text, mutate_yaml
from tests.support.predictive import sheet_rows

_CONFIG = share_dir() / "config"
_COLOURS, _RELATIONS = ("red", "green", "blue"), ("left", "right", "above", "below")
_SENTENCES = (
    "the red object to the left of the green one",
    "red above green. Blue is under green; where is red relative to blue?",
    "Is there a blue thing over red?",
)


def _shipped(name):
    return re.sub(r" *#.*", "", (_CONFIG / name).read_text())  # Mutating a comment tests little.


def _argument(path):
    """As it would come from a command line, which can hold no zero byte."""
    return os.fsdecode(path.read_bytes().replace(b"\0", b""))


class Configs:
    """An input is an experiment's name on a line, and then its config."""

    def make(self, random):
        name = random.choice(list(EXPERIMENTS))
        return f"{name}\n".encode() + mutate_yaml(random, _shipped(f"{name}.yaml"))

    def take(self, path):
        name, _, text = path.read_bytes().partition(b"\n")
        Path("own.yaml").write_bytes(text)
        flatten(configure(name.decode(), "own.yaml").config)
        return "accepted"


class Profiles:
    def make(self, random):
        return mutate_yaml(random, _shipped(f"robots/{random.choice(shipped_robots())}.yaml"))

    def take(self, path):
        load_profile(str(path)).full_name("cmd_vel")  # Nothing is connected to.
        return "accepted"


class Descriptions:
    """Anatomies, architectures and limbs."""

    def make(self, random):
        names = (
            "limbs/bimanual",
            "architectures/transform",
            "architectures/population",
            "architectures/search",
        )
        fields = brains.EXAMPLE_BRAINS["fields"][0].arrays["architecture"].tobytes().decode()
        texts = SMALL, PHASED, fields.replace(":", ": "), *(_shipped(f"{n}.yaml") for n in names)
        return mutate_yaml(random, random.choice(texts))

    def take(self, path):
        return brains.run_file(open_brain(Path(shutil.copy(path, "own.yaml"))))


class Assignments:
    def __init__(self):
        self.config = configure("phonotaxis").config

    def values(self, random, value):
        return str(mutations.mutate_tree(random, value))

    def make(self, random):
        key, value = random.choice(list(flatten(self.config).items()))
        text = f"{key}={self.values(random, Path(value).name if key == 'brain' else value)}"
        text = mutate_text(random, text) if random.random() < 0.4 else text
        return as_bytes(text)

    def take(self, path):
        configure("phonotaxis", None, [_argument(path)])
        return "accepted"


class Axes(Assignments):
    def values(self, random, value):
        listed = f"{value},{super().values(random, value)}"
        return random.choice(
            (listed, ":".join(map(str, random.choices(mutations.NUMBERS[:9], k=3))))
        )

    def take(self, path):
        read_axes([_argument(path)], type(self.config))
        return "accepted"


def _on_ticks(read, path):
    config = configure("primitives").config
    return on_ticks("", "wave", read(path, Columns(config, lambda _: None)), config).values


class CsvFiles:
    def make(self, random):
        text = "\n".join(map(random.choice(",;\t").join, sheet_rows(15)))
        return (
            mutate_bytes(random, text.encode())
            if random.random() < 0.2
            else as_bytes(mutate_text(random, text))
        )

    def take(self, path):
        assert abs(_on_ticks(read_csv, path)).max() < 3
        return "accepted"


class Motions:
    def make(self, random):
        header, *rows = sheet_rows(15)
        poses = [[f"00:{i:02}:000", f"Pose{i}", *row[1:]] for i, row in enumerate(rows)]
        lines = [["#WEBOTS_MOTION", "V1.0", *header[1:]], *poses]
        return as_bytes(mutate_text(random, "\n".join(map(",".join, lines))))

    def take(self, path):
        assert abs(_on_ticks(read_motion, path)).max() < 3
        return "accepted"


class Phrases:
    def make(self, random):
        return as_bytes(mutate_text(random, random.choice(_SENTENCES)))

    def take(self, path):
        for sentence in parse(_argument(path), _COLOURS, _RELATIONS):
            assert parse(str(sentence), _COLOURS, _RELATIONS) == [sentence]
        return "understood"


class Grounded(Phrases):
    """Through the whole of `bbd ground`."""

    def take(self, path):
        ground([_argument(path)], as_json=True)
        return "answered"
