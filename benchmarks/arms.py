"""An arm against MuJoCo: `python -m benchmarks.arms [PROFILE ...]`. The default is our own."""

import math
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
from scipy.spatial.transform import Rotation

from bbd_controller.core.kinematics import Kinematics
from bbd_controller.core.profile import Profile, load_profile
from bbd_controller.core.signals import JOINTS_TOPIC, STILL
from bbd_controller.safety.joints import JointLimiter
from bbd_controller.sim.settings import Conditions

EXAMPLE = Path(__file__).parents[1] / "examples" / "arm.yaml"
POSES, MOST_APART_M = 10_000, 1e-3
DT_S, PERIOD_NS, GOALS, TICKS_PER_GOAL = 0.02, 20_000_000, 30, 200


class InMujoco:
    """A URDF as MuJoCo reads it. Only the links' shapes and masses are left out."""

    def __init__(self, urdf: str | bytes) -> None:
        from bbd_controller.sim.mujoco import mujoco

        root = ElementTree.fromstring(urdf)
        for link in root.iterfind("link"):
            link[:] = []
        # MuJoCo moves no mimic joint until it has forces.
        self._mimics = {j.get("name"): m for j in root.iterfind("joint") for m in j.iter("mimic")}
        options = {"fusestatic": "false", "boundmass": "0.001", "boundinertia": "1e-6"}
        ElementTree.SubElement(ElementTree.SubElement(root, "mujoco"), "compiler", options)
        self.model = mujoco.MjModel.from_xml_string(ElementTree.tostring(root, encoding="unicode"))
        self._data, self._update = mujoco.MjData(self.model), mujoco.mj_kinematics

    def _position(self, name: str, positions: dict[str, float]) -> float:
        if (mimic := self._mimics.get(name)) is None:
            return positions.get(name, 0.0)
        leader = self._position(mimic.get("joint"), positions)
        return float(mimic.get("multiplier", 1)) * leader + float(mimic.get("offset", 0))

    def frames(self, positions: dict[str, float], links: list[str]) -> tuple[np.ndarray, ...]:
        """Return each link's place and rotation in the root's frame."""
        names = [self.model.joint(number).name for number in range(self.model.njnt)]
        self._data.qpos = [self._position(name, positions) for name in names]
        self._update(self.model, self._data)
        bodies = [self.model.body(link).id for link in links]
        return self._data.xpos[bodies], self._data.xmat[bodies].reshape(-1, 3, 3)

    def errors(self, tree: Kinematics, positions: dict[str, float]) -> tuple[float, float]:
        """Return the largest distance and angle between our pose of a link and MuJoCo's."""
        ours = tree.frames(positions)
        (places_m, turns), poses = self.frames(positions, [*ours]), np.array([*ours.values()])
        apart = Rotation.from_matrix(turns.transpose(0, 2, 1) @ poses[:, :3, :3])
        return np.linalg.norm(poses[:, :3, 3] - places_m, axis=1).max(), apart.magnitude().max()


def random_poses(robot: Profile, count: int) -> list[dict[str, float]]:
    random, joints = np.random.default_rng(1), robot.joint_model.joints
    spans = {n: (max(j.lower, -math.tau), min(j.upper, math.tau)) for n, j in joints.items()}
    return [{name: random.uniform(*span) for name, span in spans.items()} for _ in range(count)]


def following(robot: Profile) -> tuple[float, float]:
    """Chase random goals through the gate's joint limits.

    Return the largest error from the kinematic arm, and the speed in times real time.
    """
    from bbd_controller.sim.mujoco.arm import Arm, MujocoArm

    config = SimpleNamespace(joint_model=robot.joint_model, dt_s=DT_S)
    real, ideal = (kind(config, Conditions(), 0) for kind in (MujocoArm, Arm))
    limiter, error_rad, began_s = JointLimiter(robot, 10 * PERIOD_NS), 0.0, time.process_time()
    goals = [goal for goal in random_poses(robot, GOALS) for _ in range(TICKS_PER_GOAL)]
    for tick, goal in enumerate(goals):
        measured, expected = (arm.sense()[JOINTS_TOPIC] for arm in (real, ideal))
        for name, joint in robot.joint_model.joints.items():
            error_rad = max(error_rad, abs(measured[name] - expected[name]) / joint.per_rad)
        limiter.measure(measured, now_ns := tick * PERIOD_NS)
        if problem := limiter.problem(goal, now_ns):
            sys.exit(f"the gate stopped the arm: {problem}")
        limiter.limit(goal, DT_S, now_ns)
        for arm in (real, ideal):
            arm.aim(limiter.command)
            arm.drive(STILL)
    return error_rad, len(goals) * DT_S / (time.process_time() - began_s)


def main(profiles: list[str]) -> bool:
    print("| Arm | Link's place | Its angle | Servos' error | Times real time |")
    worst_m = 0.0
    for profile in profiles:
        robot = load_profile(profile)
        file, tree = Path(robot.joints.urdf), robot.joint_model.kinematics
        theirs = InMujoco(file.read_bytes() if file.is_file() else robot.joints.description)
        errors = [theirs.errors(tree, pose) for pose in random_poses(robot, POSES)]
        (apart_m, apart_rad), (error_rad, speed) = np.max(errors, axis=0), following(robot)
        cells = f"{apart_m:.1e} m", f"{apart_rad:.1e} rad", f"{error_rad:.4f} rad", f"{speed:.0f}"
        print("|", " | ".join((Path(profile).stem, *cells)), "|", flush=True)
        worst_m = max(worst_m, apart_m)
    return worst_m < MOST_APART_M


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:] or [str(EXAMPLE)]))
