"""Reads a rosbag2 SQLite file, without ever writing to it."""

import shutil
import sqlite3
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

from bbd_controller.core.errors import UserError
from bbd_controller.recording.storage import Messages, OnProblem, Topic, Wanted

MAGIC_PREFIX = b"SQLite f"
# SQLite's error message may quote invalid UTF-8, and a damaged row may claim gigabytes.
_DAMAGE = sqlite3.DatabaseError, UnicodeDecodeError, MemoryError
_ROWS = "SELECT topic_id, CAST(timestamp AS INT), CAST(data AS BLOB) FROM messages ORDER BY id"
_VIEWS = "SELECT 1 FROM sqlite_master WHERE type = 'view' AND lower(name) IN ('topics', 'messages')"


def read(path: Path, source: Path, wanted: Wanted, on_problem: OnProblem) -> Messages:
    """Errors name `source`, the user's file, of which `path` may be an unpacked copy."""
    with ExitStack() as exits:
        uri, log = f"{path.resolve().as_uri()}?immutable=1", Path(f"{path}-wal")
        if log.exists() and log.stat().st_size:
            # A killed recorder leaves messages in the WAL. Reading it modifies it, so use a copy.
            folder = Path(exits.enter_context(tempfile.TemporaryDirectory()))
            shutil.copyfile(log, folder / "bag-wal")
            uri = shutil.copyfile(path, folder / "bag").as_uri()
        database = exits.enter_context(closing(sqlite3.connect(uri, uri=True)))
        database.text_factory = lambda text: text.decode(errors="replace")
        try:
            database.execute("PRAGMA writable_schema = ON")  # Allows a truncated file.
            if database.execute(_VIEWS).fetchone():
                raise UserError(f"{source} is not a bag: it has a query in place of a table")
            rows = database.execute("SELECT id, name, type, serialization_format FROM topics")
            topics = {key: Topic(str(n), str(t) if f == "cdr" else "") for key, n, t, f in rows}
        except _DAMAGE as error:
            raise UserError(f"{source} is not a bag, or has lost its topics ({error})") from None
        topics = {key: topic for key, topic in topics.items() if wanted(topic)}
        count = 0
        try:
            for key, time_ns, data in database.execute(_ROWS):
                count += 1
                if key in topics:
                    yield topics[key], time_ns or 0, data or b""
        except _DAMAGE as error:
            on_problem(f"is cut short or damaged after {count:,} messages ({error})")
