"""Phonotaxis: the fused kernel against float64 equations and episodes, and the shipped brains."""

import os
from pathlib import Path

import numpy as np
import pytest

from bbd_controller.brains.oscillator.kuramoto import initial_state
from bbd_controller.core.brain_file import load_brain
from bbd_controller.core.files import share_dir
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.core.signals import RANGE_TOPIC, SCAN_TOPIC, STILL, Twist
from bbd_controller.runtime.fusion import Fusion
from tests.support.helpers import phonotaxis
from tests.support.own import invoke
from tests.support.processes import bbd
from tests.support.trials import run_batch, run_episode, scores

IDEAL = ["disturbances.range_noise_m=0", "disturbances.sensor_rate_hz=1000"]
RUN = "run", "phonotaxis", "--no-ros", "--no-record", "--speed", "max"


def reference_trial(setup, seed):
    """Eq. 5.1 with the sensor's phase written out, a delay line, the limits and lagging wheels."""
    config, arrays = setup.config, setup.brain_file.arrays
    start = Fusion.of(setup, setup.brain_file.header).world_values(config, seed)
    body, dt, limits = config.body, config.dt_s, config.limits
    goal = start["beacon"]["x_m"][0] + 1j * start["beacon"]["y_m"][0]
    gains = np.concatenate([start["body"]["left_gain"], start["body"]["right_gain"]])
    lag_s, delay = config.disturbances.wheel_lag_s[0], int(start["beacon"]["delay_ticks"][0])
    theta = initial_state(seed, len(arrays["frequency_radps"]))["phase_turn"][:, 0] * 2 * np.pi
    theta[1:] += theta[0]
    omega, k = arrays["frequency_radps"], arrays["coupling_radps"]
    wavenumber = -arrays["input_gain"][-1, 0] / 2
    place, heading = 0j, start["body"]["heading_turn"][0] * 2 * np.pi
    distances, sensor_phase = [abs(goal)] * (delay + 1), theta[-1] + 2 * wavenumber * abs(goal)
    command, wheels = np.zeros(2), np.zeros(2)
    for tick in range(config.ticks):
        theta += dt * (omega + (k * np.sin(theta[None, :] - theta[:, None])).sum(axis=1))
        theta[-1] = (
            sensor_phase + omega[-1] * (tick + 1) * dt - 2 * wavenumber * distances[-1 - delay]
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
    seeds = fresh_seeds(1, 5)
    trials = run_batch(setup, seeds).state
    places = trials["body.x_m"] + 1j * trials["body.y_m"]
    expected, near_share = zip(*(reference_trial(setup, seed) for seed in seeds), strict=True)
    assert np.abs(places).max() > 0.3
    assert np.abs(places - expected).max() < 1e-3
    assert trials["score.near_ticks"] / setup.config.ticks == pytest.approx(near_share, abs=2e-3)


@pytest.mark.parametrize(
    ("config", "assignment"),
    [
        ("phonotaxis", "arena.walls=false"),
        ("phonotaxis", "arena.walls=true"),
        ("phonotaxis_thesis", "duration_s=100"),
    ],
)
def test_a_seed_gives_the_same_bytes_in_a_run_and_inside_a_population(config, assignment):
    # The wide clearance makes sure that the walls do block the robot.
    setup, seed = phonotaxis(assignment, "limits.clearance_m=0.8", config=config), 70
    metrics = run_batch(setup, fresh_seeds(0, 100), workers=2).score().metrics
    options = "--config", config, "--set", assignment, "--set", "limits.clearance_m=0.8"
    outcome = invoke(*RUN, *options, "--seed", seed)
    for name in "final_distance_m", "f_p", "efficiency":
        assert outcome[name] == metrics[name][seed]
    assert len(set(metrics["final_distance_m"])) > 90


def test_a_cpu_without_vectors_or_fma_gives_the_same_bytes():
    command = *RUN, "--set", "arena.walls=true", "--duration", 10
    invoke(*command, "--out", "native")
    finished = bbd(*command, "--out", "generic", env=os.environ | {"NUMBA_CPU_NAME": "generic"})
    assert finished.returncode == 0, finished.stderr
    native, generic = (Path(name, "trajectory.csv") for name in ("native", "generic"))
    assert native.read_bytes() == generic.read_bytes()
    assert len(native.read_text().splitlines()) == 501


def test_hebbian_brain_that_follows_a_moving_goal_is_the_same_in_an_episode_and_a_population():
    setup = phonotaxis(
        *("duration_s=20", "tuning.hebbian_rate_hz=0.01", "task.goal_speed_mps=0.02"),
        *("task.goal_slows_at_s=10", "task.goal_slows_to=0.5"),
        config="phonotaxis_thesis",
    )
    episode = run_episode(setup, 7)
    first, last = setup.make_task(7).state, episode.task.state
    assert run_batch(setup, [7, 8]).state["beacon.distance_m"][0] == last["beacon.distance_m"][0]
    start_m, end_m = (np.hypot(each["beacon.x_m"], each["beacon.y_m"]) for each in (first, last))
    assert end_m - start_m == pytest.approx(0.3, abs=1e-3)
    couplings = episode.runner.brain.probes()["coupling_radps"]
    assert np.abs(couplings - setup.brain_file.arrays["coupling_radps"]).max() > 0.1
    assert not couplings[-1].any()  # The sensor's oscillator follows only the wave.


def readings(assignments, command, ticks):
    task = phonotaxis(*IDEAL, *assignments).make_task(seed=0)
    sensed, true_m = [], []
    for _ in range(ticks):
        sensed.append(task.sense())
        true_m.append(task.state["beacon.distance_m"].item())
        task.advance(command, halted=False)
    return task, sensed, np.array([each[RANGE_TOPIC] for each in sensed]), np.array(true_m)


def test_range_lags_by_the_sensor_delay():
    *_, read_m, true_m = readings(["disturbances.sensor_delay_s=0.1"], Twist(0.2, 0), 60)
    assert np.array_equal(read_m[5:], true_m[:-5])
    assert np.all(read_m[:5] == true_m[0])


def test_range_has_its_noise_and_its_own_rate():
    settings = ["disturbances.range_noise_m=0.1", "disturbances.sensor_rate_hz=20"]
    *_, read_m, true_m = readings(settings, STILL, 5000)
    assert np.count_nonzero(np.diff(read_m)) == pytest.approx(2000, rel=0.01)
    assert (read_m - true_m).std() == pytest.approx(0.1, rel=0.05)


def test_range_to_a_raised_beacon_is_the_slant():
    settings = ["disturbances.beacon_height_m=2", "disturbances.sensor_delay_s=0"]
    *_, read_m, true_m = readings(settings, Twist(0.2, 0), 20)
    assert read_m == pytest.approx(np.hypot(true_m, 2))


def test_every_lidar_point_lies_on_a_wall_and_walls_are_solid():
    task, sensed, *_ = readings(["arena.walls=true"], Twist(0.22, 0.02), 3000)
    hits = 0
    for each in sensed[::100]:
        pose, scan = each["odom"], each[SCAN_TOPIC]
        is_hit = np.isfinite(scan.ranges_m)
        angle_rad = pose.heading_rad + scan.step_rad * np.flatnonzero(is_hit)
        lidar = pose.x_m + 1j * pose.y_m - 0.032 * np.exp(1j * pose.heading_rad)
        point = lidar + scan.ranges_m[is_hit] * np.exp(1j * angle_rad)
        assert np.maximum(abs(point.real) - 3.5, abs(point.imag) - 3) == pytest.approx(0, abs=1e-4)
        assert abs(pose.x_m) <= 3.5 - 0.125
        assert abs(pose.y_m) <= 3 - 0.125
        hits += len(point)
    assert hits > 3000
    assert task.outcome()["touched_wall"]


def evaluate(*assignments, config=None):
    return scores(phonotaxis(*assignments, config=config), 1000, seed=0)


@pytest.mark.parametrize("rate_hz", [20, 50])
def test_default_brain_arrives_efficiently_under_disturbances_and_stops(rate_hz):
    result = evaluate(f"rate_hz={rate_hz}")
    assert result["success_rate"] >= 0.99
    assert result["efficiency"] >= 0.45
    assert result["stopped_at_beacon_rate"] >= 0.9


@pytest.mark.parametrize(
    "hardship",
    [
        "limits.linear_mps=0.08",
        "disturbances.wheel_gain=0.55",
        "disturbances.range_noise_m=0.1",
        "disturbances.sensor_rate_hz=5",
        "disturbances.beacon_height_m=0.5",
    ],
)
def test_default_brain_arrives_on_a_slow_weak_or_noisy_robot(hardship):
    result = evaluate(hardship)
    assert result["success_rate"] >= 0.98
    assert result["stopped_elsewhere_rate"] < 0.005


def test_noisy_brain_arrives_with_more_noise_than_the_default_one_can_use():
    noise = "disturbances.range_noise_m=0.2"
    assert evaluate(noise, config="phonotaxis_noisy")["success_rate"] >= 0.98
    assert evaluate(noise)["success_rate"] < 0.9


def test_default_brain_arrives_in_a_room_and_the_gate_keeps_it_off_the_walls():
    result = evaluate("arena.walls=true")
    assert result["success_rate"] >= 0.98
    assert result["touched_wall_rate"] == 0
    assert evaluate("arena.walls=true", "limits.clearance_m=0.01")["touched_wall_rate"] > 0


def test_thesis_brain_is_remade_by_its_command():
    shipped = load_brain(share_dir() / "config/brains/phonotaxis_thesis.npz")
    remade = load_brain(
        share_dir() / invoke(*shipped.header.origin["command"].split()[1:])["brain"]
    )
    assert all(np.array_equal(remade.arrays[name], array) for name, array in shipped.arrays.items())
