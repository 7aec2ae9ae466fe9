"""`--cluster`, with a real Dask scheduler and real worker processes, all on 127.0.0.1."""

import asyncio
import os
import re
import shutil
import signal
import socket
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from bbd_controller import evolve
from bbd_controller.brains.own import Parameter
from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.files import PACKAGE_DIR, share_dir
from bbd_controller.jobs import dask_executor
from tests.support.own import FAULTS, PHOTOTAXIS, copy_examples, faulty, files_in, invoke, write
from tests.support.papers import begun, papers
from tests.support.predictive import sheet_rows, write_sheet
from tests.support.processes import BBD, Background, is_gone, wait_until

distributed = pytest.importorskip("distributed")
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
WORKER_MODULE = "jobs/dask_worker.py"  # An old version has none.
SMALL = "--set", "duration_s=3", "--set", "evolution={generations: 2, population: 4, trials: 1}"


def scheduler(**options):
    return distributed.LocalCluster(n_workers=0, scheduler_kwargs=options, **LOOPBACK)


def worker(address, folder, threads=1, first_on_path=None):
    """It works in a folder of its own, which is on its path."""
    Path(folder).mkdir(exist_ok=True)
    path = [first_on_path or PACKAGE_DIR.parent, os.environ.get("PYTHONPATH", ".")]
    command = [sys.executable, "-m", "distributed.cli.dask_worker", address, "--no-nanny"]
    command += ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
    command += ["--nthreads", threads, "--local-directory", "."]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))}
    return Background(*command, cwd=folder, env=environment)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One worker with two threads, and with files of its own under the names that the user has."""
    folder = tmp_path_factory.mktemp("worker")
    for name in ("phototaxis.py", "vehicle.py", "cruise.py", "papers.py", "gain.txt"):
        (folder / name).write_text("1 / 0")
    with scheduler() as own, worker(own.scheduler_address, folder, threads=2):
        yield own


@pytest.fixture(autouse=True)
def _own_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


def both_ways(shared, *command):
    """Return the files of a local run, having checked that the cluster gives the same."""
    invoke(*command, "--workers", 1, "--out", "out")
    local = files_in(Path("out").rename("local"))
    invoke(*command, "--cluster", shared.scheduler_address, "--out", "out")
    assert files_in("out") == local
    return local


def test_training_on_the_users_demonstrations_gives_the_same_files(shared):
    for number in range(3):
        write_sheet(Path(f"swing_{number}.csv"), sheet_rows(phase=number / 10))
    command = "train", "primitives", *Path().glob("*.csv"), "--set", "training.epochs=50"
    assert both_ways(shared, *command).keys() == {"brain.npz", "checkpoint.npz"}


def test_sweep_over_the_users_code_and_brain_file_gives_the_same_files(shared):
    shutil.copy(share_dir() / "config/brains/intermittency.npz", "mine.npz")
    write("cruise.py", "AHEAD = [0.5, 0.6]")
    brain = faulty("pass", when="False").replace("my brains/", "")
    text = Path("my brains/faulty.py").read_text()
    write("faulty.py", text.replace("return [0.5, 0.5]", "import cruise; return cruise.AHEAD"))
    over = "--over", f"brain={brain},mine.npz", "--over", "prey.speed_mps=0,0.1"
    files = both_ways(shared, "sweep", "intermittency", *over, "--trials=2", "--set=duration_s=5")
    assert files["sweep.csv"].count(b"\n") == 5


def test_reproduction_with_the_users_architecture_gives_the_same_files(shared):
    lines = (share_dir() / "config/architectures/transform.yaml").read_text().splitlines()
    write("mine/transform.yaml", "\n".join(line for line in lines if "from: body" not in line))
    files = both_ways(shared, "reproduce", "fields", "--set=trials=2", "--set=architectures=mine")
    assert files["results.md"].count(b"**differs**") == 2


def test_study_of_an_object_runs_from_within_an_event_loop_as_in_a_notebook(shared):
    class Ahead:
        inputs, outputs = ["range_rate"], ["motors"]
        speed = Parameter(0.5, low=0, high=1)

        def step(self, inputs):
            return [self.speed, 1]

    sizes = {"generations": 1, "population": 4, "trials": 1, "validation_trials": 2}
    options = {"runs": 1, "trials": 2, "settings": {"duration_s": 1, "evolution": sizes}}

    async def cell(**where):
        return evolve("phonotaxis", Ahead(), **options, **where).scores.rows()

    remote = asyncio.run(cell(cluster=shared.scheduler_address))
    assert repr(remote) == repr(asyncio.run(cell(workers=1)))


def test_mistakes_in_a_job_are_one_line_that_names_the_users_file(shared):
    copy_examples()
    command = "evolve", PHOTOTAXIS, *SMALL, "--cluster", shared.scheduler_address, "--brain"
    place = re.escape(str(Path("my brains/faulty.py").resolve()))
    text = Path(faulty(FAULTS["hangs"][0]).partition(":")[0]).read_text()
    text += "    from bbd_controller.brains.own import Parameter\n    gain = Parameter(0, 0, 1)\n"
    write("my brains/faulty.py", text)
    with pytest.raises(UserError, match=rf"^{place}, line 11: [^\n]*hung here for 1.5 s$"):
        invoke(*command, "my brains/faulty.py:Faulty")
    write("gain.txt", "1")
    write("reader.py", text.replace(FAULTS["hangs"][0], "open('gain.txt')"))
    with pytest.raises(UserError, match=r"FileNotFoundError.*a worker is sent only"):
        invoke(*command, "reader.py:Faulty")


def test_job_whose_process_always_dies_fails_and_the_others_are_reported(shared):
    with pytest.raises(Failure, match=r"own-dying: .*exit status 3, in each of 3 tries"):
        invoke("reproduce", *papers("DYING", "QUICK"), "--cluster", shared.scheduler_address)
    assert sorted(name for name, *_ in begun()) == ["dying"] * 3 + ["quick"]
    assert not any(Path(file).is_relative_to(Path.cwd()) for *_, file in begun())
    assert len(list(Path().glob("runs/*/report.html"))) == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_interruption_leaves_no_job_running_and_keeps_the_finished_one(shared, number):
    command = "reproduce", *papers("QUICK", "HELD"), "--out", "out"
    results = Path("out/unfinished.jsonl")
    Path("hold").touch()
    with Background(*BBD, *command, "--cluster", shared.scheduler_address) as run:
        wait_until(lambda: len(begun()) == 2 and '"job"' in results.read_text(), "one ended")
        (held,) = (psutil.Process(int(process)) for name, process, _ in begun() if name == "held")
        run.process.send_signal(number)
        assert run.exit_status() != 0
        assert "Traceback" not in run.output()
    wait_until(lambda: is_gone(held) and not shared.scheduler.tasks, "no job was left")
    Path("hold").unlink()
    assert len(invoke(*command, "--resume", "--workers", 1)["claims"]) == 2
    assert sorted(name for name, *_ in begun()) == ["held", "held", "quick"]


def test_command_waits_for_a_worker_and_gives_the_local_bytes_although_that_is_killed():
    copy_examples()
    command = "evolve", PHOTOTAXIS, *SMALL, "--runs", 2
    invoke(*command, "--workers", 1, "--out", "local")
    with scheduler() as own:
        address = own.scheduler_address
        with Background(*BBD, *command, "--cluster", address, "--out", "out") as run:
            run.wait_for("has no workers; waiting")
            with worker(address, "first") as first:
                (job,) = wait_until(first.nodes, "a job had begun")
                first.process.kill()
                wait_until(lambda: is_gone(job), "the job had ended with its worker")
            with worker(address, "second"):
                assert run.exit_status() == 0
    assert files_in("out") == files_in("local")


def test_job_that_kills_every_worker_fails():
    with (
        scheduler(allowed_failures=1) as own,
        worker(own.scheduler_address, "first"),
        worker(own.scheduler_address, "second"),
        pytest.raises(Failure, match="2 workers died under one job"),
    ):
        invoke("reproduce", *papers("DEADLY"), "--cluster", own.scheduler_address)


@pytest.mark.parametrize(
    ("file", "message"),
    [("learning/descent.py", r"on the worker .* \(source \w+\), not"), (WORKER_MODULE, "lacks")],
)
def test_worker_with_other_source_or_an_old_version_is_refused(file, message):
    copy = Path("other/bbd_controller").resolve()
    shutil.copytree(PACKAGE_DIR, copy)
    for name in ("package.xml", "config"):
        (copy.parent / name).symlink_to(share_dir() / name)
    if file == WORKER_MODULE:
        (copy / file).unlink()
    else:
        (copy / file).write_text((copy / file).read_text().replace("0.9", "0.8"))
    with (
        scheduler() as own,
        worker(own.scheduler_address, "worker", first_on_path=copy.parent),
        pytest.raises(UserError, match=message),
    ):
        invoke("reproduce", *papers("QUICK"), "--cluster", own.scheduler_address)
    assert not begun()


@contextmanager
def port(is_listening):
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        if is_listening:
            own.listen()
        yield f"tcp://127.0.0.1:{own.getsockname()[1]}"


@pytest.mark.parametrize("is_listening", [False, True])
def test_address_with_no_scheduler_is_one_line(is_listening, monkeypatch):
    monkeypatch.setattr(dask_executor, "_CONNECTING_S", 0.3)
    with port(is_listening) as address, pytest.raises(UserError, match=r"^no Dask sched[^\n]*$"):
        invoke("evolve", "phonotaxis", "--cluster", address, "--out", "out")
    assert not Path("out").exists()


def test_scheduler_that_goes_away_ends_the_command(monkeypatch):
    monkeypatch.setattr(dask_executor, "_CONNECTING_S", 2)
    with scheduler() as own:
        monkeypatch.setattr(dask_executor.LOG, "info", lambda _: own.close())
        with pytest.raises(Failure, match="is gone"):
            invoke("reproduce", *papers("QUICK"), "--cluster", own.scheduler_address)


def test_options_that_cannot_work_say_why(monkeypatch):
    for options, message in {
        ("--cluster", ""): "takes a scheduler's address",
        ("--cluster", "8786"): "takes a scheduler's address",
        ("--cluster", "127.0.0.1:8786", "--workers", 2): "counts local cores",
    }.items():
        with pytest.raises(UserError, match=message):
            invoke("evolve", "phonotaxis", *options)
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UserError, match=r"pip install .*\[cluster\]"):
        invoke("evolve", "phonotaxis", "--cluster", "127.0.0.1:8786")


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not installed")
def test_manuals_slurm_cluster_makes_a_job_script_whose_worker_does_a_job_over_tls():
    on_interrupt = signal.getsignal(signal.SIGINT)
    pytest.importorskip("dask_jobqueue")
    signal.signal(signal.SIGINT, on_interrupt)  # Importing it replaces the handler.
    page = (share_dir() / "docs/cluster.md").read_text()
    keys = re.search(r"```text\n(\(umask.*?)```", page, re.S)[1].replace("~", os.getcwd())
    code = re.search(r"```python\n(from dask_jobqueue.*?)```", page, re.S)[1]
    for old, new in {
        '"ib0"': '"lo", local_directory=".", worker_extra_args=["--dashboard-address=127.0.0.1:0"]',
        "cores=16": "cores=1",
        "processes=4": "processes=1, nanny=False",
        '"port": 8786': '"port": 0',
        "cluster.adapt(maximum_jobs=10)": "print(cluster.job_script(), file=open('job.sh', 'w'))",
    }.items():
        assert old in code
        code = code.replace(old, new)
    write("slurm.py", code)
    exports = keys.partition(")\n")[2]
    with Background("bash", "-c", f'{keys}exec "$0" slurm.py', sys.executable) as slurm:
        slurm.wait_for("press Enter")
        address = re.search(r"--cluster (tls://127.0.0.1:\d+)", slurm.output())[1]
        assert "#SBATCH --cpus-per-task=1" in Path("job.sh").read_text()
        command = *BBD, "reproduce", *papers("QUICK"), "--cluster", address
        with (
            Background("bash", "job.sh"),
            Background("bash", "-c", f'{exports}exec "$@"', "bash", *command) as run,
        ):
            assert run.exit_status() == 0
            assert "reproduced: 1 of 1" in run.output()
