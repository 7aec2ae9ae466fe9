"""The NAO driver's command handling and audio pacing, with time as an argument."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbd_controller.adapters.hearing import Listener
from bbd_controller.adapters.hearing.pacing import Pacer
from bbd_controller.core import nao
from bbd_controller.core.beacon_signal import Sound
from bbd_controller.core.signals import STILL, Twist
from bbd_controller.drivers.nao.commands import NO_ANSWER, NO_COMMANDS, CommandState
from bbd_controller.drivers.nao.safety_checks import clamped
from bbd_controller.sim.acoustics import Acoustics, SoundField

AHEAD = Twist(0.05, 0.0)
ANGLES = st.floats() | st.floats(-3, 3) | st.floats(width=32).map(np.float32)
RATE_HZ, BUFFER = nao.AUDIO_RATE_HZ, 8192


@given(
    st.dictionaries(st.sampled_from([*nao.JOINTS, "LKneePitch", "Body"]), ANGLES),
    st.fixed_dictionaries(dict.fromkeys(nao.JOINTS, st.floats(-3, 3))),
)
def test_no_command_leaves_the_joints_limits_or_the_heads_envelope(asked, measured):
    angles = clamped(asked, measured)
    for name, angle in angles.items():
        assert type(angle) is float
        assert nao.JOINTS[name].lower <= angle <= nao.JOINTS[name].upper
    if angles.keys() & {"HeadYaw", "HeadPitch"}:
        low_rad, high_rad = nao.HEAD_ENVELOPE.limits(angles["HeadYaw"])
        assert low_rad <= angles["HeadPitch"] <= high_rad
    assert clamped(angles, measured) == angles
    for name in asked.keys() & nao.LEFT_ARM:
        if nao.JOINTS[name].lower <= float(asked[name]) <= nao.JOINTS[name].upper:
            assert angles[name] == asked[name]


def armed_commands():
    commands = CommandState(timeout_s=0.2)
    commands.set_twist(STILL, 0)
    commands.set_armed(False, 0)
    commands.set_armed(True, 0)
    commands.set_twist(AHEAD, 0)
    assert commands.twist(0.1) == AHEAD
    return commands


def test_backlog_after_a_silence_moves_nothing_until_the_gate_has_latched():
    commands = armed_commands()
    commands.set_armed(True, 1)
    commands.set_twist(AHEAD, 1)
    commands.set_angles({"HeadYaw": 1.0}, 1)
    assert (commands.twist(1), commands.pop_angles(1), commands.update("", 1)) == (
        None,
        {},
        NO_COMMANDS,
    )
    commands.set_armed(False, 1.1)
    commands.set_armed(True, 1.1)
    assert (commands.twist(1.1), commands.update("", 1.1)) == (STILL, "")


def test_joint_command_that_was_held_up_is_not_taken_for_the_latched_gates_hold():
    commands = armed_commands()
    commands.set_angles({"HeadYaw": 1.0}, 0.1)  # The link is busy, so it waits.
    commands.set_armed(False, 0.11)
    assert commands.pop_angles(0.12) == {}
    commands = armed_commands()
    commands.set_armed(False, 1)  # The driver was frozen, and its backlog comes in any order.
    commands.set_angles({"HeadYaw": 1.0}, 1)
    assert commands.pop_angles(1) == {}
    commands.set_twist(STILL, 1)
    for is_armed in (True, False):
        commands.set_armed(is_armed, 1)
    commands.set_angles({"HeadYaw": 0.5}, 1)
    assert commands.pop_angles(1) == {"HeadYaw": 0.5}


def test_brief_fault_is_reported_until_the_gate_has_latched_and_then_its_hold_is_obeyed():
    commands = armed_commands()
    commands.update("touched", 0.01)
    commands.set_armed(True, 0.02)
    assert (commands.update("", 0.03), commands.twist(0.03)) == ("touched", None)
    commands.set_armed(False, 0.04)
    commands.set_angles({"HeadYaw": 1.0}, 0.04)
    assert commands.update("", 0.05) == ""
    assert [commands.pop_angles(0.05), commands.pop_angles(0.05)] == [{"HeadYaw": 1.0}, {}]


def test_hold_from_before_a_stalled_link_is_not_sent_after_it():
    commands = armed_commands()
    commands.set_armed(False, 0.1)
    commands.update(NO_ANSWER, 0.15)
    commands.set_angles({"HeadYaw": 1.0}, 0.16)
    assert commands.pop_angles(0.17) == {}


def test_twist_that_is_not_finite_is_a_problem():
    commands = armed_commands()
    commands.set_twist(Twist(math.nan, 0), 0.1)
    assert (commands.twist(0.1), commands.update("", 0.1)) == (None, "a command is not finite")


@pytest.mark.parametrize("lost", [None, 45])
def test_buffers_that_come_unevenly_give_an_even_range_within_the_gates_timeout(lost):
    field = SoundField(Sound(), Acoustics(), (8, 8), (3.0, 0.0), seed=0)
    length_s, random = BUFFER / RATE_HZ, np.random.default_rng(0)
    coming = []
    for number in range(70):  # It stands for 5 s, and then walks at the beacon.
        end_s = (number + 1) * length_s
        speed_mps = nao.WALK_MPS * (end_s > 5)
        sound = field.render(speed_mps * (end_s - 5), 0, speed_mps, length_s)
        coming += [(end_s + random.uniform(0, 0.06), end_s - length_s, sound)] * (number != lost)
    pacer, listener, heard = Pacer(RATE_HZ), Listener(Sound(), RATE_HZ), []
    for now_s in np.arange(0, 11.9, 0.01):
        if coming[0][0] <= now_s:
            _, began_s, sound = coming.pop(0)
            pacer.take(sound, began_s, now_s)
        samples, was_lost = pacer.read(now_s)
        if was_lost:
            listener.mark_gap()
        heard += [(now_s, range_m) for range_m in listener.hear(samples, still=now_s < 5)]
    times_s, ranges_m = np.array(heard).T
    assert np.diff(times_s).max() < (0.5 if lost else 0.07)
    ticks_s = np.arange(9, 11.8, 0.1)
    rates_mps = np.diff(ranges_m[np.searchsorted(times_s, ticks_s) - 1]) / 0.1
    assert rates_mps == pytest.approx(-nao.WALK_MPS, abs=0.04)
    if not lost:
        assert 0.15 < 11.89 - 5 - (ranges_m[0] - ranges_m[-1]) / nao.WALK_MPS < 0.35  # Its delay.


def test_sound_that_was_held_up_is_dropped_and_not_played_late():
    pacer, sound = Pacer(RATE_HZ), np.zeros(BUFFER, np.int16)
    pacer.read(0)
    for number in range(20):
        pacer.take(sound, number * BUFFER / RATE_HZ, 0)
    samples, was_lost = pacer.read(10)
    assert was_lost
    assert len(samples) < RATE_HZ / 2
