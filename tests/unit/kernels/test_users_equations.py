"""Equations outside the package: their errors, and their uncompiled form."""

import math
import subprocess
import sys

import cloudpickle
import numpy as np
import pytest

from bbd_controller.core.user_calls import CodeError
from bbd_controller.kernels import lanes, numerics
from bbd_controller.kernels.compiler import equation
from bbd_controller.kernels.lanes import fma, sqrt, where
from bbd_controller.kernels.numerics import arctan2, cos, exp, hypot, normal, sin, tanh
from bbd_controller.kernels.population import Population, scalars

NAMES = {**vars(lanes), **vars(numerics), "math": math, "np": np, "LIST": [1], "plain": lambda x: x}


def population(agents=3):
    state = Population({**scalars("x y"), "rows": (3,)}, agents)
    state.fill({"x": 1})
    return state


def defined(source, file="<cell>", **names):
    scope = {**NAMES, "__name__": "__main__", **names}
    exec(compile(f"@equation\ndef step(b):\n    b.y = 0\n    {source}\n", file, "exec"), scope)
    return scope["step"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("if b.x > 0: b.y = 1", "use where"),
        ("b.y = where(0 < b.x < 1, 1, 0)", "use where"),
        ("b.y = math.sin(b.x)", "`sin` cannot take a field"),
        ("b.y = max(b.x, 0)", "`larger`"),
        ("b.y = tanh(1.0)", "use `math`"),
        ("b.y = b.z", "no field z"),
        ("b.z = b.y", "no field z"),
        ("b.y = plain(b.x)", "only other equations"),
        ("b.y = LIST[0]", "only other equations"),
        ("b.y = nowhere", "nowhere is not defined"),
        ("b.y = b.x > 0", "not a number"),
        ("b.y = b.rows * 2", "one entry at a time"),
        ("b.y = b.rows[b.x]", "same in every trial"),
        ("b.y = b.rows[3]", "out of bounds"),
        ("b.y = [b.x, b.y][0]", "cannot make lists"),
        ("b.y = np.zeros(2)[0]", "cannot make lists"),
        ("b.y = sum(b.rows[n] for n in range(3))", "`for` loop"),
        ("b.y = np.random.normal()", "could not be replayed"),
        ("print(b.x)", "BBD_UNCOMPILED"),
        ("raise ValueError", "`raise`"),
    ],
)
def test_what_cannot_compile_is_named_at_its_line(source, cause, tmp_path):
    file = str(tmp_path / "mine.py")
    with pytest.raises(CodeError) as error:
        population().bind(defined(source, file))()
    assert str(error.value).startswith(f"{file}, line 4: ")
    assert cause in str(error.value)


@equation
def _everything(b):
    b.out[0], b.out[1], b.out[2] = tanh(b.x), exp(b.x), arctan2(b.y, b.x)
    b.out[3], b.out[4], b.out[5] = sin(b.x), cos(b.x), hypot(b.x, b.y)
    b.out[6] = fma(b.x, b.y, 0.1) / sqrt(abs(b.y) + 1) - b.x**3 + 2 * b.y**-2
    b.out[6] += b.x % 0.7 + 3 % b.y
    b.out[6] **= 2
    b.out[6] %= -1000
    b.out[7], b.generator = normal(b.generator)
    b.out[8], b.generator = numerics.uniform_sample(b.generator)
    b.out[9] = where((b.x != b.y) & ~(b.x > 0), b.out[1], b.out[2])


def everything(agents=2000):
    state = Population({**scalars("x y generator"), "out": (10,)}, agents)
    x, y = np.random.default_rng(0).uniform(-20, 20, (2, agents))
    state.fill({"x": x, "y": y, "generator": np.arange(1, agents + 1)})
    state.bind(_everything)()
    return state


def test_uncompiled_equations_give_the_same_bytes(monkeypatch):
    compiled = everything()["out"]
    monkeypatch.setenv("BBD_UNCOMPILED", "1")
    assert everything()["out"].tobytes() == compiled.tobytes()


def test_uncompiled_equations_can_be_traced(monkeypatch):
    monkeypatch.setenv("BBD_UNCOMPILED", "1")
    seen = []
    population(1).bind(defined("seen.append(float(b.x[0] + 1))", seen=seen))()
    assert seen == [2]


def test_functions_are_within_their_stated_errors():
    state = everything()
    x, y, out = state["x"].astype(float), state["y"].astype(float), state["out"]
    assert out[0] == pytest.approx(np.tanh(x), abs=6e-6)
    assert out[1] == pytest.approx(np.exp(x), rel=2e-5)
    assert out[2] == pytest.approx(np.arctan2(y, x), abs=1e-6 * math.tau)
    assert out[3:6] == pytest.approx(np.array([np.sin(x), np.cos(x), np.hypot(x, y)]), abs=5e-6)


def test_a_global_that_changed_after_compiling_is_refused():
    step, state = defined("b.y = GAIN * b.x", GAIN=2), population()
    state.bind(step)()
    assert (state["y"] == 2).all()
    step.__globals__["GAIN"] = 3
    with pytest.raises(CodeError, match="run its definition again"):
        state.bind(step)


def test_an_equation_from_a_cell_compiles_in_another_process():
    script = (
        "import pickle, sys; from bbd_controller.kernels.population import Population;"
        "state = Population({'x': (), 'y': ()}); state.fill({'x': 2});"
        "state.bind(pickle.load(sys.stdin.buffer))(); print(state['y'])"
    )
    sent = cloudpickle.dumps(defined("b.y = hypot(b.x, 0) + 1"))
    done = subprocess.run([sys.executable, "-c", script], input=sent, capture_output=True)
    assert done.stdout == b"[3.]\n", done.stderr
