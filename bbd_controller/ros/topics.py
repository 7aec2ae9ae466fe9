"""Topic names and QoS profiles."""

from typing import TYPE_CHECKING

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

if TYPE_CHECKING:
    from bbd_controller.core.robot import RobotSettings

COMMAND = "cmd_vel"
EFFECTORS = "cmd_effectors"
TRAJECTORY = "joint_trajectory"
REQUEST = "brain/request"
PROBES = "brain/probes"
GATE_STATE = "safety_gate/state"
GUARD_STATE = "gate_guard/state"
DRIVER_STATE = "driver/state"
HEARING_STATE = "hearing/state"
CLIFF, BATTERY = "cliff", "battery_state"
APPLIED = "safety_gate/applied"  # A copy of every command to a real robot, for the recorder.
APPLIED_JOINTS = "safety_gate/applied_joints"  # The same, of those to an arm's controllers.
TICKS = "brain/ticks"
RECORDED = "recorder/progress"  # In simulation, the last tick's time; else a record count.
VIEWER_COMMANDS = "view/wishes"  # From the view to the simulator.
DIAGNOSTICS = "/diagnostics"
CLOCK = "/clock"
STOPPING = "stopping"  # The response to `stop` while the base has not yet confirmed it.

# Depth 1, so that no backlog is ever processed. Publishing reliably and subscribing best-effort is
# compatible with any peer.
RELIABLE = QoSProfile(depth=1, reliability=ReliabilityPolicy.RELIABLE)
BEST_EFFORT = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
ALL_LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
QUEUED = QoSProfile(depth=20)
BUFFERED = QoSProfile(depth=1000, reliability=ReliabilityPolicy.BEST_EFFORT)
LOSSLESS = QoSProfile(depth=250, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def joint_commands(robot: "RobotSettings") -> str:
    """Return the topic on which a real robot's gate publishes all its joints' positions."""
    return APPLIED_JOINTS if robot.joints.urdf else TRAJECTORY
