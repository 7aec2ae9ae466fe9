"""The preference agent: its senses, its live parts beside its batches, and its shipped brains."""

import numpy as np
import pytest

from bbd_controller.adapters.colours import Colours
from bbd_controller.adapters.light_sensors import LightSensors
from bbd_controller.brains.ctrnn.brain import checked_parameters
from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.core.signals import IMAGE_TOPIC
from bbd_controller.experiments.preference import batch, claims, genome, live, protocols, task
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.in_process import answer
from bbd_controller.safety.gate import Gate

CAMERA = "preference_turtlebot3"


def preference(*assignments, config=None, robot="sim"):
    return configure("preference", config, assignments, robot)


def looking_at(config, bearing_turn, distance_m):
    world = live.PreferenceWorld(config, 0)
    task.place(world.state, np.array(bearing_turn)[:, None], np.array(distance_m)[:, None])
    return world


def test_light_sensor_facing_a_light_reads_a_half_at_the_half_distance():
    world = looking_at(preference().config, [1 / 6, -1 / 6], [1.5, 3])
    np.testing.assert_allclose(world.sense()["light_sensors"], [0.5, 0, 0, 0.2], atol=1e-5)


def test_light_sensors_lose_their_dark_level_and_refuse_nonsense():
    adapter = LightSensors(dark_level=0.2)
    np.testing.assert_allclose(
        adapter.adapt(np.array([0.1, 0.2, 0.6, 1])), [0, 0, 0.5, 1], atol=1e-6
    )
    assert not adapter.is_valid(np.array([0, 0, np.nan, 0]))
    assert not adapter.is_valid(np.zeros(3))


@pytest.mark.parametrize("width_px", [160, 1000])
@pytest.mark.parametrize("bearing_turn", [[0.04, -0.03], [0, 0.3], [0.5, 0.05]])
def test_adapter_finds_in_the_picture_what_evolution_assumed(width_px, bearing_turn):
    config = preference(f"sensing.width_px={width_px}", config=CAMERA).config
    world = looking_at(config, bearing_turn, [0.8, 2])
    found = Colours(config.sensing.hues_deg).adapt(world.sense()[IMAGE_TOPIC])
    assert found.max() > 0.2
    np.testing.assert_allclose(found, world.state["sight.readings"][:, 0], atol=0.02)


def test_grey_camera_and_a_brain_for_other_senses_are_refused():
    with pytest.raises(UserError, match="is grey"):
        Colours([0, 120]).adapt(np.zeros((4, 4), np.uint8))
    with pytest.raises(UserError, match="made for other channels"):
        preference("sensing.kind=camera").load(0)


def test_readings_are_as_late_as_the_delay():
    def readings(delay_s):
        world = live.PreferenceWorld(preference(f"disturbances.sensor_delay_s={delay_s}").config, 0)
        return [
            (world.sense()["light_sensors"], world.advance((0.1, 1), False))[0] for _ in range(9)
        ]

    assert np.array_equal(readings(0.3)[3:], readings(0)[:-3])


def test_live_run_through_the_gate_is_the_batch_to_the_bit():
    setup = preference()
    config, (file, runner) = setup.config, setup.load(5)
    world, gate = live.PreferenceWorld(config, 5), Gate(config, config.period_ns, armed=True)
    for tick in range(3 * config.ticks_per_presentation):
        request, command = answer(runner, gate, world.sense(), tick * config.period_ns)
        world.advance(command, request.halted)
    agents = task.Agents(config, checked_parameters(file, config.dt_s), np.array([5, 6]), 1)
    final_m = [shown["final_distances_m"] for shown in world.outcome()["presentations"]]
    assert final_m == batch.sequences(agents, range(3)).final_m[:, 0].T.tolist()


def test_shipped_brain_arrives_prefers_changes_and_sits_in_its_bands():
    setup = preference()
    parameters = checked_parameters(setup.load(0)[0], setup.config.dt_s)
    shown = protocols.Subject(setup.config, parameters, fresh_seeds(1, 64), 1).series()
    found = claims.judge_habits(protocols.habits(setup.config, shown))
    assert [claim.verdict for claim in found] == ["reproduced"] * 3


def test_camera_brain_reaches_lights_on_the_turtlebot_through_rendered_pictures():
    setup = preference(config=CAMERA, robot="sim:turtlebot3")
    file = setup.load(0)[0]
    choices = [protocols.live_choices(setup.config, file, seed, 2) for seed in range(10)]
    assert sum(run.count(None) for run in choices) <= 1


def test_arduino_brain_reaches_lights_with_delay_and_wheel_lag():
    setup = preference(config="preference_arduino", robot="sim:arduino")
    result = batch.evaluate(setup.config, setup.load(0)[0], fresh_seeds(1, 200), 1)
    assert result["success_rate"] >= 0.95


def test_diverged_individual_has_no_score_and_leaves_the_others_alone():
    config = preference("training.presentations=2", config=CAMERA).config
    genes = np.random.default_rng(0).random((4, genome.gene_count(config.network)))
    fitness, seeds = batch.problem(config, 1).fitness, fresh_seeds(0, 3)
    sound = fitness(genes, seeds)
    genes[1, 0] = np.nan
    np.testing.assert_array_equal(fitness(genes, seeds), [sound[0], np.nan, *sound[2:]])


@pytest.mark.parametrize(
    ("to_b", "lasting"),
    [
        (np.arange(100) // 20 % 2, True),
        (np.zeros(100), False),
        (np.random.default_rng(0).integers(2, size=100), False),
    ],
    ids=["runs", "always A", "coin"],
)
def test_only_runs_that_end_count_as_preferences(to_b, lasting):
    final_m = np.array([[to_b], [1 - to_b]]) * 2.0
    habits = protocols.habits(
        preference().config, task.Presented(final_m, final_m, 1 - final_m / 2)
    )
    assert (habits.arrived, habits.in_chosen_bands, habits.in_other_bands) == (1, 1, 0)
    assert (claims.judge_habits(habits)[1].verdict == "reproduced") == lasting
