"""What all nodes share: the executor, the transport, and progress messages."""

import subprocess
import sys
import threading

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.executors import SingleThreadedExecutor
from std_msgs.msg import String
from std_srvs.srv import Trigger

from bbd_controller.core.signals import OK, STILL, GateState
from bbd_controller.messages import conversions
from bbd_controller.ros import messages, topics
from bbd_controller.ros.deferred import Deferred
from bbd_controller.ros.executor import make_executor, spin_for
from bbd_controller.ros.gate_client import GateClient
from tests.support.processes import wait_until


@pytest.fixture
def node():
    rclpy.init(args=[], context=(context := rclpy.Context()))
    yield (node := rclpy.create_node("spun", context=context))
    node.destroy_node()
    context.shutdown()


def test_every_kind_of_callback_is_served_also_one_added_later(node):
    executor, served = make_executor(node), {}
    spin_for(executor, 0.01)
    publisher = node.create_publisher(String, "word", topics.BEST_EFFORT)
    node.create_timer(0.01, lambda: publisher.publish(String(data="hello")))
    node.create_timer(0.01, lambda: served.update(cancelled=True)).cancel()

    def listen(callback, qos=topics.BEST_EFFORT, **options):
        node.create_subscription(String, "word", callback, qos, **options)

    listen(lambda message: served.update(plain=message.data))
    listen(
        lambda data, info: served.update(raw=b"hello" in data and "source_timestamp" in info),
        raw=True,
    )
    events = SubscriptionEventCallbacks(incompatible_qos=lambda _: served.update(mismatch=True))
    listen(lambda _: None, topics.RELIABLE, event_callbacks=events)
    node.create_service(Trigger, "ask", lambda *_: Trigger.Response(message="answered"))
    client = node.create_client(Trigger, "ask")
    assert client.wait_for_service(10)
    answer = client.call_async(Trigger.Request())
    answer.add_done_callback(lambda done: served.update(client=done.result().message))
    guard = node.create_guard_condition(lambda: served.update(guard=True))
    threading.Timer(0.05, guard.trigger).start()
    expected = dict.fromkeys(("raw", "mismatch", "guard"), True)
    expected |= {"plain": "hello", "client": "answered"}
    wait_until(lambda: executor.spin_once() or served == expected, "all were served", 10)


@pytest.mark.parametrize("is_stock", [False, True])
def test_deferred_messages_wait_until_they_are_due(node, is_stock):
    executor = SingleThreadedExecutor(context=node.context) if is_stock else make_executor(node)
    executor.add_node(node)
    group, heard, prompt = Deferred(is_due=False), [], []
    node.create_subscription(String, "word", heard.append, topics.QUEUED, callback_group=group)
    node.create_subscription(String, "word", prompt.append, topics.QUEUED)
    publisher = node.create_publisher(String, "word", topics.LOSSLESS)
    wait_until(lambda: publisher.get_subscription_count() == 2, "both were matched")
    for word in "abc":
        publisher.publish(String(data=word))
    wait_until(lambda: executor.spin_once(0.01) or len(prompt) == 3, "the others were served")
    assert heard == []
    group.is_due = True
    wait_until(lambda: executor.spin_once(0.01) or heard == prompt, "they were served")


def test_node_that_is_never_idle_still_serves_its_timers_and_services(node):
    executor, fired = make_executor(node), []
    publisher = node.create_publisher(String, "word", topics.LATCHED)
    node.create_subscription(String, "word", publisher.publish, topics.LATCHED)
    node.create_service(Trigger, "ask", lambda _, response: response)
    node.create_timer(0.05, lambda: fired.append(True))
    client = node.create_client(Trigger, "ask")
    assert client.wait_for_service(10)
    publisher.publish(String())
    while not fired:
        executor.spin_once()
    answer = client.call_async(Trigger.Request())
    assert any(executor.spin_once() or answer.done() for _ in range(100))


def test_error_in_a_service_is_raised(node):
    executor, client = make_executor(node), node.create_client(Trigger, "ask")
    node.create_service(Trigger, "ask", lambda *_: 1 / 0)
    assert client.wait_for_service(10)
    client.call_async(Trigger.Request())
    with pytest.raises(ZeroDivisionError):
        spin_for(executor, 10)


def test_note_of_compiling_yields_to_a_latched_gate(node):
    (remote := GateClient(node)).watch("/")
    notes = node.create_publisher(DiagnosticArray, topics.DIAGNOSTICS, topics.QUEUED)
    note = messages.diagnostics("/brain", "/", 0, OK, "Compiling", {"note": True})
    wait_until(lambda: notes.publish(note) or remote.spin(0.02) or remote.progress, "it was noted")
    assert remote.progress == (0.0, "Compiling")
    states = node.create_publisher(String, topics.GATE_STATE, topics.RELIABLE)
    latched = String(
        data=conversions.GATE_STATE.write(GateState(0, STILL, False, "", False, "", 0))
    )
    wait_until(lambda: states.publish(latched) or remote.spin(0.02) or remote.gate, "it latched")
    assert remote.progress is None


def in_a_node(code):
    start = "from bbd_controller.ros import host, rclpy_init; rclpy_init.start_ros([])"
    program = f"{start}; host = host.Host('alone')\n{code}"
    return subprocess.check_output([sys.executable, "-c", program], text=True, timeout=120)


_SEE = """
import sys
from bbd_controller.ros.sensor_subscriptions import subscribe
subscribe(host, "camera/image_raw", print)
print("cv2" in sys.modules)
"""


def test_opencv_is_loaded_before_the_first_image():
    assert in_a_node(_SEE).strip() == "True"


_PUBLISH_TICKS = """
import psutil
from bbd_controller.ros.nodes.brain.tick_publisher import TickPublisher
ticks, resident = TickPublisher(host, counting=False), []
for _ in range(30):
    for size in (10**6, *[100] * 36):
        ticks.hold(bytes(size))
        ticks.send()
    resident.append(psutil.Process().memory_info().rss)
print(resident[-1] - resident[10])
"""


def test_snapshots_that_have_left_the_queue_leave_no_memory_held():
    assert int(in_a_node(_PUBLISH_TICKS)) < 5e6
