"""Reading and rewriting bags with the mcap library, which shares no code with our reader."""

from pathlib import Path

from mcap.reader import make_reader
from mcap.writer import Writer


def storage_file(run_folder):
    return Path(run_folder, "bag/bag_0.mcap")


def read_mcap(path):
    """Return (schema, channel, message) for each message, in file order."""
    with open(path, "rb") as file:
        return list(make_reader(file, validate_crcs=True).iter_messages(log_time_order=False))


def write_mcap(path, messages, **options):
    """Write (topic, type, time in ns, data)."""
    with open(path, "wb") as file:
        writer, channels = Writer(file, **options), {}
        writer.start("ros2")
        for topic, type_name, time_ns, data in messages:
            if topic not in channels:
                schema = writer.register_schema(type_name, "ros2msg", b"")
                channels[topic] = writer.register_channel(topic, "cdr", schema)
            writer.add_message(channels[topic], time_ns, data, time_ns)
        writer.finish()
    return path


def plain_messages(path):
    return [(c.topic, s.name, m.log_time, m.data) for s, c, m in read_mcap(path)]
