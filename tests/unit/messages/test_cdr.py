"""Our encoder and our decoder of columns, against the serializer of `rosbags`."""

import dataclasses
import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbd_controller.analysis.message_fields import READERS
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import Odometry, Twist
from bbd_controller.messages import cdr, conversions
from bbd_controller.messages.cdr_layout import stamped_encoder
from bbd_controller.messages.sensors import ODOMETRY, RANGE
from bbd_controller.messages.type_store import CODES, fields, jazzy
from bbd_controller.recording.batch import batched
from bbd_controller.recording.storage import Topic


def random_message(type_name, shape, random):
    """`shape` draws the strings and the lengths, and `random` the numbers."""
    message = cdr.blank(type_name)
    for field in fields(type_name):
        count = field.length or shape.integers(3) if field.is_list else 1
        if field.kind in CODES:
            values = (100 * random.random(count) * random.integers(2)).astype(CODES[field.kind])
        elif field.kind == "string":
            values = [shape.choice(["", "a", "b", "ée", "x" * 70]).item() for _ in range(count)]
        else:
            values = [random_message(field.kind, shape, random) for _ in range(count)]
        *parents, name = field.path.split(".")
        owner = message
        for parent in parents:
            owner = getattr(owner, parent)
        setattr(owner, name, values if field.is_list else np.array(values).item())
    return message


def plain(value, index=None):
    """Return a message as nested lists, or one of those that a message of columns stands for."""
    if dataclasses.is_dataclass(value):
        return [plain(getattr(value, each.name), index) for each in dataclasses.fields(value)]
    if isinstance(value, np.ndarray):
        return str((value if index is None else value[..., index]).tolist())
    return [plain(item, index) for item in value] if isinstance(value, list) else str(value)


def test_every_standard_type_is_encoded_as_rosbags_encodes_it():
    random = np.random.default_rng(0)
    for type_name in jazzy().types:
        for _ in range(4):
            message = random_message(type_name, random, random)
            assert cdr.encode(message) == jazzy().serialize_cdr(message, type_name), type_name


def test_array_of_the_wrong_length_is_refused_and_one_of_another_type_converted():
    message = cdr.blank(kind := "sensor_msgs/msg/Imu")
    message.orientation_covariance = range(9)
    assert cdr.parse(cdr.encode(message), kind).orientation_covariance.tolist() == [*range(9)]
    message.orientation_covariance = np.zeros(8)
    with pytest.raises(ValueError, match="orientation_covariance should have 9 items"):
        cdr.encode(message)


@given(st.sampled_from([*READERS, cdr.OCTETS, cdr.TRANSFORMS]), st.integers(0, 2**32))
def test_columns_hold_what_each_message_does_even_if_damaged(type_name, seed):
    random, stored = np.random.default_rng(seed), []
    for _ in range(12):
        message = random_message(
            type_name, np.random.default_rng(seed + random.integers(3)), random
        )
        data = bytearray(
            jazzy().serialize_cdr(message, type_name, little_endian=random.random() < 0.8)
        )
        if random.random() < 0.4:
            data[random.integers(min(len(data), 40))] = random.choice([0, 1, 2, 255])
        stored.append(bytes(data + b"\xa5")[: len(data) + random.choice([0, 0, 0, 1, -5])])
    (batch,) = batched((Topic("/a", type_name), 0, data) for data in stored)
    found = {
        index: str(message) if isinstance(message, UserError) else plain(message, column)
        for indexes, message in batch.parse(type_name)
        for column, index in enumerate(indexes)
    }
    stamps_s = batch.stamps_s(type_name)
    for index, data in enumerate(stored):
        if (message := cdr.decode(data, type_name)) is None:
            with pytest.raises(UserError, match=re.escape(found[index])):
                cdr.parse(data, type_name)
            continue
        assert found[index] == plain(message)
        if hasattr(message, "header"):
            assert stamps_s[index] == message.header.stamp.sec + message.header.stamp.nanosec / 1e9


_FLOATS = st.floats(-1e6, 1e6) | st.just(math.nan)
_TWISTS = st.builds(Twist, _FLOATS, _FLOATS, _FLOATS)
_POSES = st.builds(Odometry, _FLOATS, _FLOATS, _FLOATS, _TWISTS)


@given(st.lists(st.tuples(st.integers(0, 2 * 10**18), _FLOATS, _POSES), min_size=2, max_size=2))
def test_form_packed_in_place_gives_the_bytes_of_the_filled_message(ticks):
    for kind, form, value_of in (
        (RANGE.type_name, RANGE.write, lambda range_m, pose: range_m),
        (ODOMETRY.type_name, ODOMETRY.write, lambda range_m, pose: pose),
        (cdr.COMMAND, conversions.write_command, lambda range_m, pose: pose.twist),
        ("geometry_msgs/msg/TransformStamped", conversions.write_base, lambda range_m, pose: pose),
    ):
        encode = stamped_encoder(cdr.blank(kind), form)
        for time_ns, *values in ticks:
            form(message := cdr.blank(kind), value_of(*values))
            conversions.set_stamp(message.header.stamp, time_ns)
            assert encode(time_ns, value_of(*values)) == jazzy().serialize_cdr(message, kind)


def test_octets_are_a_multi_array_without_a_layout():
    (message := cdr.blank(cdr.OCTETS)).data = np.arange(5, dtype=np.uint8)
    assert cdr.octets(bytes(range(5))) == jazzy().serialize_cdr(message, cdr.OCTETS)
