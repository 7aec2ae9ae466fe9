"""The fused kernel, against plain float64 equations and against a run tick by tick."""

import json
import os

import numpy as np
import pytest
from bbd_controller.experiments.phonotaxis.live import PhonotaxisWorld

from bbd_controller.brains.oscillator.brain import checked_parameters
from bbd_controller.brains.oscillator.kuramoto import initial_state
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.core.signals import RANGE_TOPIC, SCAN_TOPIC, STILL, Twist
from bbd_controller.experiments.phonotaxis import batch, task
from tests.support.helpers import phonotaxis
from tests.support.processes import bbd

IDEAL = ["disturbances.range_noise_m=0", "disturbances.sensor_rate_hz=1000"]


def plain_trial(config, arrays, seed):
    """Eq. 5.1 with the sensor's phase written out, a delay line, the limits and lagging wheels."""
    start = task.world_values(config, seed)
    body, dt, limits = config.body, config.dt_s, config.limits
    goal = start["beacon"]["x_m"][0] + 1j * start["beacon"]["y_m"][0]
    gains = np.concatenate([start["body"]["left_gain"], start["body"]["right_gain"]])
    lag_s, delay = config.disturbances.wheel_lag_s[0], int(start["beacon"]["delay_ticks"][0])
    theta = initial_state(seed, 4)["phase_turn"][:, 0] * 2 * np.pi
    theta[1:] += theta[0]
    omega, k, wavenumber = (
        arrays["frequency_radps"],
        arrays["coupling_radps"],
        -arrays["input_gain"][3, 0] / 2,
    )
    place, heading = 0j, start["body"]["heading_turn"][0] * 2 * np.pi
    distances, sensor_phase = [abs(goal)] * (delay + 1), theta[3] + 2 * wavenumber * abs(goal)
    command, wheels = np.zeros(2), np.zeros(2)
    for tick in range(config.ticks):
        theta += dt * (omega + (k * np.sin(theta[None, :] - theta[:, None])).sum(axis=1))
        theta[3] = (
            sensor_phase + omega[3] * (tick + 1) * dt - 2 * wavenumber * distances[-1 - delay]
        )
        right, left = body.top_speed_mps * np.sin(theta[1:3] - theta[0])
        asked = np.array([(right + left) / 2, (right - left) / body.track_m])
        asked /= max(1, *(abs(asked) / [limits.linear_mps, limits.angular_radps]))
        reach = dt * np.array([limits.linear_mps2, limits.angular_radps2])
        command += np.clip(asked - command, -reach, reach)
        target = gains * (command[0] + np.array([-1, 1]) * command[1] * body.track_m / 2)
        gap = np.where(abs(wheels - target) < 1e-3, 0, wheels - target)
        wheels = target + gap * (np.exp(-dt / lag_s) if lag_s else 0)
        heading += dt * (wheels[1] - wheels[0]) / body.track_m
        place += dt * wheels.mean() * np.exp(1j * heading)
        distances.append(abs(goal - place))
    return place, np.mean(np.array(distances[delay + 1 :]) < config.task.arrival_m)


@pytest.mark.parametrize(
    "setup",
    [
        phonotaxis("duration_s=100", config="phonotaxis_thesis"),
        phonotaxis(
            *IDEAL, "duration_s=6", "disturbances.wheel_lag_s=0.2", "limits.linear_mps=0.15"
        ),
    ],
    ids=["thesis", "delay, lag and limits"],
)
def test_population_agrees_with_plain_float64_equations(setup):
    brain, _ = setup.load(0)
    seeds = fresh_seeds(1, 5)
    trials = task.run_trials(setup.config, checked_parameters(brain), seeds, workers=1)
    places = trials["body.x_m"] + 1j * trials["body.y_m"]
    expected, near_share = zip(
        *(plain_trial(setup.config, brain.arrays, s) for s in seeds), strict=True
    )
    assert np.abs(places).max() > 0.3
    assert np.abs(places - expected).max() < 1e-3
    assert trials["score.near_ticks"] / setup.config.ticks == pytest.approx(near_share, abs=2e-3)


def run_without_ros(*options, **environment):
    arguments = ["run", "phonotaxis", "--no-ros", "--json", *options]
    finished = bbd(*arguments, env=os.environ | environment)
    assert finished.returncode == 0, finished.stderr
    return json.loads(finished.stdout)


@pytest.mark.parametrize(
    ("config", "assignment"),
    [
        ("phonotaxis", "arena.walls=false"),
        ("phonotaxis", "arena.walls=true"),
        ("phonotaxis_thesis", "duration_s=100"),
    ],
)
def test_a_seed_gives_the_same_bytes_alone_and_inside_a_population(config, assignment):
    # The wide clearance makes sure that the walls do block the robot.
    setup, seed = phonotaxis(assignment, "limits.clearance_m=0.8", config=config), 70
    brain, _ = setup.load(0)
    crowd = batch.score_brains(setup.config, checked_parameters(brain), fresh_seeds(0, 100), 2)
    options = "--config", config, "--set", assignment, "--set", "limits.clearance_m=0.8"
    alone = run_without_ros(*options, "--seed", seed)
    for key, column in (("final_distance_m", crowd.final_m), ("f_p", crowd.f_p)):
        assert alone[key] == column[seed]
    assert alone["efficiency"] == crowd.efficiency[seed]
    assert len(set(crowd.final_m)) > 90


def test_a_cpu_without_vectors_or_fma_gives_the_same_bytes(tmp_path):
    options = "--set", "arena.walls=true", "--duration", 10
    run_without_ros(*options, "--out", "native")
    run_without_ros(*options, "--out", "generic", NUMBA_CPU_NAME="generic")
    native, generic = (tmp_path / name / "trajectory.csv" for name in ("native", "generic"))
    assert native.read_bytes() == generic.read_bytes()
    assert len(native.read_text().splitlines()) == 501


def readings(assignments, command, ticks):
    world = PhonotaxisWorld(phonotaxis(*IDEAL, *assignments).config, seed=0)
    sensed, true_m = [], []
    for _ in range(ticks):
        sensed.append(world.sense())
        true_m.append(world.state["beacon.distance_m"].item())
        world.advance(command, halted=False)
    return world, sensed, np.array([each[RANGE_TOPIC] for each in sensed]), np.array(true_m)


def test_range_is_late_by_its_delay():
    *_, read_m, true_m = readings(["disturbances.sensor_delay_s=0.1"], Twist(0.2, 0), 60)
    assert np.array_equal(read_m[5:], true_m[:-5])
    assert np.all(read_m[:5] == true_m[0])


def test_range_has_its_noise_and_its_own_rate():
    settings = ["disturbances.range_noise_m=0.1", "disturbances.sensor_rate_hz=20"]
    *_, read_m, true_m = readings(settings, STILL, 5000)
    assert np.count_nonzero(np.diff(read_m)) == pytest.approx(2000, rel=0.01)
    assert (read_m - true_m).std() == pytest.approx(0.1, rel=0.05)


def test_every_echo_lies_on_a_wall_and_walls_are_solid():
    world, sensed, *_ = readings(["arena.walls=true"], Twist(0.22, 0.02), 3000)
    echoes = 0
    for each in sensed[::100]:
        pose, scan = each["odom"], each[SCAN_TOPIC]
        heard = np.isfinite(scan.ranges_m)
        angle_rad = pose.heading_rad + scan.step_rad * np.flatnonzero(heard)
        lidar = pose.x_m + 1j * pose.y_m - 0.032 * np.exp(1j * pose.heading_rad)
        echo = lidar + scan.ranges_m[heard] * np.exp(1j * angle_rad)
        assert np.maximum(abs(echo.real) - 3.5, abs(echo.imag) - 3) == pytest.approx(0, abs=1e-4)
        assert abs(pose.x_m) <= 3.5 - 0.125
        assert abs(pose.y_m) <= 3 - 0.125
        echoes += len(echo)
    assert echoes > 3000
    assert world.outcome()["touched_wall"]
