"""Bags in each kind of storage. The mcap library shares no code with our reader."""

import sqlite3
from pathlib import Path

import zstandard
from mcap.reader import make_reader
from mcap.writer import CompressionType, Writer
from rosbags import rosbag1
from rosbags.typesys import Stores, get_typestore

from bbd_controller.core.signals import STILL, Odometry
from bbd_controller.messages import cdr
from bbd_controller.recording.replay import Replayer
from bbd_controller.recording.run_bag import RunBag


def storage_file(run_folder):
    return Path(run_folder, "bag/bag_0.mcap")


def read_mcap(path):
    """Return (schema, channel, message) for each message, in file order."""
    with open(path, "rb") as file:
        return list(make_reader(file, validate_crcs=True).iter_messages(log_time_order=False))


def write_mcap(path, messages, encoding="cdr", **options):
    """Write (topic, type, time in ns, data)."""
    with open(path, "wb") as file:
        writer, channels = Writer(file, **options), {}
        writer.start("ros2")
        for topic, type_name, time_ns, data in messages:
            if topic not in channels:
                schema = writer.register_schema(type_name, "ros2msg", b"")
                channels[topic] = writer.register_channel(topic, encoding, schema)
            writer.add_message(channels[topic], time_ns, data, time_ns)
        writer.finish()
    return path


def write_ros1(path, messages, compression=None):
    """Write the same, as a ROS 1 bag."""
    noetic, connections, writer = get_typestore(Stores.ROS1_NOETIC), {}, rosbag1.Writer(path)
    writer.chunk_threshold = 4096
    if compression:
        writer.set_compression(rosbag1.Writer.CompressionFormat[compression])
    with writer:
        for topic, kind, time_ns, data in messages:
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=noetic)
            if hasattr(message := cdr.decode(data, kind), "header"):
                message.header.seq = 7
            writer.write(connections[topic], time_ns, noetic.serialize_ros1(message, kind))
    return path


def plain_messages(path):
    return [(c.topic, s.name, m.log_time, m.data) for s, c, m in read_mcap(path)]


def open_sqlite(path, messages, journal="delete"):
    database = sqlite3.connect(path)
    database.executescript(
        f"PRAGMA journal_mode = {journal};"
        "CREATE TABLE topics(id INTEGER PRIMARY KEY, name, type, serialization_format);"
        "CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id, timestamp, data);"
    )
    database.execute("INSERT INTO topics VALUES (1, ?, ?, 'cdr')", messages[0][:2])
    database.executemany("INSERT INTO messages VALUES (NULL, 1, ?, ?)", [m[2:] for m in messages])
    database.commit()
    return database


def write_sqlite(path, messages):
    open_sqlite(path, messages).close()
    return path


def pack(path):
    packed = path.with_name(f"{path.name}.zstd")
    packed.write_bytes(zstandard.compress(path.read_bytes()))
    path.unlink()
    return packed


WRITERS = {
    "mcap": lambda stem, m: write_mcap(
        stem.with_suffix(".mcap"), m, compression=CompressionType.NONE
    ),
    "unchunked mcap": lambda stem, m: write_mcap(stem.with_suffix(".mcap"), m, use_chunking=False),
    "zstd chunks": lambda stem, m: write_mcap(stem.with_suffix(".mcap"), m, chunk_size=4096),
    "lz4 chunks": lambda stem, m: write_mcap(
        stem.with_suffix(".mcap"), m, chunk_size=4096, compression=CompressionType.LZ4
    ),
    "sqlite": lambda stem, m: write_sqlite(stem.with_suffix(".db3"), m),
    "ros1": lambda stem, m: write_ros1(stem.with_suffix(".bag"), m),
    "ros1 bz2": lambda stem, m: write_ros1(stem.with_suffix(".bag"), m, "BZ2"),
    "ros1 lz4": lambda stem, m: write_ros1(stem.with_suffix(".bag"), m, "LZ4"),
    "zstd mcap file": lambda stem, m: pack(WRITERS["mcap"](stem, m)),
    "zstd sqlite file": lambda stem, m: pack(WRITERS["sqlite"](stem, m)),
    "zstd messages": lambda stem, m: WRITERS["sqlite"](
        stem, [(*x[:3], zstandard.compress(x[3])) for x in m]
    ),
}


def write_bag(folder, run, ticks):
    bag, encode = RunBag(folder, run), Replayer(run).format.encode
    for tick in ticks:
        readings = {"odom": Odometry(0, 0, 0, STILL)}
        bag.write_simulated_tick(tick.time_ns, readings, encode(tick), STILL, STILL)
    bag.close({"ticks": ticks[-1].number + 1})
    return folder
