"""The preference agent in closed loop: its sensors, episodes against batches, and its brains."""

import numpy as np
import pytest

from bbd_controller.adapters.colours import Colours
from bbd_controller.core.signals import IMAGE_TOPIC, Twist
from bbd_controller.experiments.preference import protocols
from bbd_controller.runtime.configure import configure
from tests.support.trials import run_batch, run_episode, scores

CAMERA = "preference_turtlebot3"


def preference(*assignments, config=None, robot="sim"):
    return configure("preference", config, assignments, robot)


def looking_at(setup, bearing_turn, distance_m):
    task = setup.make_task(0)
    task.trial.place(np.array(bearing_turn)[:, None], np.array(distance_m)[:, None])
    return task


def test_light_sensor_facing_a_light_reads_a_half_at_the_half_distance():
    task = looking_at(preference(), [1 / 6, -1 / 6], [1.5, 3])
    np.testing.assert_allclose(task.sense()["light_sensors"], [0.5, 0, 0, 0.2], atol=1e-5)


@pytest.mark.parametrize("width_px", [160, 1000])
@pytest.mark.parametrize("bearing_turn", [[0.04, -0.03], [0, 0.3], [0.5, 0.05]])
def test_adapter_reads_from_the_image_what_the_camera_model_predicts(width_px, bearing_turn):
    setup = preference(f"sensing.width_px={width_px}", config=CAMERA)
    task = looking_at(setup, bearing_turn, [0.8, 2])
    found = Colours(setup.config.sensing.hues_deg).adapt(task.sense()[IMAGE_TOPIC])
    assert found.max() > 0.2
    np.testing.assert_allclose(found, task.state["readings"][:, 0], atol=0.02)


def test_readings_lag_by_the_sensor_delay():
    def readings(delay_s):
        task = preference(f"disturbances.sensor_delay_s={delay_s}").make_task(0)
        return [
            (task.sense()["light_sensors"], task.advance(Twist(0.1, 1), False))[0] for _ in range(9)
        ]

    assert np.array_equal(readings(0.3)[3:], readings(0)[:-3])


def test_episode_through_the_gate_equals_the_batch_exactly():
    setup = preference()
    outcome = run_episode(setup, 5, 3 * setup.config.ticks_per_presentation).task.outcome()
    final_m = [shown["final_distances_m"] for shown in outcome["presentations"]]
    assert final_m == run_batch(setup, [5, 6]).history().final_m[:, 0, :3].T.tolist()


def test_camera_brain_reaches_lights_on_the_turtlebot_through_rendered_images():
    setup = preference(config=CAMERA, robot="sim:turtlebot3")
    file = setup.load(0)[0]
    choices = [protocols.episode_choices(setup.config, file, seed, 2) for seed in range(10)]
    assert sum(run.count(None) for run in choices) <= 1


def test_arduino_brain_reaches_lights_with_delay_and_wheel_lag():
    setup = preference(config="preference_arduino", robot="sim:arduino")
    assert scores(setup, 200)["success_rate"] >= 0.95
