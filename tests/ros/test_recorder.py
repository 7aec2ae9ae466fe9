"""Recording with real processes."""

import json
import os
import random
import resource
import time
import tracemalloc
from collections import Counter
from functools import partial
from importlib import import_module
from importlib.util import find_spec

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from mcap.reader import make_reader

from bbd_controller.analysis import load
from bbd_controller.messages import cdr
from bbd_controller.recording.bag import Bag
from bbd_controller.recording.writer import BagWriter
from bbd_controller.ros import topics
from tests.support.bags import plain_messages, read_mcap, storage_file, write_mcap
from tests.support.processes import BBD, Background, bbd, wait_until

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.serialization import deserialize_message

from bbd_controller.ros.nodes.recorder.on_robot import BagClock
from tests.support.robot import spinning
from tests.support.robot_run import LENIENT, NEVER_HALTS, stack


def replay(bag, *options, **environment):
    return json.loads(bbd("replay", bag, "--json", *options, env=os.environ | environment).stdout)


def test_bag_keeps_steady_time_and_its_order_when_the_time_of_day_is_stepped(monkeypatch):
    clock, true_ns = BagClock(), time.time_ns
    times_ns = [clock.place("scan", true_ns())]
    for step_s in (3600, -3600, -2):
        queued_ns = time.time_ns()  # A message that came before the step, and is written after it.
        monkeypatch.setattr(time, "time_ns", lambda s=step_s: true_ns() + s * 10**9)
        times_ns += [clock.place("scan", queued_ns), clock.place("scan", time.time_ns())]
    assert clock.start_ns <= times_ns[0] < times_ns[-1] <= true_ns() + 1e8
    assert times_ns == sorted(times_ns)
    time.sleep(0.1)
    assert 5e7 <= clock.now_ns() - clock.place("odom", time.time_ns() - 50_000_000) + 1e6 < 2e9


def test_writer_holds_no_index_in_memory_and_the_bag_has_it_all(tmp_path):
    writer = BagWriter(tmp_path / "bag")
    writer.add_topic("/word", cdr.STRING)
    tracemalloc.start()
    for chunk in range(1000):
        writer.write("/word", chunk, cdr.text("hello"))
        writer.flush()
    held_bytes = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    writer.close()
    assert held_bytes < 100_000
    with storage_file(tmp_path).open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        assert len(reader.get_summary().chunk_indexes) == 1000
        assert [m.log_time for *_, m in reader.iter_messages(start_time=998)] == [998, 999]


def message_class(type_name):
    package, _, name = type_name.split("/")
    return getattr(import_module(f"{package}.msg"), name) if find_spec(package) else None


def recorded(folder, name):
    return [m for m in plain_messages(storage_file(folder)) if m[0] == f"/sim/recorded/{name}"]


def test_nodes_and_one_process_record_the_same_ticks_even_past_a_frozen_recorder(tmp_path):
    options = "run", "phonotaxis", "--duration", 5, "--set", "arena.walls=true"
    bbd(*options, "--no-ros", "--out", "plain")
    with Background(*BBD, *options, "--out", "nodes") as run:
        run.wait_for("beacon range")
        run.node("recorder").suspend()
        time.sleep(6)  # Longer than the rest of the run, had it not waited.
        run.node("recorder").resume()
        assert run.exit_status() == 0
    for name in ("brain/ticks", "beacon/range", "scan", "cmd_vel", "brain/cmd_vel"):
        plain, nodes = recorded("plain", name), recorded("nodes", name)
        assert len(plain) == (25 if name == "scan" else 250)
        assert plain == nodes
    result = replay("nodes")
    assert (result["identical"], result["problems"]) == (True, [])

    for schema, _, message in read_mcap(storage_file("plain")):  # ROS reads what we encoded.
        if kind := message_class(schema.name):
            assert isinstance(deserialize_message(message.data, kind), kind)


def test_ticks_that_the_recorder_lost_are_sent_again_by_every_node():
    options = "run", "phonotaxis", "--duration", 4, "--beacon", "microphone"
    bbd(*options, "--no-ros", "--out", "plain")

    def advertise(node):
        return node.create_publisher(DiagnosticArray, topics.DIAGNOSTICS, topics.QUEUED)

    with spinning(advertise) as chatter, Background(*BBD, *options, "--out", "nodes") as run:
        run.wait_for("beacon range")
        wait_until(lambda: chatter.get_subscription_count() == 2, "the recorder was found")
        simulator, recorder = run.node("simulator"), run.node("recorder")
        simulator.suspend()
        time.sleep(0.2)
        recorder.suspend()
        for _ in range(2000):  # Its socket's buffer fills, so the next ticks are dropped.
            chatter.publish(DiagnosticArray())
        simulator.resume()
        time.sleep(0.5)
        recorder.resume()
        assert run.exit_status() == 0
    for name in ("brain/ticks", "beacon/range", "cmd_vel", "brain/cmd_vel"):
        assert recorded("nodes", name) == recorded("plain", name) != []


def test_bag_has_the_type_hashes_that_ros_announces_and_a_lesion_set_by_a_parameter():
    command = *BBD, "run", "phonotaxis", "--out", "run", "--brain", "phonotaxis_thesis"
    with spinning(lambda node: node) as node, Background(*command) as run:
        run.wait_for("beacon range")
        client = node.create_client(SetParameters, "/sim/brain/set_parameters")
        assert client.wait_for_service(30)
        asked = {"tuning.lesion": 4, "tuning.input_scale": 11.0, "rate_hz": 20.0}
        parameters = [
            Parameter(name, value=value).to_parameter_msg() for name, value in asked.items()
        ]
        answer = client.call(SetParameters.Request(parameters=parameters), 30)
        assert [result.successful for result in answer.results] == [True, False, False]
        announced = {}
        for name in ("odom", "scan", "beacon/range", "cmd_vel", "brain/ticks"):
            infos = wait_until(lambda n=name: node.get_publishers_info_by_topic(f"/sim/{n}"), name)
            announced[f"/sim/recorded/{name}"] = str(infos[0].topic_type_hash)
        lines = run.output().count("beacon range")
        wait_until(lambda: run.output().count("beacon range") > lines + 1, "it ran on")
    stored = {c.topic: c.metadata["topic_type_hash"] for _, c, _ in read_mcap(storage_file("run"))}
    assert announced.items() <= stored.items()
    assert replay("run")["identical"]
    assert replay("run", "--set", "tuning.lesion=0")["first_divergent_tick"] > 0


@pytest.mark.realtime
def test_jittery_robot_replays_on_any_cpu_and_its_bag_moves_nothing(tmp_path):
    with stack(tmp_path, (*NEVER_HALTS, "--duration", 4), LENIENT) as (robot, _, run):
        robot.chaos = random.Random(0)
        assert run.exit_status() == 0
        sent = {command[1:] for command in robot.commands}
    series = load(tmp_path)
    ages_s = series["brain"]["range_rate_age_s"]
    assert ages_s.max() > 0.05
    assert ages_s.std() > 0.005
    fields = "linear_mps", "angular_radps", "sideways_mps"
    applied = set(zip(*(series["cmd_vel"][field] for field in fields), strict=True))
    assert len(applied & sent) > 0.9 * len(sent) > 50
    assert series["odom"]["time_s"][0] < series["brain"]["time_s"][0]
    assert series["cmd_vel"]["linear_mps"][-1] == 0
    ticks = json.loads((tmp_path / "outcome.json").read_text())["ticks"]
    for cpu in ({}, {"NUMBA_CPU_NAME": "generic"}):
        result = replay(tmp_path, **cpu)
        assert (result["identical"], result["ticks"], result["problems"]) == (True, ticks, [])

    messages = plain_messages(storage_file(tmp_path))
    at = [i for i, message in enumerate(messages) if message[0] == "/recorded/brain/ticks"][77]
    data = bytearray(messages[at][3])
    data[16 + 37 + 8 + 2] ^= 0x40  # Past the message's own head, the record's, and one age.
    write_mcap(
        "altered.mcap", [*messages[:at], (*messages[at][:3], bytes(data)), *messages[at + 1 :]]
    )
    assert replay("altered.mcap")["first_divergent_tick"] == 77

    # Beside a live gate and a brain that waits to be armed, and then with the gate armed and the
    # robot's own sensors silent: the bag's must not stand in for them.
    with (
        stack(tmp_path / "live", (*NEVER_HALTS[1:], "--no-record"), LENIENT) as (robot, _, run),
        spinning(lambda node: node) as node,
    ):
        kinds = {topic: kind for topic, name, *_ in messages if (kind := message_class(name))}
        publishers = {
            topic: node.create_publisher(kind, topic, 100) for topic, kind in kinds.items()
        }
        heard = Counter()
        node.create_subscription(
            kinds["/recorded/cmd_vel"], "/recorded/cmd_vel", lambda _: heard.update("c"), 10
        )

        def play():
            for topic, _, _, data in messages:
                if topic in publishers:
                    publishers[topic].publish(data)
                time.sleep(3 / len(messages))

        run.wait_for("Press Enter")
        play()
        assert heard["c"] > 100
        assert not robot.moves_since(0)
        run.press_enter()
        robot.wait_to_move()
        robot.silent.update(["scan", "beacon/range"])
        play()
        play()
        assert robot.twist == (0, 0, 0)


def wait_for_commands(robot, count):
    since_s = time.monotonic()
    wait_until(lambda: time.sleep(0.1) or len(robot.moves_since(since_s)) > count, "it drove on")


@pytest.mark.realtime
def test_frozen_recorder_never_blocks_a_real_robot_and_leaves_a_marked_gap(tmp_path):
    with stack(tmp_path, (*NEVER_HALTS, "--set", "rate_hz=100"), LENIENT) as (robot, _, run):
        robot.wait_to_move()
        run.node("recorder").suspend()
        wait_for_commands(robot, 450)
        run.node("recorder").resume()
        wait_for_commands(robot, 300)
    result = replay(tmp_path)
    assert {gap["cause"] for gap in result["gaps"]} == {"the recorder fell behind"}
    assert result["missing_ticks"] > 50
    assert (result["identical"], result["first_divergent_tick"], result["unchecked_ticks"]) == (
        False,
        None,
        0,
    )
    assert result["gaps"][-1]["first_tick"] + 50 < result["ticks"]


@pytest.mark.realtime
def test_bag_opens_unrepaired_after_every_node_is_killed(tmp_path):
    with stack(tmp_path, onboard_options=LENIENT) as (robot, onboard, run):
        robot.wait_to_move()
        time.sleep(3)
        everything = [
            run.node("recorder"),
            run.process,
            onboard.process,
            *run.nodes(),
            *onboard.nodes(),
        ]
        for process in everything:
            process.suspend()  # So that none has time to react to another.
        killed_ns = time.time_ns()
        for process in set(everything):
            process.kill()
    assert not (tmp_path / "bag/metadata.yaml").exists()
    ticks_ns = [t for _, t, _ in Bag(tmp_path).messages(lambda topic: topic.name.endswith("ticks"))]
    assert 0 < killed_ns - ticks_ns[-1] < 1e9
    result = replay(tmp_path)
    assert (result["identical"], result["ticks"]) == (True, len(ticks_ns))
    assert "no proper end" in result["problems"][0]
    analysis = json.loads(bbd("analyze", tmp_path, "--json").stdout)
    assert analysis["topics"]["/recorded/brain/ticks"] == len(ticks_ns)


@pytest.mark.parametrize("way", ["--no-ros", "--speed=max"])
def test_full_disk_ends_the_run_loudly_and_leaves_the_bag_readable(way):
    # Writes then fail as they do on a full disk, which only root could make.
    limit_files = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (300_000, 300_000))
    finished = bbd("run", "phonotaxis", way, "--out", "run", preexec_fn=limit_files)
    assert finished.returncode == 1
    assert finished.stderr.splitlines()[-1].startswith("error: RECORDING FAILED")
    result = replay("run")
    assert result["identical"]
    assert 500 < result["ticks"] < 1300
