"""The simulator, the brain and the gate as real processes."""

import json
import math
import signal
from collections import defaultdict
from importlib.util import find_spec

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from geometry_msgs.msg import TransformStamped, TwistStamped
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import DescribeParameters
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan, Range
from std_msgs.msg import Float32MultiArray, String
from visualization_msgs.msg import MarkerArray

from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.core.signals import Request, Twist
from bbd_controller.messages import conversions
from bbd_controller.ros import topics
from bbd_controller.runtime.fusion import Fusion
from bbd_controller.sim.urdf import mounts
from tests.support.helpers import MEETS_BOX, phonotaxis
from tests.support.processes import BBD, Background, bbd, is_gone, wait_until
from tests.support.robot import spinning

ENDLESS = *BBD, "run", "phonotaxis", "--set", "arena.walls=true", "--speed", 0.3
TOPICS = {
    "/clock": Clock,
    "/sim/odom": Odometry,
    "/sim/scan": LaserScan,
    "/sim/beacon/range": Range,
    "/sim/cmd_vel": TwistStamped,
    "/sim/markers": MarkerArray,
    "/sim/robot_description": String,
    "/sim/brain/probes/phase_rad": Float32MultiArray,
}
if find_spec("tf2_msgs"):
    from tf2_msgs.msg import TFMessage

    TOPICS |= {"/sim/tf": TFMessage, "/sim/tf_static": TFMessage}


def listen(node):
    heard = defaultdict(list)
    for topic, kind in TOPICS.items():
        once = topic.endswith(("description", "static"))
        node.create_subscription(kind, topic, heard[topic].append, topics.LATCHED if once else 10)
    return node, heard


def test_seed_gives_the_same_bytes_at_two_speeds_without_ros_and_in_a_population(tmp_path):
    assignments = "arena.walls=true", "detour=false", "duration_s=17"
    options = ["--seed", 6, "--json", *(f"--set={each}" for each in assignments)]
    ways = {
        "slow": ["--speed", 4, "--no-record"],
        "fast": ["--speed", "max"],
        "plain": ["--no-ros"],
    }
    outcomes = [
        json.loads(bbd("run", "phonotaxis", *options, *way, "--out", name).stdout)
        for name, way in ways.items()
    ]
    (table,) = {(tmp_path / name / "trajectory.csv").read_text() for name in ways}
    speeds = [float(line.split(",")[5]) for line in table.splitlines()[1:]]
    assert len(speeds) == 850
    assert 0 < speeds.count(0) < 850  # The walls did block it, so the scans mattered.

    setup = phonotaxis(*assignments)
    fusion = Fusion.of(setup, setup.brain_file.header)
    brains = fusion.family.batch_of(setup.brain_file, setup.config.dt_s)
    (final_m,) = fusion.score(brains, fresh_seeds(0, 80), 2).metrics["final_distance_m"]
    for outcome in outcomes:
        assert (outcome["ticks"], outcome["overruns"]) == (850, 0)
        assert outcome["final_distance_m"] == final_m[6]


@pytest.mark.parametrize("height_m", [0.3, 0.1], ids=["lidar", "bumper"])
def test_detour_on_nodes_is_that_of_one_process_and_replays(tmp_path, height_m):
    options = "--set", "task.box_m=0.6", "--set", f"task.box_height_m={height_m}", "--json"
    options += "--seed", MEETS_BOX, "--duration", 25
    for name, way in {"nodes": "--speed=max", "plain": "--no-ros"}.items():
        outcome = json.loads(bbd("run", "phonotaxis", *options, way, "--out", name).stdout)
        assert "detour" in outcome["summary"]
    assert len({(tmp_path / n / "trajectory.csv").read_text() for n in ("nodes", "plain")}) == 1
    assert json.loads(bbd("replay", "nodes", "--json").stdout)["identical"]


def test_hearing_node_finds_the_beacon_in_the_simulators_sound_as_one_process_does(tmp_path):
    options = "--robot", "sim:create2", "--beacon", "microphone", "--seed", 3, "--json"
    options += "--set", "arena.walls=true", "--set", "task.start_distance_m=1"
    for name, way in {"nodes": "--speed=max", "plain": "--no-ros"}.items():
        outcome = json.loads(bbd("run", "phonotaxis", *options, way, "--out", name).stdout)
        assert (outcome["arrived"], outcome["halted"]) == (True, True)
    assert len({(tmp_path / n / "trajectory.csv").read_text() for n in ("nodes", "plain")}) == 1
    assert json.loads(bbd("replay", "nodes", "--json").stdout)["identical"]

    unheard = bbd("run", "phonotaxis", *options, "--set", "acoustics.beacon_db=0", "--no-ros")
    assert unheard.returncode == 1
    assert "beacon/range is silent" in unheard.stderr


@pytest.mark.realtime
def test_running_simulation_shows_its_topics_and_parameters_and_obeys_the_operator():
    with spinning(listen) as (node, heard), Background(*ENDLESS) as run:
        wait_until(lambda: all(heard[topic] for topic in TOPICS), "every topic was heard")
        wait_until(lambda: len(heard["/sim/markers"][-1].markers) == 3, "there was a trail")
        beacon = heard["/sim/markers"][-1].markers[0].points[0]
        place = heard["/sim/odom"][-1].pose.pose.position
        distance_m = math.dist((beacon.x, beacon.y), (place.x, place.y))
        assert heard["/sim/beacon/range"][-1].range == pytest.approx(distance_m, abs=0.2)
        assert len(heard["/sim/scan"][-1].ranges) == 360
        assert len(heard["/sim/brain/probes/phase_rad"][-1].data) == 5
        assert 'name="wheeled_base"' in heard["/sim/robot_description"][0].data
        outside = {name for name, _ in node.get_topic_names_and_types() if name[:5] != "/sim/"}
        assert outside == {"/clock", "/diagnostics", "/parameter_events", "/rosout"}

        client = node.create_client(DescribeParameters, "/sim/safety_gate/describe_parameters")
        assert client.wait_for_service(30)
        answer = client.call(DescribeParameters.Request(names=["limits.linear_mps"]), 30)
        assert answer.descriptors[0].description == "Fastest speed that the gate passes."
        assert answer.descriptors[0].floating_point_range[0].to_value == 5

        second = bbd("run", "phonotaxis")
        assert second.returncode == 2
        assert "already running in ROS_DOMAIN_ID" in second.stderr

        def turn_rate():
            return heard["/sim/odom"][-1].twist.twist.angular.z

        assert bbd("stop", "--robot", "sim").returncode == 0
        wait_until(lambda: turn_rate() == 0, "the robot was at rest")
        assert bbd("resume", "--robot", "sim").returncode == 0
        wait_until(lambda: turn_rate() != 0, "the robot moved again")
        assert run.process.poll() is None


@pytest.mark.parametrize(
    ("name", "number", "message"),
    [
        ("brain", signal.SIGKILL, "the brain node was killed by SIGKILL"),
        ("safety_gate", signal.SIGSTOP, "the safety gate has not answered"),
    ],
)
def test_losing_a_node_aborts_the_simulation_and_says_which(name, number, message):
    with Background(*ENDLESS) as run:
        run.wait_for("beacon range")
        run.node(name).send_signal(number)
        assert run.exit_status() == 1
        assert message in run.output()
        assert all(map(is_gone, run.nodes()))


def test_killed_run_leaves_no_node_behind_not_even_a_frozen_one():
    with Background(*ENDLESS) as run:
        run.wait_for("beacon range")
        run.node("brain").suspend()
        nodes = run.nodes()
        run.process.kill()
        assert len(nodes) == 4
        wait_until(lambda: all(map(is_gone, nodes)), "no node was left", timeout_s=15)


def test_stop_without_a_gate_says_so():
    refusal = bbd("stop")
    assert refusal.returncode == 2
    assert "no safety gate was found" in refusal.stderr


def test_request_crosses_the_wire_exactly_and_nonsense_is_not_a_request():
    request = Request("a", 2**62 + 1, Twist(0.1 + 0.2, -math.inf), {"x": None, "y": 3}, ("x",))
    assert conversions.REQUEST.read(conversions.REQUEST.write(request)) == request
    not_a_number = conversions.REQUEST.write(Request("a", 0, Twist(math.nan, 0.0)))
    assert math.isnan(conversions.REQUEST.read(not_a_number).twist.linear_mps)
    assert conversions.REQUEST.read('{"session": 1}') is None


def test_transforms_place_the_lidar_where_the_settings_do():
    lidar = conversions.set_transform(
        TransformStamped(), mounts(phonotaxis("lidar.yaw_rad=1").config)[-1], 1_500_000_000
    )
    assert (lidar.header.frame_id, lidar.child_frame_id) == ("base_link", conversions.SCAN_FRAME)
    assert conversions.stamp_ns(lidar) == 1_500_000_000
    assert lidar.transform.translation.x == -0.032
    assert lidar.transform.rotation.z == pytest.approx(math.sin(0.5))
