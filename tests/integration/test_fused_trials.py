"""A user's plain class gets from a fused world just what it gets from episodes."""

import signal
from dataclasses import replace

import numpy as np
import pytest

from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.preference.task import PreferenceTask, PreferenceTrials
from bbd_controller.kernels.compiler import equation
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.evaluate import evaluate_each
from bbd_controller.runtime.fused_trial import FusedTrial
from tests.support.own import FAULTS, faulty, names_the_fault, write

# Its state is in the class and in NumPy's global generator, which all instances share.
SHARING = """
import numpy as np
class Sharing:
    inputs, outputs = [{sense!r}], ["motors", "halted"]
    def reset(self, seed):
        np.random.seed(seed % 2**32)
        Sharing.seen = []
    def step(self, inputs):
        Sharing.seen.append(float(inputs[{sense!r}].ravel()[0]))
        turn = np.random.normal(0, 0.3) + sum(Sharing.seen[-3:])
        return dict(motors=[1 - turn, 1 + turn], halted=np.random.uniform(0, 0.502))
"""


@equation
def _sense_infinity(world):
    world.readings[0] = world.arrival_m2 / (world.arrival_m2 * 0)


class BrokenTask(PreferenceTask):
    vector_type = type("Broken", (PreferenceTrials,), {"sense": _sense_infinity})


class PushingTask(PreferenceTask):
    def advance(self, command, halted):
        return super().advance(command._replace(linear_mps=0.1), halted)


def with_task(task):
    setup = configure("preference", None, [], brain=faulty("return [0, 0]"))
    return replace(setup, experiment=replace(setup.experiment, task=task))


def scores(setup, trials=4):
    _, score = evaluate_each(setup, setup.load(0)[0], fresh_seeds(7, trials))
    return {"success": score.success, "fitness": score.fitness, **score.metrics}


def is_fused(setup):
    return bool(FusedTrial.of(setup, setup.brain_file.header, "evaluate"))


@pytest.mark.parametrize(
    ("task", "sense", "settings"),
    [
        ("preference", "lights", ["duration_s=40", "disturbances.wheel_lag_s=[0.1,0.3]"]),
        ("phonotaxis", "range_rate", ["duration_s=30", "task.box_m=1", "task.start_distance_m=3"]),
    ],
)
def test_class_that_shares_state_gets_the_bytes_of_episodes(monkeypatch, task, sense, settings):
    write(f"sharing_{task}.py", SHARING.format(sense=sense))
    setup = configure(task, None, settings, brain=f"sharing_{task}.py:Sharing")
    assert is_fused(setup)
    fused = scores(setup)
    monkeypatch.setattr(FusedTrial, "of", lambda *_: None)
    np.testing.assert_equal(fused, scores(setup))
    assert len(set(fused["fitness"])) > 1


@pytest.mark.parametrize("fault", FAULTS)
def test_fault_is_named_by_its_line_and_tick(fault):
    setup = configure("preference", None, [], brain=faulty(FAULTS[fault][0]))
    with pytest.raises(UserError, match="at tick 5,") as raised:
        scores(setup)
    assert names_the_fault(str(raised.value), fault)


def test_steps_that_together_outlast_the_timeout_are_no_hang():
    spec = faulty("time.sleep(0.01); return [0, 0]")  # 2 s in all, and it allows 1.5.
    result = scores(configure("preference", None, ["duration_s=20"], brain=spec), 1)
    assert result["success"] == 0
    assert signal.getitimer(signal.ITIMER_REAL) == signal.getitimer(signal.ITIMER_VIRTUAL) == (0, 0)


def test_gate_still_stops_for_a_reading_that_is_not_finite():
    setup = with_task(BrokenTask)
    assert is_fused(setup)
    with pytest.raises(Failure, match="light_sensors carries a value that is not finite"):
        scores(setup)


def test_users_python_in_a_compiled_task_is_not_left_out():
    assert not is_fused(with_task(PushingTask))
