import logging
import os
import pwd
import resource
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from bbd_controller.core.files import atomic
from bbd_controller.kernels import cache
from bbd_controller.kernels.compiler import compiled
from tests.support.processes import Background

# A kernel with an equation from a second file, which takes a constant from a third.
FILES = {
    "gain.py": "GAIN = 2.0\n",
    "aside.py": "",
    "scaling.py": """
from bbd_controller.kernels.compiler import equation
from . import aside
from .gain import GAIN

@equation
def scaled(x):
    return GAIN * x
""",
    "trial.py": """
import os, sys
os.environ["XDG_CACHE_HOME"] = os.path.abspath("cache")
sys.dont_write_bytecode = True  # Python would miss an edit made within the same second.

from bbd_controller.kernels.compiler import compiled
from bbd_controller.core.log import on_log_message
from . import scaling

def kernel(x):
    return scaling.scaled(x)

on_log_message(print)
print(compiled(kernel, 0.0)(1.0))
""",
}
TRIAL = sys.executable, "-m", "mine.trial"
COMPILING = "Compiling __main__.kernel, once"
DAY_S = 24 * 3600


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "cache/bbd_controller"


@pytest.fixture
def run_trial():
    """Give a function that runs the kernel of FILES in a new process, and returns its lines."""
    Path("mine").mkdir()
    for name, text in FILES.items():
        Path("mine", name).write_text(text)

    def run(*prefix):
        with Background(*prefix, *TRIAL) as process:
            assert process.exit_status() == 0
            return process.output().splitlines()

    return run


@pytest.fixture
def use_kernel(caplog, folder, monkeypatch):
    """Give a function that uses a kernel as a new process would, and returns the notes logged."""

    def use():
        def doubled(x):
            return 2 * x

        caplog.clear()
        cache._log_unwritable.cache_clear()
        assert compiled(doubled, 0.0)(21.0) == 42
        return caplog.messages

    monkeypatch.setenv("XDG_CACHE_HOME", str(folder.parent))
    logger = logging.getLogger("bbd_controller")
    with pytest.MonkeyPatch.context() as patch, caplog.at_level(logging.INFO, logger.name):
        patch.setattr(logger, "handlers", [])  # A command that ran in this process has set these.
        patch.setattr(logger, "propagate", True)
        yield use


def last_used(path, days_ago):
    os.utime(path, (time.time() - days_ago * DAY_S,) * 2, follow_symlinks=False)


def test_kernel_is_compiled_again_when_and_only_when_what_it_uses_changes(run_trial):
    assert run_trial() == [COMPILING, "2.0"]
    Path("mine/aside.py").write_text("# A change.")
    assert run_trial() == ["2.0"]
    Path("mine/gain.py").write_text("GAIN = 3.0\n")
    assert run_trial() == [COMPILING, "3.0"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:-100],
        lambda content: bytes(len(content)),
        lambda content: content.replace(b"\x7fELF", b"\x7fELG").replace(b"doubled", b"doublee"),
    ],
    ids=["empty", "truncated", "zeroed", "still a valid pickle"],
)
def test_damaged_kernel_is_compiled_again_and_replaced(use_kernel, folder, damage):
    compiling = use_kernel()
    (path,) = folder.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert use_kernel() == compiling != []
    assert use_kernel() == []


def test_file_in_place_of_the_folder_is_left_alone(use_kernel, folder):
    folder.parent.mkdir()
    folder.write_text("mine")
    assert "cannot be written (File exists)" in use_kernel()[-1]
    assert folder.read_text() == "mine"


def test_write_that_fails_half_way_leaves_no_file(use_kernel, folder):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        notes = use_kernel()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "cannot be written (File too large)" in notes[-1]
    assert list(folder.iterdir()) == []


def test_user_without_a_home_gets_no_cache_in_the_working_folder(use_kernel, monkeypatch):
    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.delenv("HOME", raising=False)
    unknown_uid = max(user.pw_uid for user in pwd.getpwall()) + 4321
    monkeypatch.setattr(os, "getuid", lambda: unknown_uid)
    assert "cannot be written (there is no home folder)" in use_kernel()[-1]
    assert list(Path().iterdir()) == []


def with_mount(script):
    """Return a command prefix that mounts something first. Permissions would not hold root back."""
    prefix = "unshare", "--map-root-user", "--mount", "sh", "-c", f'{script} && exec "$@"', "sh"
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"]).returncode:
        pytest.skip("cannot mount in a namespace here")
    return prefix


def test_read_only_cache_gives_what_it_has_and_the_rest_is_compiled(run_trial):
    run_trial()
    read_only = with_mount("mount --bind -o ro cache cache")
    assert run_trial(*read_only) == ["2.0"]
    Path("mine/gain.py").write_text("GAIN = 3.0\n")
    compiling, unwritable, result = run_trial(*read_only)
    assert (compiling, result) == (COMPILING, "3.0")
    assert "Read-only file system" in unwritable


def test_full_disk_costs_only_a_compilation(run_trial):
    Path("cache").mkdir()
    full = with_mount("mount -t tmpfs -o size=4k none cache && echo > cache/filler")
    compiling, unwritable, result = run_trial(*full)
    assert (compiling, result) == (COMPILING, "2.0")
    assert "No space left on device" in unwritable


def test_compiling_prunes_old_files_of_ours_and_nothing_else(use_kernel, folder):
    key = "0123456789abcdef"
    (folder / f"folder_{key}.kernel").mkdir(parents=True)
    (folder / f"link_{key}.kernel").symlink_to(folder / "notes.txt")
    for name in (
        "notes.txt",
        "my.kernel",
        f"a_{key}.kernel.bak",
        f"folder_{key}.kernel/a_{key}.nbi",
    ):
        (folder / name).touch()
    foreign = set(folder.rglob("*"))
    with atomic(folder / f"old_{key}.kernel") as partial:
        partial.touch()
    for name in (partial.name, f"old_{key}.nbi", f"old_{key}.1.nbc"):
        (folder / name).touch()
    for path in folder.rglob("*"):
        last_used(path, days_ago=31)
    recent = folder / f"recent_{key}.kernel"
    recent.touch()
    last_used(recent, days_ago=29)
    use_kernel()
    assert set(folder.rglob("*")) - set(folder.glob("doubled_*")) == {*foreign, recent}


def test_loading_a_kernel_keeps_it_from_being_pruned(use_kernel, folder):
    use_kernel()
    last_used(*folder.iterdir(), days_ago=31)
    use_kernel()
    cache.prune(folder)
    assert use_kernel() == []


def test_least_recently_used_kernels_go_when_the_cache_is_too_large(tmp_path):
    paths = [tmp_path / f"kernel_{days:016x}.kernel" for days in range(6)]
    for days, path in enumerate(paths):
        path.touch()
        os.truncate(path, cache.MAX_CACHE_BYTES // 4)
        last_used(path, days)
    cache.prune(tmp_path)
    assert sorted(tmp_path.iterdir()) == paths[:4]


def test_processes_share_a_cache_that_is_pruned_under_them(run_trial, folder, monkeypatch):
    folder.mkdir(parents=True)
    monkeypatch.setattr(cache, "MAX_CACHE_BYTES", -1)
    with ExitStack() as stack:
        runs = [stack.enter_context(Background(*TRIAL)) for _ in range(3)]
        while any(run.process.poll() is None for run in runs):
            cache.prune(folder)
            time.sleep(0.002)
        assert [(run.exit_status(), run.output().split()[-1]) for run in runs] == [(0, "2.0")] * 3
