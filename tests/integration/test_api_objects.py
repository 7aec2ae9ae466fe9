"""Tasks and brains as classes and objects, as a script or a notebook's cell defines them."""

import importlib
import subprocess
import sys
import types
from pathlib import Path

import pytest

import bbd_controller as bbd
from tests.support.browser import free_port
from tests.support.own import EXAMPLES, PHOTOTAXIS, VEHICLE, copy_examples, invoke, write

BRIEF = {"duration_s": 2}
SMALL = BRIEF | {
    "evolution": {"generations": 2, "population": 4, "trials": 1, "validation_trials": 2}
}
AHEAD = """
from bbd_controller.brains.own import Parameter

class Ahead:
    inputs, outputs = ["lights"], ["motors"]
    turn = Parameter(0.0, low=-1, high=1)

    def __init__(self, speed=None):
        self.speed = speed

    def step(self, inputs):
        speed = self.speed or SPEED
        return [speed - self.turn, speed + self.turn]
"""


@pytest.fixture
def cell(monkeypatch):
    """Return a function that runs code as a notebook does: in a __main__ that has no file."""
    monkeypatch.setitem(sys.modules, "__main__", main := types.ModuleType("__main__"))
    copy_examples()

    def run(code):
        exec(compile(code, "/no/such/cell.py", "exec"), vars(main))
        return main

    return run


def distance_m(brain):
    return bbd.run(PHOTOTAXIS, brain, settings=BRIEF, record=False).trajectory["x_m"][-1]


def test_redefining_a_class_or_what_it_reads_takes_effect(cell):
    slow = distance_m(cell(f"SPEED = 0.2\n{AHEAD}").Ahead)
    assert distance_m(cell("SPEED = 0.4").Ahead) == pytest.approx(2 * slow, rel=0.1)
    backwards = cell(AHEAD.replace("or SPEED", "or -SPEED")).Ahead
    assert distance_m(backwards) < 0
    assert distance_m(backwards(speed=0.2)) == slow


def test_editing_a_named_file_takes_effect(cell):
    write("ahead.py", f"SPEED = 0.2\n{AHEAD}")
    assert distance_m("ahead.py:Ahead") > 0
    write("ahead.py", f"SPEED = -0.2\n{AHEAD}")
    assert distance_m("ahead.py:Ahead") < 0


def test_imported_classes_give_the_bytes_of_their_names(cell, monkeypatch):
    monkeypatch.syspath_prepend(".")
    task, vehicle = (importlib.import_module(name) for name in ("phototaxis", "vehicle"))
    for module in task, vehicle:  # So that the end of the test forgets them.
        monkeypatch.setitem(sys.modules, module.__name__, sys.modules.pop(module.__name__))
    brain = bbd.evolve(task.PHOTOTAXIS, vehicle.Vehicle, settings=SMALL, workers=1)
    named = bbd.evolve(PHOTOTAXIS, VEHICLE, settings=SMALL, workers=1, out="out")
    assert brain.to_bytes() == named.to_bytes()
    scores = invoke("evaluate", PHOTOTAXIS, f"--brain={VEHICLE}@out/brain.npz", "--trials=2")
    for each in brain, bbd.load("out/brain.npz", code=VEHICLE), bbd.load(f"{VEHICLE}@{named.path}"):
        assert bbd.evaluate(PHOTOTAXIS, each, trials=2, workers=1).fitness == scores["fitness"]
    with pytest.raises(bbd.UserError, match="Vehicle"):
        bbd.evaluate(PHOTOTAXIS, bbd.load("out/brain.npz"))


def test_cells_classes_reach_workers_and_a_changed_one_does_not_resume(cell):
    source = (EXAMPLES / "phototaxis.py").read_text()
    main = cell(f"{source}\nSPEED = 0.5\n{AHEAD}")
    options = {"settings": SMALL, "runs": 2, "trials": 2}
    alone = bbd.evolve(main.PHOTOTAXIS, main.Ahead, **options, workers=1)
    shared = bbd.evolve(main.PHOTOTAXIS, main.Ahead, **options, workers=2, out="out")
    assert shared.scores.rows() == alone.scores.rows()
    assert [b.to_bytes() for b in shared.brains] == [b.to_bytes() for b in alone.brains]
    again = bbd.evaluate(main.PHOTOTAXIS, shared.brains[1], trials=2, workers=1)
    assert again.fitness == shared.scores["fitness"][1]

    cell(f"{source}\n{AHEAD}")  # As after a restart of the kernel.
    bbd.evolve(main.PHOTOTAXIS, main.Ahead, **options, workers=1, out="out", resume=True)
    cell("SPEED = 0.6")
    with pytest.raises(bbd.UserError, match="begun with the brain's source"):
        bbd.evolve(main.PHOTOTAXIS, main.Ahead, **options, out="out", resume=True)


def test_objects_are_compared_under_labels_and_are_left_unchanged(cell):
    main = cell(AHEAD + "\n    def reset(self, seed):\n        self.was_reset = True")
    slow, fast = main.Ahead(0.1), main.Ahead(0.9)
    options = {"settings": BRIEF, "trials": 2, "measure": "fitness", "workers": 1}
    named = bbd.sweep(PHOTOTAXIS, over={"brain": {"slow": slow, "fast": fast}}, **options)
    listed = bbd.sweep(PHOTOTAXIS, over={"brain": [slow, fast]}, **options)
    assert named.table["brain"].tolist() == ["slow", "fast"]
    assert listed.table["brain"].tolist() == ["Ahead 1", "Ahead 2"]
    assert named.mean[0] != named.mean[1] == listed.mean[1]
    assert not hasattr(slow, "was_reset")


def test_run_of_a_cells_class_has_probes_and_replays(cell):
    main = cell((EXAMPLES / "vehicle.py").read_text())
    run = bbd.run(PHOTOTAXIS, main.Vehicle, settings=BRIEF, out="out")
    assert run.probes["eyes"].tolist() == run.series["brain"]["lights"][:, :2].tolist()
    assert bbd.replay(run).identical
    assert bbd.replay("out", main.Vehicle).identical
    with pytest.raises(bbd.UserError, match="cannot be replayed"):
        bbd.replay("out")


def test_fault_names_its_line_and_keeps_its_traceback(cell):
    with pytest.raises(bbd.UserError, match=r"cell.py, line 12: .* NameError") as raised:
        distance_m(cell(AHEAD).Ahead)
    assert isinstance(raised.value.__cause__, NameError)
    with pytest.raises(bbd.UserError, match=r"cell.py, line 12: .* NameError"):
        bbd.evaluate(PHOTOTAXIS, cell("").Ahead, trials=2, workers=2)


def test_object_that_cannot_be_pickled_says_what_to_do(cell):
    main = cell(f"import threading\nSPEED = 1\n{AHEAD}\n    lock = threading.Lock()")
    assert bbd.evaluate(PHOTOTAXIS, main.Ahead, settings=BRIEF, trials=2, workers=1).trials == 2
    with pytest.raises(bbd.UserError, match=r"Ahead cannot be sent .* workers=1"):
        bbd.evaluate(PHOTOTAXIS, main.Ahead, settings=BRIEF, trials=2, workers=2)


def test_script_needs_no_main_guard_and_keeps_its_stdout():
    copy_examples()
    calls = f"""
import bbd_controller as bbd
print("began")
bbd.run("{PHOTOTAXIS}", Ahead, duration_s=0.2, view={free_port()})
for workers in 1, 2:
    print(bbd.evaluate("{PHOTOTAXIS}", Ahead, settings={BRIEF}, trials=4, workers=workers).fitness)
"""
    Path("script.py").write_text(f"SPEED = 0.5\n{AHEAD}{calls}")
    began, one, two = subprocess.check_output([sys.executable, "script.py"], text=True).split()
    assert (began, one) == ("began", two)


def test_bare_floor_class_is_a_task(cell):
    main = cell(
        f"SPEED = 0.5\n{AHEAD}"
        + """
from bbd_controller import equations as eq
from bbd_controller.experiments.floor import Floor

class Sprint(Floor):
    parts = staticmethod(lambda config, draw: {"lamp": eq.Lamp(2, 0)})
    judge = staticmethod(lambda config, outcome: eq.Score(outcome["x_m"] > 0, outcome["x_m"]))

    def outcome(self):
        return {"x_m": self.pose[0]}
"""
    )
    scored = bbd.evaluate(main.Sprint, main.Ahead, settings=BRIEF, trials=2, workers=1)
    assert scored.success_rate == 1
    assert scored.fitness == bbd.run(main.Sprint, main.Ahead, settings=BRIEF).outcome["x_m"]


def test_cells_equations_never_run_stale(cell):
    source = """
from bbd_controller import equations as eq

class Count(eq.CompiledFloor):
    defaults = {"duration_s": 1, "lidar.fitted": False}
    parts = staticmethod(lambda config, draw: {"cue": eq.TimedCue(1.0), "total": 0.0})
    score = staticmethod(lambda config, world: eq.Score(1, world.total))

    @staticmethod
    @eq.equation
    def step(world):
        world.total += STEP

class Still:
    inputs, outputs = ["cue"], ["motors"]

    @eq.equation
    def step(self):
        self.motors[0] = 0
"""

    def total(main):
        return bbd.evaluate(main.Count, main.Still, trials=1).fitness

    assert total(cell(f"STEP = 1.0\n{source}")) == 10
    with pytest.raises(bbd.UserError, match="run its definition again"):
        total(cell("STEP = 2.0"))
    assert total(cell(source)) == 20
    assert total(cell(source.replace("+= STEP", "-= STEP"))) == -20
