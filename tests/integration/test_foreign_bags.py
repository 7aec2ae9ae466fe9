"""Bags of other people's robots: shared topics, bursts, partial lidars, several cameras, ROS 1."""

import csv
import math
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rosbags.typesys import Stores, get_typestore

from bbd_controller.adapters.camera import BLACK
from bbd_controller.analysis import load
from bbd_controller.analysis.bag_summary import BagSummary
from bbd_controller.analysis.message_fields import READERS
from bbd_controller.analysis.rates import Rate
from bbd_controller.analysis.tables import Arrays
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import LidarMount, Scan
from bbd_controller.experiments.rooms.wall_follower import WallFollower
from bbd_controller.messages import cdr, conversions, images
from bbd_controller.messages.sensors import default_type
from bbd_controller.plotting import drawing
from bbd_controller.recording import mcap_file
from bbd_controller.recording.bag import Bag
from tests.support.bags import write_mcap, write_ros1
from tests.support.camera_faults import COVERED, GLARE, MONO, ROOM, noisy
from tests.support.own import invoke

ARM = {"RShoulderPitch": 0.6, "RShoulderRoll": -0.35, "RElbowYaw": 0.6, "RElbowRoll": 0.7}
IMAGE = "sensor_msgs/msg/Image"
RED = np.full((48, 64, 3), [220, 20, 20], np.uint8)


@pytest.fixture(autouse=True)
def _figures_are_not_rendered(monkeypatch):
    """Rendering takes longer than these replays. test_replay.py checks the file."""
    monkeypatch.setattr(drawing, "save", lambda figure, path: None)


def row(topic, time_s, sensor, reading):
    message = cdr.blank(kind := default_type(sensor).type_name)
    default_type(sensor).write(message, reading)
    return topic, kind, 10**18 + round(time_s * 1e9), cdr.encode(message)


def joints(positions, count=101, late_s=0.0):
    return [row("/joint_states", i / 20 + late_s, "joint_states", positions) for i in range(count)]


def bag_of(*rows, name="theirs.mcap"):
    return write_mcap(Path(name), sorted(rows, key=lambda each: each[2]))


def replayed(path, experiment, *options):
    result = invoke("replay", path, "--experiment", experiment, *options)
    with open(result["table"], newline="") as file:
        header, *rows = csv.reader(file)
    return result, dict(zip(header, np.array(rows, float).T, strict=True))


def test_messages_as_rclpy_serializes_them_are_read():
    serialization = pytest.importorskip("rclpy.serialization", reason="ROS 2 is not installed")
    from sensor_msgs.msg import JointState

    spare = set()
    for name in ("j" * length for length in range(1, 10)):
        data = serialization.serialize_message(JointState(name=[name], position=[0.7]))
        message = cdr.decode(data, cdr.JOINTS)
        assert conversions.read_effectors(message) == {name: 0.7}
        spare.add(len(data) - len(cdr.encode(message)))
    assert max(spare) > 3  # More than the padding that CDR itself allows.


@pytest.mark.parametrize("kind", READERS)
def test_spare_bytes_are_ignored_and_missing_ones_are_not(kind):
    data = cdr.encode(cdr.blank(kind))
    assert cdr.encode(cdr.decode(data + b"\xa5" * 40, kind)) == data
    assert cdr.decode(data[: max(4, len(data) - 5)], kind) is None


def test_shared_joint_states_give_the_same_replay_and_every_joint():
    shoulder, elbow = dict([*ARM.items()][:2]), dict([*ARM.items()][2:])
    finger = joints({"finger": 0.1}, 100, late_s=0.02)
    _, alone = replayed(bag_of(*joints(ARM)), "primitives")
    result, shared = replayed(bag_of(*joints(ARM), *finger), "primitives")
    assert (result["ticks"], result["problems"]) == (51, [])
    np.testing.assert_equal(shared, alone)
    path = bag_of(*joints(shoulder), *joints(elbow, late_s=0.01), *finger)
    result, _ = replayed(path, "primitives")
    assert (result["ticks"], result["problems"]) == (49, [])
    series = {name: {f: len(v) for f, v in each.items()} for name, each in load(path).items()}
    assert series["/joint_states#2"] == dict.fromkeys(
        ["time_s", *map("{}_position".format, elbow)], 101
    )
    assert series["/joint_states#3"] == {"time_s": 100, "finger_position": 100}


def test_brain_is_held_when_its_joints_fall_silent_although_others_go_on():
    path = bag_of(*joints(ARM, 21), *joints({"finger": 0.1}, late_s=0.02))
    result, table = replayed(path, "primitives")
    assert 11 <= result["ticks"] <= 17
    assert np.isnan(table["RElbowRoll"][table["time_s"] > 2]).all()


def test_joint_that_comes_and_goes_keeps_one_series():
    path = bag_of(
        *joints({"a": 1, "b": 2}, 1), *joints({"b": 3}, 1, 1), *joints({"b": 4, "a": 5}, 1, 2)
    )
    (series,) = load(path).values()
    np.testing.assert_equal(
        [series["a_position"], series["b_position"]], [[1, np.nan, 5], [2, 3, 4]]
    )


def test_replay_gives_the_joint_targets_and_the_brains_own_outputs():
    _, table = replayed(bag_of(*joints(ARM)), "primitives")
    assert list(table)[:4] == ["time_s", "linear_mps", "angular_radps", "halted"]
    for index, joint in enumerate(ARM):
        assert table[joint].tolist() == table[f"brain targets[{index}]"].tolist()
        assert np.abs(table[joint]).min() > 0


def rate_of(times_s, stamps_s=None):
    rate = Rate()
    rate.add(times_s, math.nan if stamps_s is None else stamps_s)
    rate.flush()
    return rate


@given(st.integers(1, 25), st.sampled_from([None, "true", "unset", "fast", "two clocks"]))
def test_bursts_are_no_gaps_and_a_hole_among_them_is_one(burst, stamps):
    numbers = np.r_[: 200 * burst, 220 * burst : 400 * burst]
    times_s = (numbers // burst * burst) * 0.05 + 0.0003 * (numbers % burst)
    sent_s = 1e9 + numbers * 0.05
    stamps_s = {
        "true": sent_s,
        "unset": 0 * sent_s,
        "fast": 10 * sent_s,
        "two clocks": sent_s + 50 * (numbers % 2),
    }.get(stamps)
    ((start_s, length_s),) = rate_of(times_s, stamps_s).gaps()
    assert (start_s, length_s) == pytest.approx((10 * burst, burst), abs=0.051 * burst)


def test_holes_that_take_most_of_the_time_are_still_gaps():
    times_s = np.arange(100) * 0.1 + 60 * (np.arange(100) // 25)
    assert [round(length_s) for _, length_s in rate_of(times_s).gaps()] == [60] * 3


def test_late_messages_and_a_step_of_the_senders_clock_are_no_gaps():
    rows = []
    for i in [*range(200), *range(220, 400)]:
        message = cdr.blank("sensor_msgs/msg/Imu")
        conversions.set_stamp(message.header.stamp, 10**18 + i * 50_000_000 + (i > 300) * 10**9)
        rows.append(("/imu", message.__msgtype__, (60 if 50 < i < 60 else i) * 50_000_000, message))
    summary = BagSummary(Bag(bag_of(*((*each[:3], cdr.encode(each[3])) for each in rows))), [])
    assert summary.gaps("/imu") == [pytest.approx((9.95, 1.05))]


def scan_of(first_deg, rays, range_m=1.0):
    ranges_m = np.full(rays, range_m, np.float32)
    return Scan(ranges_m, math.radians(first_deg), math.radians(1), 0.1, 10.0)


@pytest.mark.parametrize(
    ("first_deg", "unseen"), [(-135, "behind"), (-80, "behind_left, behind, behind_right")]
)
def test_sectors_that_a_lidar_does_not_see_are_interpolated_and_named(first_deg, unseen):
    scan = scan_of(first_deg, 1 - 2 * first_deg)
    result, table = replayed(
        bag_of(*(row("/scan", i / 5, "scan", scan) for i in range(20))), "rooms"
    )
    assert result["ticks"] == 20
    assert all(np.isfinite(column).all() for column in table.values())
    (problem,) = result["problems"]
    assert problem.startswith(f"/scan does not see {unseen}, which")
    assert WallFollower(0.3).adapt(scan)[:6].tolist() == [1.0] * 6


@pytest.mark.parametrize("lost", [0, math.nan, 0.01])
def test_rays_without_a_reading_are_neither_walls_nor_a_fault(lost):
    pilot, scan = WallFollower(0.3), scan_of(0, 360)
    scan.ranges_m[::7] = lost
    assert (pilot.is_valid(scan), pilot.flaw(scan)) == (True, "")
    assert pilot.adapt(scan)[:6].tolist() == [1.0] * 6
    scan.ranges_m[:] = lost
    assert not pilot.is_valid(scan)


def test_turned_and_inverted_lidar_gives_the_same_sectors():
    upright = scan_of(0, 360)._replace(ranges_m=np.linspace(0.3, 1.4, 360, dtype=np.float32))
    turned = upright._replace(ranges_m=upright.ranges_m[(90 - np.arange(360)) % 360])
    mount = LidarMount(yaw_rad=math.pi / 2, upside_down=True)
    assert WallFollower(0.3, mount).adapt(turned) == pytest.approx(
        WallFollower(0.3).adapt(upright), abs=0.02
    )


def compressed(topic, time_s, picture, described="jpeg"):
    message = cdr.blank(cdr.COMPRESSED)
    message.format, message.data = described, cv2.imencode(".jpg", picture)[1]
    return topic, cdr.COMPRESSED, 10**18 + round(time_s * 1e9), cdr.encode(message)


def depth(topic, time_s):
    images.write_image(message := cdr.blank(IMAGE), RED[..., 0])
    message.encoding, message.width = "16UC1", 32
    return topic, IMAGE, 10**18 + round(time_s * 1e9), cdr.encode(message)


def test_camera_is_found_beside_its_compressed_copy_a_depth_image_and_a_grey_one():
    rows = []
    for time_s in np.arange(10) / 10:
        rows += [
            compressed("/cam/color/compressed", time_s, RED[..., 0], "nv21; jpeg compressed mono8"),
            depth("/cam/depth", time_s),
            row("/cam/infra", time_s, "camera/image_raw", RED[..., 0]),
            row("/cam/color", time_s, "camera/image_raw", RED),
        ]
    path = bag_of(*rows, (*rows[-1][:2], rows[-1][2] + 1, rows[-1][3][:-9]))
    result, _ = replayed(path, "color_sequence")
    assert (result["topics"], result["ticks"]) == ({"camera/image_raw": "/cam/color"}, 10)
    (problem,) = result["problems"]
    assert problem.startswith("/cam/color: 1 messages could not be read")
    with pytest.raises(UserError, match=r"/cam/color/compressed in theirs.mcap is grey"):
        replayed(path, "color_sequence", "--topic", "camera/image_raw=/cam/color/compressed")


def film(*stretches, topic="/cam"):
    """Each stretch is a picture and how many tenths of a second it lasts."""
    small = [picture[::5, ::5] for picture, count in stretches for _ in range(count)]
    return bag_of(*(row(topic, n / 10, "camera/image_raw", each) for n, each in enumerate(small)))


@pytest.mark.parametrize(
    ("picture", "flaw"), [(COVERED, "black"), (GLARE, "saturated"), (MONO, "grey")]
)
def test_camera_that_is_never_usable_is_named_unless_the_check_is_off(picture, flaw):
    path = film((picture, 5))
    with pytest.raises(UserError, match=f"no step over theirs.mcap: /cam is {flaw}"):
        replayed(path, "color_sequence")
    assert replayed(path, "color_sequence", "--set", "check_pictures=false")[0]["ticks"] == 5


def test_brain_is_held_before_the_first_usable_picture_and_once_the_camera_stays_black():
    path = film((COVERED, 5), (ROOM, 5), (COVERED, 40), (ROOM, 5))
    result, table = replayed(path, "color_sequence")
    assert result["problems"] == [f"/cam {BLACK.text} (first at 4 s)"]
    assert (result["ticks"], table["time_s"][0]) == (5 + 30 + 5, 0.5)


def test_simulations_linear_pictures_of_a_black_floor_are_not_judged():
    path = film((noisy(9, 4), 5), topic="/sim/recorded/camera/image_raw")
    result, _ = replayed(path, "color_sequence")
    assert (result["ticks"], result["problems"]) == (5, [])


def test_replay_of_a_foraging_brain_gives_its_head_and_gripper():
    rows = [row("/image", i / 10, "camera/image_raw", RED[..., 0]) for i in range(5)]
    _, table = replayed(bag_of(*rows), "darwin7", "--set", "gripper.fitted=false")
    assert table["gripper"].tolist() == [0] * len(table["halted"])
    assert table["head_tilt"].min() > 0


REFUSED = {
    "/joint_states has no position for RElbowYaw, RElbowRoll": (
        "primitives",
        joints(dict([*ARM.items()][:2])),
    ),
    r"/joint_states: 101 messages could not be read \(the first: its 20 bytes are not a whole": (
        "primitives",
        [(*each[:3], each[3][:20]) for each in joints(ARM)],
    ),
    "/scan needs 12 rays with a reading, some of them on the right": (
        "rooms",
        [row("/scan", 0, "scan", scan_of(30, 90))],
    ),
    "/depth: 1 messages could not be read .*encoding is '16UC1'": (
        "color_sequence",
        [depth("/depth", 0)],
    ),
    "phonotaxis reads beacon/range, and theirs.mcap has no topic of sensor_msgs/msg/Range": (
        "phonotaxis",
        joints(ARM),
    ),
    "--topic joint_states=/arm: .* it has some on /joint_states": (
        "primitives --topic joint_states=/arm",
        joints(ARM),
    ),
    "--start 9 is after the last reading in theirs.mcap, at 5 s": (
        "primitives --start 9",
        joints(ARM),
    ),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_replay_that_cannot_step_names_the_cause_and_writes_nothing(cause):
    words, rows = REFUSED[cause]
    with pytest.raises(UserError, match=cause):
        replayed(bag_of(*rows), *words.split())
    assert not Path("runs").exists()


def test_ros1_bag_gives_the_same_series_and_replay_as_a_ros2_bag():
    rows = [
        *joints(ARM),
        *(
            (f"/t{i}", k, 10**18, cdr.encode(cdr.blank(k)))
            for i, k in enumerate(READERS)
            if k != cdr.JOINTS
        ),
    ]
    rows = sorted(rows, key=lambda each: each[2])
    ros1, ros2 = write_ros1(Path("theirs.bag"), rows), bag_of(*rows)
    assert len(load(ros1)) > 20
    np.testing.assert_equal(load(ros1), load(ros2))
    np.testing.assert_equal(replayed(ros1, "primitives")[1], replayed(ros2, "primitives")[1])


def test_ros1_messages_in_mcap_are_read():
    noetic = get_typestore(Stores.ROS1_NOETIC)
    data = bytes(
        noetic.serialize_ros1(noetic.types["std_msgs/msg/Float64"](2.5), "std_msgs/msg/Float64")
    )
    write_mcap("converted.mcap", [("/x", "std_msgs/Float64", 0, data)], encoding="ros1")
    assert load("converted.mcap")["/x"]["data"].tolist() == [2.5]


def test_small_messages_among_large_ones_are_all_read_in_a_few_batches(monkeypatch):
    monkeypatch.setattr(mcap_file, "BATCH_BYTES", 1)
    rows = [row("/cam", i / 20, "camera/image_raw", RED) for i in [*range(20), *range(30, 50)]]
    path = write_mcap(
        Path("a.mcap"), sorted(rows + joints(ARM, 50), key=lambda r: r[2]), chunk_size=1
    )
    summary = BagSummary(Bag(path), [arrays := Arrays()], (reports := []).append)
    assert len(list(Bag(path).batches())) == 90
    assert (len(reports), summary.counts) == (1, {"/cam": 40, "/joint_states": 50})
    assert summary.gaps("/cam") == [pytest.approx((0.95, 0.55))]
    angles_rad = arrays.series()["/joint_states"]["RElbowRoll_position"]
    assert angles_rad.tolist() == [ARM["RElbowRoll"]] * 50
