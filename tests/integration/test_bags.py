"""Reading other tools' bags, whole or damaged."""

import os
import shutil
import signal
import tempfile
from collections import Counter
from contextlib import closing

import pytest
import zstandard
from mcap.writer import CompressionType

from bbd_controller.analysis.bag_summary import BagSummary
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import share_dir
from bbd_controller.messages import cdr
from bbd_controller.recording.bag import Bag
from tests.support.bags import WRITERS, open_sqlite, pack, write_mcap, write_ros1, write_sqlite
from tests.support.processes import BBD, Background, wait_until

SHARED_BAGS = share_dir().parent / "shared/bags"
MESSAGES = [("/chatter", cdr.STRING, 1000 * i, cdr.text(f"message {i**5}")) for i in range(2000)]


def read(path):
    bag = Bag(path)
    return [
        (t.name, t.type_name, time_ns, data) for t, time_ns, data in bag.messages()
    ], bag.problems


@pytest.mark.skipif(
    not SHARED_BAGS.is_dir(), reason="rosbag2's test bags are not beside the checkout"
)
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("talker_mcap", {"/topic": 10, "/rosout": 10}),
        ("talker_mcap/talker.mcap", {"/topic": 10, "/rosout": 10}),
        ("talker_sqlite", {"/topic": 10, "/rosout": 10}),
        ("talker_sqlite/metadata.yaml", {"/topic": 10, "/rosout": 10}),
        ("no_metadata_mcap", {"/chatter": 3177}),
        ("unknown_types_sqlite", {"/test_topic": 3, "/array_topic": 4}),
        ("empty_sqlite", {}),
        (
            "split_mcap",
            {
                "AAA": 804,
                "BBB": 742,
                "CCC": 742,
                "DDD": 753,
                "EEE": 804,
                "FFF": 772,
                "GGG": 731,
                "HHH": 726,
            },
        ),
    ],
)
def test_bags_written_by_rosbag2_give_their_true_counts(name, expected):
    summary = BagSummary(Bag(SHARED_BAGS / name), [])
    assert (+Counter(summary.counts), summary.problems) == (expected, [])


@pytest.mark.parametrize("kind", WRITERS)
def test_split_bag_reads_in_order_as_a_folder_and_file_by_file(kind, tmp_path):
    files = [
        WRITERS[kind](tmp_path / f"a b#?_{i}", MESSAGES[i * 160 : (i + 1) * 160]) for i in range(13)
    ]
    before = {path: path.read_bytes() for path in files}
    assert read(tmp_path) == (MESSAGES, [])
    assert read(files[1]) == (MESSAGES[160:320], [])
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    "kind",
    [
        "mcap",
        "unchunked mcap",
        "zstd chunks",
        "lz4 chunks",
        "sqlite",
        "ros1",
        "ros1 bz2",
        "ros1 lz4",
    ],
)
def test_truncated_bag_yields_what_is_there_and_says_so(kind, tmp_path):
    path = WRITERS[kind](tmp_path / "bag", MESSAGES)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    messages, (problem,) = read(path)
    assert 600 < len(messages) < 1500
    assert messages == MESSAGES[: len(messages)]
    assert "cut short" in problem


def test_damaged_chunk_is_skipped_and_the_rest_is_read(tmp_path):
    path = write_mcap(
        tmp_path / "bag.mcap", MESSAGES, chunk_size=4096, compression=CompressionType.NONE
    )
    path.write_bytes(path.read_bytes().replace(b"message %d" % 1000**5, b"massage %d" % 1000**5))
    messages, (problem,) = read(path)
    assert 1900 < len(messages) < 2000
    assert set(messages) < set(MESSAGES)
    assert "1 damaged chunks" in problem


def test_messages_left_in_a_killed_recorders_sqlite_log_are_read(tmp_path):
    (tmp_path / "live").mkdir()
    with closing(open_sqlite(tmp_path / "live/bag.db3", MESSAGES, journal="wal")):
        shutil.copytree(tmp_path / "live", tmp_path / "killed")
    assert read(tmp_path / "killed") == (MESSAGES, [])


def test_ros1_bag_of_a_killed_recorder_is_read_to_its_last_message(tmp_path):
    """rosbag leaves no index, and a last chunk whose two sizes are still zero."""
    whole = write_ros1(tmp_path / "whole.bag", MESSAGES).read_bytes()
    killed = bytearray(whole[: whole.rindex(MESSAGES[-1][3][8:-1]) + len(MESSAGES[-1][3][8:-1])])
    index_at, size_at = whole.index(b"index_pos=") + 10, whole.rindex(b"size=") + 5
    killed[index_at : index_at + 8] = killed[size_at : size_at + 8] = bytes(8)
    (tmp_path / "killed.bag.active").write_bytes(killed)
    messages, (problem,) = read(tmp_path / "killed.bag.active")
    assert messages == MESSAGES
    assert "has no proper end" in problem


def test_sqlite_file_that_unpacks_to_a_thousand_times_its_size_is_refused(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    start = zstandard.compress(write_sqlite(tmp_path / "a.db3", MESSAGES[:9]).read_bytes())
    (tmp_path / "b.db3.zstd").write_bytes(start + zstandard.compress(bytes(2**24)) * 90)
    with pytest.raises(UserError, match=r"b.db3.zstd unpacks to over 64 MiB"):
        read(tmp_path / "b.db3.zstd")
    assert not list(scratch.iterdir())


def test_error_in_a_compressed_sqlite_file_names_that_file(tmp_path):
    path = write_sqlite(tmp_path / "a.db3", MESSAGES[:9])
    path.write_bytes(path.read_bytes()[:50])
    with pytest.raises(UserError, match=r"a.db3.zstd is not a bag, or has lost its topics"):
        read(pack(path))


def test_sigterm_leaves_neither_the_unpacked_bag_nor_a_partial_export(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    data = cdr.encode(cdr.blank(kind := "std_msgs/msg/Float64"))
    with closing(open_sqlite(path := tmp_path / "a.db3", [("/x", kind, 0, data)])) as database:
        for doubling in range(19):  # Half a million messages.
            rows = f"SELECT NULL, 1, timestamp + {2**doubling}, data FROM messages"
            database.executescript(f"INSERT INTO messages {rows}")
    path = pack(path)
    command = *BBD, "analyze", path, "--csv", "--out", "out"
    with Background(*command, env=os.environ | {"TMPDIR": str(scratch)}) as run:
        wait_until(lambda: list(tmp_path.glob("out/.partial*/csv/x.csv")), "the export began")
        assert list(scratch.iterdir())
        run.process.terminate()
        assert run.exit_status() == 128 + signal.SIGTERM
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.db3.zstd", "scratch"]


def test_missing_file_wrong_count_and_an_unpacked_copy_are_noticed(tmp_path):
    pack(write_mcap(tmp_path / "a_0.mcap", MESSAGES))
    write_mcap(tmp_path / "a_0.mcap", MESSAGES)
    listed = (
        "{version: 9, message_count: 3000, relative_file_paths: [a_0.mcap.zstd, a_1.mcap.zstd]}"
    )
    (tmp_path / "metadata.yaml").write_text(f"rosbag2_bagfile_information: {listed}")
    assert BagSummary(Bag(tmp_path), []).problems == [
        "a_1.mcap.zstd is listed in metadata.yaml but is missing",
        "2,000 messages were read, where metadata.yaml lists 3,000",
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.mcap", b"", "is empty"),
        ("a.mcap", b"time,x\n0,1\n", "is not a bag"),
        ("a.mcap", b"\x89MCAP1\r\n", "newer version of MCAP"),
        ("a.mcap", b"#ROSBAG V1.2\n", "ROS 1 bag of another format"),
        ("a.db3", b"SQLite format 3\0" + bytes(500), "is not a bag"),
        ("a.txt", b"", "holds no .mcap, .db3 or .bag file"),
    ],
)
def test_what_is_no_bag_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=message):
        read(tmp_path)


def test_newer_metadata_is_refused_and_damaged_metadata_is_passed_over(tmp_path):
    write_mcap(tmp_path / "a.mcap", MESSAGES)
    (tmp_path / "metadata.yaml").write_text("rosbag2_bagfile_information: {version: 10}")
    with pytest.raises(UserError, match="format version 10"):
        read(tmp_path)
    (tmp_path / "metadata.yaml").write_text("rosbag2_bagfile_information: {vers")
    assert read(tmp_path) == (MESSAGES, ["metadata.yaml is damaged, and was ignored"])
