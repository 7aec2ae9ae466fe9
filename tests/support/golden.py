"""Hashes of short runs, evolutions, trainings and evaluations. A refactoring must not change them.

`python -m tests.support.golden` stores new ones. Say in the commit why each one changed.
"""

import hashlib
import json
import tempfile
from pathlib import Path

import numpy as np
from llvmlite.binding import get_host_cpu_name
from typer.testing import CliRunner

from bbd_controller.cli.main import app
from tests.support import DATA, ROOT

STORED = DATA / "golden.json"
VEHICLE = f"{ROOT}/examples/vehicle.py:Vehicle"
# The genetic algorithm, because CMA-ES calls LAPACK, whose rounding depends on the CPU.
_SHORT = (
    "--set evolution.optimiser=ga --set evolution.generations=2 --set evolution.population=32 "
    "--set evolution.ga.kept=8 --set evolution.trials=4 --set evolution.validation_trials=8"
)
CASES = [
    "run phonotaxis",
    "run phonotaxis --set arena.walls=true --duration 10",
    "run phonotaxis --set task.box_m=1 --set task.start_distance_m=3",
    "run phonotaxis --robot sim:nao --duration 10",
    "run phonotaxis --beacon microphone --duration 2",
    "run preference --duration 45",
    "run preference --robot sim:turtlebot3 --duration 30",
    "run preference --brain VEHICLE --duration 25 --set tuning.veer=0",
    "run catcher --duration 20",
    "run catcher --config catcher_self --duration 20",
    "run intermittency --duration 30",
    "run bimanual --duration 5",
    "run imitation --duration 8",
    "run primitives --duration 5",
    "run primitives --config primitives_objects --duration 5",
    "run primitives --config primitives_hierarchy --duration 5",
    "run imitation --config imitation_wide --duration 8",
    "run rooms --duration 60",
    "run color_sequence --duration 25",
    "run darwin7 --duration 25",
    "run darwin8 --duration 5",
    "run darwin8 --robot sim:nao --duration 5",
    f"evolve phonotaxis {_SHORT}",
    f"evolve phonotaxis --config phonotaxis_thesis {_SHORT}",
    f"evolve preference {_SHORT}",
    f"evolve catcher {_SHORT}",
    f"evolve catcher --config catcher_self {_SHORT}",
    f"evolve intermittency {_SHORT}",
    "train primitives --set training.epochs=3",
    "train imitation --set training.epochs=3",
    # Sized as when the hashes of other CPUs were stored.
    "train rooms --set training.epochs=2 --set task.travels=2 --set duration_s=200"
    " --set network.upper.tau=1.5 --set network.upper.noise=0.2"
    " --set network.lower.experts=8 --set network.lower.stiffness=1"
    " --set network.upper.stiffness=20",
    "evaluate phonotaxis --trials 100",
    "evaluate preference --trials 100",
    "evaluate catcher --trials 100",
    "evaluate intermittency --trials 100",
]
# These prepare images or data with NumPy's float32 functions or BLAS, which round by the CPU.
_BY_CPU = "run darwin8", "train imitation", "train rooms"
# Neither the wording, nor where files are, nor the names of settings are results.
_NOT_RESULTS = "summary", "picture", "out", "bag", "subject", "version", "config"


def _hash(data):
    return hashlib.sha256(data).hexdigest()[:16]


def results(case, folder):
    """Run the command, and return each of its results as bytes."""
    words = [VEHICLE if word == "VEHICLE" else word for word in case.split()]
    words += ["--no-ros", "--no-record", "--speed", "max"] if words[0] == "run" else []
    words += [] if words[0] == "evaluate" else ["--out", str(folder)]
    done = CliRunner().invoke(app, [*words, "--seed", "3", "--json"], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    printed = json.loads(done.stdout.splitlines()[-1])
    if words[0] in ("evolve", "train"):
        with np.load(folder / "brain.npz") as brain:
            arrays = {name: brain[name] for name in sorted(brain) if brain[name].dtype.kind == "f"}
        found = {"brain": b"".join(a.astype(np.float32).tobytes() for a in arrays.values())}
        if words[0] == "evolve":
            generations = (folder / "evolution.jsonl").read_text().splitlines()[1:]
            fitness = [json.loads(line)["fitness"] for line in generations]
            found["fitness"] = json.dumps(np.round(fitness, 5).tolist()).encode()
        return found
    rounded = json.loads(json.dumps(printed), parse_float=lambda text: float(f"{float(text):.6g}"))
    outcome = {key: value for key, value in rounded.items() if key not in _NOT_RESULTS}
    if case.startswith("run "):
        outcome.pop("success_rate", None)  # It follows from the task's other results.
    found = {"outcome": json.dumps(outcome, sort_keys=True, indent=0).encode()}
    if words[0] == "run":
        found["trajectory"] = (folder / "trajectory.csv").read_bytes()
    return found


def hashes(case, folder):
    return {name: _hash(data) for name, data in results(case, folder).items()}


def label(case):
    cpu = get_host_cpu_name()  # Intel and AMD round differently with the same instruction set.
    return case.replace(f" {_SHORT}", "") + f" on {cpu}" * case.startswith(_BY_CPU)


if __name__ == "__main__":
    stored = json.loads(STORED.read_text())  # Those of other CPUs stay.
    with tempfile.TemporaryDirectory() as scratch:
        stored |= {label(case): hashes(case, Path(scratch, str(n))) for n, case in enumerate(CASES)}
    STORED.write_text(json.dumps(stored, indent=2, sort_keys=True) + "\n")
