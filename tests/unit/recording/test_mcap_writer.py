import tempfile
from io import BytesIO
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st
from mcap.writer import Writer

from bbd_controller.recording.mcap_writer import LIBRARY, McapWriter

MESSAGES = st.tuples(st.sampled_from("abc"), st.integers(0, 2**64 - 1), st.binary(max_size=40))


@given(st.lists(st.lists(MESSAGES, max_size=6), max_size=4))
def test_file_has_the_bytes_that_the_mcap_library_writes(chunks):
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = McapWriter(Path(folder, "a.mcap"), "ros2"), Writer(expected := BytesIO())
        theirs.start("ros2", LIBRARY)
        channels = {}
        for chunk in chunks:
            for topic, time_ns, data in chunk:
                if topic not in channels:
                    schema = ours.add_schema(f"{topic}/Type", "ros2msg", b"bool b")
                    theirs.register_schema(f"{topic}/Type", "ros2msg", b"bool b")
                    channels[topic] = ours.add_channel(topic, "cdr", schema, {"qos": topic})
                    theirs.register_channel(topic, "cdr", schema, {"qos": topic})
                ours.add_message(channels[topic], time_ns, data)
                theirs.add_message(channels[topic], time_ns, data, time_ns)
            ours.flush()
            theirs.flush()
            assert Path(folder, "a.mcap").read_bytes() == expected.getvalue()
        ours.finish("rosbag2", {"key": "text"})
        theirs.add_metadata("rosbag2", {"key": "text"})
        theirs.finish()
        assert Path(folder, "a.mcap").read_bytes() == expected.getvalue()
