"""The short cut through rclpy's executor must serve every kind of entity that rclpy does."""

import threading

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

import rclpy
from rclpy.event_handler import SubscriptionEventCallbacks
from std_msgs.msg import String
from std_srvs.srv import Trigger

from bbd_controller.ros import topics
from bbd_controller.ros.executor import Executor
from tests.rig.processes import wait_until


@pytest.fixture
def node():
    rclpy.init(args=[], context=(context := rclpy.Context()))
    yield (node := rclpy.create_node("spun", context=context))
    node.destroy_node()
    context.shutdown()


def test_every_kind_of_callback_is_served_also_one_added_later(node):
    executor, served = Executor(node), {}
    executor.spin_for(0.01)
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


def test_error_in_a_service_is_raised(node):
    executor, client = Executor(node), node.create_client(Trigger, "ask")
    node.create_service(Trigger, "ask", lambda *_: 1 / 0)
    assert client.wait_for_service(10)
    client.call_async(Trigger.Request())
    with pytest.raises(ZeroDivisionError):
        executor.spin_for(10)
