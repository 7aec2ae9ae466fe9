"""How closely a simulated arm performs what it was taught: python -m benchmarks.arm_demonstrations

Each set is three made-up demonstrations, far from the arm's start: of three movements, or of one.
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

import bbd_controller as bbd
from bbd_controller.core.files import share_dir
from bbd_controller.core.joint_model import JointModel
from bbd_controller.core.profile import load_profile
from bbd_controller.experiments.base import RunContext
from bbd_controller.experiments.demonstration_common.kept_demonstrations import kept_demonstrations
from bbd_controller.runtime.naming import make_setup

_RATE_HZ, _TRIALS = 30, 6


def take(model: JointModel, seed: int, movement: int, number: int) -> np.ndarray:
    """Return times and positions: a rhythm for the third movement, or else five poses in turn.

    Takes of a movement differ by up to 15% in each step's time, and by 0.02 rad in each pose.
    """
    joints, own = list(model.joints.values()), np.random.default_rng([seed, movement, number, 1])
    half = np.array([min((j.upper - j.lower) / 2, 2.5 * j.per_rad) for j in joints])
    middle = np.array([0 if j.wraps else (j.upper + j.lower) / 2 for j in joints])
    home = middle + half * np.random.default_rng(seed).uniform(-0.55, 0.55, len(joints))
    size, random = np.minimum(0.4 * half, 0.5), np.random.default_rng([seed, movement])
    per_rad = np.array([j.per_rad for j in joints]) * np.minimum(half / 0.05, 1)
    if movement == 2:
        time_s = np.arange(12 * _RATE_HZ) / _RATE_HZ
        phases = np.add.outer(time_s * 2 * np.pi / 4, random.uniform(0, 2 * np.pi, len(joints)))
        positions = home + size * random.uniform(0, 0.55, len(joints)) * np.sin(phases)
    else:
        poses = home + size * random.uniform(-1, 1, (5, len(joints))) * (np.arange(5) > 0)[:, None]
        poses += 0.02 * per_rad * own.uniform(-1, 1, poses.shape)
        moves_s, pauses_s = random.uniform(1.5, 3, 4), random.uniform(0, 1, 4)
        steps_s = np.c_[pauses_s, moves_s] * own.uniform(0.85, 1.15, (4, 2))
        ends_s = steps_s.cumsum()[1::2]
        time_s = np.arange(round((ends_s[-1] + 0.5) * _RATE_HZ)) / _RATE_HZ
        shares = np.clip(1 + np.subtract.outer(time_s, ends_s) / steps_s[:, 1], 0, 1)
        positions = poses[0] + np.sin(np.pi / 2 * shares) ** 2 @ np.diff(poses, axis=0)
    return np.c_[time_s, positions + 0.002 * per_rad * own.normal(size=positions.shape)]


def trial(name: str, brain: bbd.Brain, robot: str, settings: list[str], seed: int) -> list[float]:
    """Return the task's scores, and the error without warping, at the best shift in time."""
    setup = make_setup(name, brain.path, robot, settings=settings)
    config, episode = setup.config, setup.episode(RunContext(None, seed))
    rows = [each["joint_states"] for each in episode.follow(config.ticks)]
    trace = np.array([[row[joint] for joint in config.taught_joints] for row in rows])
    per_rad = [config.joint_model.joints[joint].per_rad for joint in config.taught_joints]
    outcome, score = episode.task.outcome(), episode.task.score()
    takes = kept_demonstrations(setup.brain_file)[outcome["intended"]]
    rigid_rad = min(
        np.sqrt((((trace[shift : shift + len(own)] - own) / per_rad) ** 2).sum(axis=1).mean())
        for own in takes
        for shift in range(len(trace) - len(own))
    )
    keys = "error_rad", "hand_error_m", "still_error_rad"
    return [score.success, *(outcome[key] for key in keys), rigid_rad]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robot", default=str(share_dir() / "examples" / "arm.yaml"))
    parser.add_argument("--experiments", nargs="+", default=["primitives", "imitation"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[200, 201, 202])
    parser.add_argument("--set", nargs="+", default=[], help="Settings of the training.")
    given = parser.parse_args()
    model = load_profile(given.robot).joint_model
    print(
        "success, error (rad), at the hand (m), of a still arm (rad), unwarped (rad), training (s)"
    )
    for name in given.experiments:
        results: dict[str, list[list[float]]] = {}
        for seed, movements in ((s, m) for s in given.seeds for m in ((0, 1, 2), (0, 0, 0))):
            with tempfile.TemporaryDirectory() as folder:
                for number, movement in enumerate(movements):
                    path, header = (
                        f"{folder}/{'abc'[movement]}_{number}.csv",
                        ",".join(model.joints),
                    )
                    rows = take(model, seed, movement, number)
                    np.savetxt(path, rows, "%.5f", ",", header=f"time_s,{header}", comments="")
                began_s = time.process_time()
                options = {"settings": given.set, "seed": seed, "out": Path(folder, "out")}
                brain = bbd.train(name, folder, robot=given.robot, progress=False, **options)
                spent_s = time.process_time() - began_s
                for watch in ([], ["leader=true"])[: 1 + (name == "imitation")]:
                    label = f"{name}, {len({*movements})} movement(s){', leader' * len(watch)}"
                    results.setdefault(label, []).extend(
                        [*trial(name, brain, given.robot, watch, _TRIALS * seed + n), spent_s]
                        for n in range(_TRIALS)
                    )
        for label, rows in results.items():
            print(f"{label:36}", *(f"{value:7.3f}" for value in np.mean(rows, axis=0)))


if __name__ == "__main__":
    main()
