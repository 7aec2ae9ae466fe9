"""Bags: their storage files and metadata, and valid files with corrupted messages."""

import json
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache
from io import BytesIO
from pathlib import Path

import yaml
from mcap.writer import CompressionType, Writer
from typer import Exit

from bbd_controller.analysis.bag_summary import BagSummary
from bbd_controller.analysis.message_fields import READERS
from bbd_controller.analysis.tables import Arrays, CsvFiles
from bbd_controller.cli.analyze import analyze
from bbd_controller.cli.export import export
from bbd_controller.cli.replay import replay
from bbd_controller.cli.view_options import open_recorded
from bbd_controller.core.brain_file import OWN
from bbd_controller.core.errors import UserError
from bbd_controller.experiments import EXPERIMENTS
from bbd_controller.experiments.base import Experiment
from bbd_controller.messages import cdr
from bbd_controller.recording import manifest
from bbd_controller.recording.bag import Bag
from bbd_controller.recording.ticks import TickFormat
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.in_process import InProcessRun
from bbd_controller.runtime.registry import load_experiment
from bbd_controller.view.shapes import ShapeBuilder, fit_framing
from tests.support import DATA
from tests.support.bags import WRITERS, plain_messages, storage_file, write_sqlite
from tests.support.fuzz import brains, mutations
from tests.support.fuzz.mutations import mutate_bytes, mutate_json, mutate_text, mutate_yaml

_STORED = DATA / "format_1"
_THEIRS = [
    (f"/topic{i}", kind, 10**8 * time, cdr.encode(cdr.blank(kind)))
    for time in range(3)
    for i, kind in enumerate(list(READERS)[3:12])
]
_SQL = (
    "UPDATE topics SET id = 7",
    "ALTER TABLE messages DROP COLUMN data",
    "DROP TABLE messages; CREATE VIEW messages AS WITH RECURSIVE endless(id) AS (SELECT 1 UNION ALL"
    " SELECT id + 1 FROM endless) SELECT id, 1 topic_id, 1 timestamp, 1 data FROM endless",
    *(
        f"UPDATE {place} = {value}"
        for place in (
            "topics SET name",
            "topics SET type",
            "messages SET topic_id",
            "messages SET timestamp",
            "messages SET data",
        )
        for value in ("NULL", "1e400", "-9223372036854775807", "x'ff00'", "CAST(x'ff' AS TEXT)")
    ),
)


def summarise(path):
    found = BagSummary(Bag(path), [Arrays(100), files := CsvFiles(Path("csv"))])
    files.finish(found)
    return "read in part" if found.problems else "read whole"


@cache
def _stored(kind):
    with tempfile.TemporaryDirectory() as folder:
        return WRITERS[kind](Path(folder, "bag"), _THEIRS[::9] * 20).read_bytes()


class Storage:
    take = staticmethod(summarise)

    def make(self, random):
        if random.random() > 0.1:
            return mutate_bytes(random, _stored(random.choice(list(WRITERS))))
        with tempfile.TemporaryDirectory() as folder:
            with closing(
                sqlite3.connect(path := write_sqlite(Path(folder, "bag"), _THEIRS[::9]))
            ) as file:
                file.executescript(random.choice(_SQL))
            return path.read_bytes()


class Metadata:
    def __init__(self):
        tree = yaml.safe_load((_STORED / "metadata.yaml").read_text())
        (inner,) = tree.values()
        inner |= {"topics_with_message_count": [], "message_count": 60, "custom_data": {"a": "b"}}
        self._text = yaml.safe_dump(tree)

    def make(self, random):
        return mutate_yaml(random, self._text)

    def take(self, path):
        Path("bag_0.mcap").write_bytes(_stored("mcap"))
        shutil.copy(path, "metadata.yaml")
        return summarise(Path())


@cache
def recorded(name, ticks):
    """Return a run's brain and its messages."""
    setup = configure(name)
    with tempfile.TemporaryDirectory() as folder:
        with closing(InProcessRun(setup, 0, Path(folder), record=True)) as run:
            for _ in range(ticks):
                run.tick()
        return setup.brain_file, plain_messages(storage_file(folder))


@cache
def _with_brain(sample, is_own):
    """Return the same, with the brain and the ticks of a sample, or of a user's class."""
    (run, ticks), messages = brains.sample_run(sample), []
    header = run.brain.header.model_copy(update={"family": OWN} if is_own else {})
    file, ticks = replace(run.brain, header=header), iter(ticks)
    encode = TickFormat(header.inputs, header.outputs).encode
    for topic, kind, time_ns, data in recorded("phonotaxis", 8)[1]:
        if topic.endswith(manifest.MANIFEST):
            data = cdr.text(
                json.dumps(json.loads(cdr.read_text(data)) | {"seed": run.manifest.seed})
            )
        elif kind == cdr.OCTETS:
            is_tick = topic.endswith(manifest.TICKS)
            data = cdr.octets(encode(next(ticks)) if is_tick else file.to_bytes())
        messages.append((topic, kind, time_ns, data))
    return file, messages


def _mutate_message(random, file, topic, kind, time_ns, data):
    if (way := random.random()) < 0.08:
        return topic, kind, random.choice((0, 1, 10**12, 10**18, 2**63, 2**64 - 1)), data
    if way < 0.12:
        name = random.choice(mutations.WORDS).encode(errors="replace").decode()
        return *random.choice(((name, kind), (topic, random.choice(list(READERS))))), time_ns, data
    if way < 0.2 or kind not in (cdr.STRING, cdr.OCTETS):
        data = mutate_bytes(random, data)
    elif topic.endswith(manifest.BRAIN_FILE):
        data = cdr.octets(brains.mutate_brain(random, file))
    elif topic.endswith(manifest.TICKS):
        codec = TickFormat(file.header.inputs, file.header.outputs)
        tick = codec.decode(cdr.decode(data, kind).data.tobytes())
        data = cdr.octets(brains.mutate_tick(random, file, tick))
    else:
        text = cdr.read_text(data)
        text = (mutate_json if text.startswith("{") else mutate_text)(random, text)
        data = cdr.text(text.encode(errors="replace").decode())
    return topic, kind, time_ns, data


def mutate_bag(random, file, messages):
    mutated, topics = dict(enumerate(messages)), sorted({topic for topic, *_ in messages})
    topics += [t for t in topics if "/run/" in t or t.endswith(manifest.TICKS)] * 2
    for _ in mutations.some(random):
        topic = random.choice(topics)
        own = [at for at, message in enumerate(messages) if message[0] == topic]
        at = random.choice((own[0], own[-1], random.choice(own)))
        if (way := random.random()) < 0.1:
            mutated = {n: m for n, m in mutated.items() if n not in (own if way < 0.05 else [at])}
        else:
            mutated[at] = _mutate_message(random, file, *messages[at])
    writer, channels = Writer(packed := BytesIO(), compression=CompressionType.NONE), {}
    writer.start("ros2")
    for topic, kind, time_ns, data in mutated.values():
        if (topic, kind) not in channels:
            schema = writer.register_schema(kind, "ros2msg", b"")
            channels[topic, kind] = writer.register_channel(topic, "cdr", schema)
        writer.add_message(channels[topic, kind], time_ns, data, time_ns)
    writer.finish()
    return packed.getvalue()


class Messages:
    """Through the analysis, the view's frames and a replay, but with nothing drawn."""

    def make(self, random):
        if random.random() < 0.3:
            return mutate_bag(random, *recorded("phonotaxis", 8))
        sample = random.randrange(len(brains.samples()))
        return mutate_bag(random, *_with_brain(sample, random.random() < 0.2))

    def take(self, path):
        outcome = summarise(path)
        with closing(open_recorded(path, 0, lambda *_: None)[0]) as frames:
            for frame in map(frames.at, frames.times_s):
                shapes = ShapeBuilder(frames.stage).shapes(frame, frames.history.trail_m(0))
                fit_framing(shapes, frames.stage.base)
        with suppress(Exit):  # It is not identical.
            replay(path, as_json=True)
        return outcome


class Drawn(Messages):
    """Through the commands that draw: analyze, export, and replay with a change."""

    def make(self, random):
        return mutate_bag(random, None, _THEIRS) if random.random() < 0.15 else super().make(random)

    def take(self, path):
        analyze([path], as_json=True)
        with suppress(UserError):  # Another tool's bag has no video, and not every brain this key.
            export(path, Path("film.gif"), duration=0.2, width=200, as_json=True)
            replay(path, assignments=["tuning.lesion=0"], as_json=True)
        return "reported and filmed" if Path("film.gif").exists() else "reported"


class Experiments:
    """Each experiment's own bag, through its own part of the report."""

    def make(self, random):
        names = [name for name in EXPERIMENTS if isinstance(load_experiment(name), Experiment)]
        return mutate_bag(random, *recorded(random.choice(names), 6))

    def take(self, path):
        analyze([path], as_json=True)
        export(path, Path("film.gif"), duration=0.2, width=200, as_json=True)
        return "drawn"
