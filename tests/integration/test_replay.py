"""Replay: the contract of every registered brain, and `bbd replay` on bags of simulated runs."""

import csv
import json
import os
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import yaml
from rosbags.highlevel import AnyReader
from typer.testing import CliRunner

from bbd_controller.analysis import load
from bbd_controller.analysis.bag_summary import BagSummary
from bbd_controller.analysis.tables import Arrays
from bbd_controller.brains import FAMILIES
from bbd_controller.cli.main import app
from bbd_controller.core.brain_file import OWN, save_brain
from bbd_controller.core.errors import UserError
from bbd_controller.messages import cdr
from bbd_controller.recording import contract, mcap_file
from bbd_controller.recording.bag import Bag
from bbd_controller.recording.manifest import read_run
from bbd_controller.recording.replay import Gap, Replayer, recorded_ticks
from tests.support.bags import plain_messages, read_mcap, storage_file, write_bag, write_mcap
from tests.support.helpers import EXAMPLE_BRAINS, phonotaxis, random_kuramoto
from tests.support.own import invoke
from tests.support.processes import bbd

SHIPPED_FAMILIES = [name for name in FAMILIES if name != OWN]
EVERY_FAMILY = pytest.mark.parametrize("family", SHIPPED_FAMILIES)
REPLAY_EACH = """
import gc, sys
from bbd_controller.cli.main import app
gc.disable()
for bag in sys.argv[1:]:
    app(["replay", bag, "--json"], standalone_mode=False)
"""
PERIOD_NS = 20_000_000
LATCHED = "manifest", "brain_file", "outcome", "tf_static", "robot_description"
TICKS = "/sim/recorded/brain/ticks"


def verdict_of(run, ticks):
    replayer = Replayer(run)
    for tick in ticks:
        replayer.check(tick)
    return replayer.verdict


@cache
def _record(family, dropped):
    file, changes = EXAMPLE_BRAINS[family]
    return contract.record_random_run(file, PERIOD_NS, changes, lambda tick: tick not in dropped)


def random_run(family, dropped=()):
    run, ticks = _record(family, dropped)
    return run, list(ticks)


def replay(*arguments, status=0):
    result = CliRunner().invoke(
        app, ["replay", *map(str, arguments), "--json"], catch_exceptions=False
    )
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)


@EVERY_FAMILY
def test_contract_that_check_brain_runs_is_kept(family):
    assert contract.violations(*random_run(family)) == []


def test_contract_bags_replay_identically_on_this_cpu_and_on_a_generic_one(tmp_path):
    bags = [write_bag(tmp_path / family, *random_run(family)) for family in SHIPPED_FAMILIES]
    generic = subprocess.check_output(
        [sys.executable, "-c", REPLAY_EACH, *bags], env=os.environ | {"NUMBA_CPU_NAME": "generic"}
    )
    for bag, line in zip(bags, generic.splitlines(), strict=True):
        for result in (replay(bag), json.loads(line)):
            verdict = result["identical"], result["first_divergent_tick"], result["ticks"]
            assert verdict == (True, None, 600), bag.name


@EVERY_FAMILY
@pytest.mark.parametrize("field", ["inputs", "ages", "outputs", "digest"])
def test_contract_one_altered_bit_is_found_at_its_tick(family, field):
    run, ticks = random_run(family)
    value = getattr(ticks[123], field)
    ticks[123] = ticks[123]._replace(**{field: bytes([value[0] ^ 1]) + value[1:]})
    verdict = verdict_of(run, ticks)
    assert (verdict.identical, verdict.first_divergent_tick) == (False, 123)


@EVERY_FAMILY
def test_contract_state_is_checked_and_changes_of_tuning_matter(family):
    run, ticks = random_run(family)
    other_seed = run._replace(manifest=run.manifest.model_copy(update={"seed": 8}))
    assert verdict_of(other_seed, ticks).first_divergent_tick == 0
    for change in range(1, 1 + len(EXAMPLE_BRAINS[family][1])):
        without = [t._replace(tuning=None) if t.number == 100 * change else t for t in ticks]
        assert verdict_of(run, without).first_divergent_tick == 100 * change


@EVERY_FAMILY
def test_contract_overflow_is_marked_and_replay_goes_on_from_its_snapshot(family):
    run, ticks = random_run(family, dropped=range(90, 130))
    assert ticks[90].number == 130
    assert ticks[90].snapshot
    verdict = verdict_of(run, ticks)
    assert verdict.gaps == [Gap(90, 40, "the recorder fell behind")]
    assert not verdict.identical
    assert (verdict.first_divergent_tick, verdict.unchecked_ticks) == (None, 0)


@EVERY_FAMILY
def test_contract_replay_can_start_at_any_time(family, tmp_path):
    run, ticks = random_run(family)
    # With an early input altered, a replay that began at the start would differ.
    ticks[3] = ticks[3]._replace(inputs=ticks[4].inputs)
    bag = Bag(write_bag(tmp_path / "bag", run, ticks))
    replayer, numbers = Replayer(read_run(bag)), []
    for _, tick in recorded_ticks(bag, run, replayer, start_s=ticks[420].time_ns / 1e9):
        replayer.check(tick)
        numbers.append(tick.number)
    assert numbers == list(range(420, 600))
    assert (replayer.verdict.identical, replayer.verdict.ticks) == (True, 180)


@pytest.mark.parametrize("seed", range(8))
def test_stretches_give_the_verdict_and_the_probes_of_single_ticks(seed, monkeypatch):
    (run, ticks), random = random_run("kuramoto"), np.random.default_rng(seed)
    lost, altered, repeated = random.integers(1, 590, 3)
    ticks[altered] = ticks[altered]._replace(outputs=ticks[0].outputs)
    ticks.insert(repeated, ticks[repeated])
    del ticks[lost : lost + seed % 3]
    monkeypatch.setattr(mcap_file, "BATCH_MESSAGES", 37 + 500 * seed)
    bag = Bag(write_bag(Path("bag"), run, ticks))
    replay = BagSummary(bag, [few := Arrays(20)]).brain
    replayer, phases_rad = Replayer(run), []
    for tick in ticks:
        is_known = replayer.check(tick)
        phases_rad.append(replayer.brain.probes()["phase_rad"] + (0 if is_known else np.nan))
    assert replay.replayer.verdict == replayer.verdict
    kept = sorted({*range(0, len(ticks), few.largest_stride), len(ticks) - 1})
    np.testing.assert_equal(few.series()["brain"]["phase_rad"], np.array(phases_rad)[kept])


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    options = "--duration", 12, "--seed", 4, "--set", "tuning.input_scale=0.9"
    assert invoke("run", "phonotaxis", "--no-ros", "--out", folder, *options)["status"] == 0
    return folder


def test_bag_is_one_that_rosbag2_readers_take_whole(recorded):
    metadata = yaml.safe_load((recorded / "bag/metadata.yaml").read_text())
    described = metadata["rosbag2_bagfile_information"]
    # What rosbag2 reads without a default. Humble's takes the QoS only as text with numbers in it.
    assert described["version"] == 8
    assert set(described) >= {"storage_identifier", "duration", "starting_time", "message_count"}
    assert set(described) >= {"compression_format", "compression_mode", "custom_data", "ros_distro"}
    assert set(described["files"][0]) == {"path", "starting_time", "duration", "message_count"}
    policies = {
        "history",
        "depth",
        "reliability",
        "durability",
        "deadline",
        "lifespan",
        "liveliness",
    }
    for entry in described["topics_with_message_count"]:
        (qos,) = yaml.safe_load(entry["topic_metadata"]["offered_qos_profiles"])
        is_latched = entry["topic_metadata"]["name"].endswith(LATCHED)
        assert (qos["reliability"], qos["durability"]) == (1, 1 if is_latched else 2)
        assert set(qos) == policies | {
            "liveliness_lease_duration",
            "avoid_ros_namespace_conventions",
        }
        assert entry["topic_metadata"]["type_description_hash"].startswith("RIHS01_")
        assert entry["topic_metadata"]["name"].startswith("/sim/recorded/")

    with AnyReader([recorded / "bag"]) as reader:  # With no types but those that the bag defines.
        decoded = [
            (c.topic, reader.deserialize(data, c.msgtype)) for c, _, data in reader.messages()
        ]
        assert reader.duration / 1e9 == pytest.approx(11.98)
    assert len(decoded) == described["message_count"] == len(read_mcap(storage_file(recorded)))
    for name in ("odom", "beacon/range", "cmd_vel", "brain/cmd_vel", "brain/ticks", "tf"):
        assert sum(topic == f"/sim/recorded/{name}" for topic, _ in decoded) == 600
    assert plain_messages(storage_file(recorded))[0][0] == "/sim/recorded/run/manifest"
    assert str(recorded).encode() not in b"".join(
        m[3] for m in plain_messages(storage_file(recorded))
    )


def test_arrays_have_the_run_and_every_neuron_at_every_tick(recorded):
    series = load(recorded)
    table = np.loadtxt(recorded / "trajectory.csv", delimiter=",", skiprows=1)
    assert series["odom"]["x_m"] == pytest.approx(table[:, 1], rel=1e-8)
    assert series["cmd_vel"]["angular_radps"] == pytest.approx(table[:, 6], rel=1e-8)
    brain = series["brain"]
    assert brain["phase_rad"].shape == (600, 5)
    assert brain["time_s"] == pytest.approx(table[:, 0])
    assert brain["range_rate"][1:, 0] == pytest.approx(np.diff(table[:, 4]) * 50, abs=1e-4)
    assert brain["motors"] == pytest.approx(
        np.sin(brain["relative_phase_rad"][:, [1, 0]]), abs=1e-5
    )


@pytest.mark.parametrize(("lost", "unchecked"), [(100, 149), (599, 0)])
def test_missing_tick_is_reported_and_its_neurons_are_not_guessed(recorded, lost, unchecked):
    kept = [
        m for m in plain_messages(storage_file(recorded)) if m[::2] != (TICKS, lost * PERIOD_NS)
    ]
    result = replay(write_mcap("lost.mcap", kept), status=1)
    assert result["gaps"] == [{"first_tick": lost, "ticks": 1, "cause": "not in the bag"}]
    assert (result["identical"], result["unchecked_ticks"]) == (False, unchecked)
    with pytest.warns(UserWarning, match=f"1 missing from tick {lost}"):
        assert np.isnan(load("lost.mcap")["brain"]["order_parameter"]).sum() == unchecked


def test_same_brain_never_diverges_and_a_changed_one_diverges_when_it_takes_over(
    recorded, tmp_path
):
    assert replay(recorded, "--brain", "phonotaxis", "--start", 3)["identical"]
    assert replay(recorded, "--set", "tuning.input_scale=9e-1")["identical"]
    lesioned = replay(recorded, "--set", "tuning.lesion=4", "--start", 7, "--out", "lesioned")
    assert lesioned["identical"] is False
    assert (lesioned["ticks"], lesioned["first_divergent_tick"]) == (250, 350)
    with open(lesioned["table"], newline="") as file:
        rows = list(csv.DictReader(file))
    apart = [
        max(abs(float(r[f"recorded motors[{i}]"]) - float(r[f"other motors[{i}]"])) for i in (0, 1))
        for r in rows
    ]
    assert lesioned["parted_tick"] == 350 + np.argmax(np.array(apart) > 0.05) > 350
    assert (tmp_path / "lesioned/replay.png").stat().st_size > 10_000
    assert replay(recorded, "--brain", "phonotaxis_noisy")["first_divergent_tick"] == 0


def test_brain_runs_over_another_tools_bag_as_it_would_have_on_the_robot(recorded):
    ranges = [m for m in plain_messages(storage_file(recorded)) if m[0].endswith("beacon/range")]
    year_ns = 365 * 86_400 * 10**9  # A silence, after which the brain goes on.
    theirs = [
        ("/uwb", kind, 10**18 + t + year_ns * (i >= 500), data)
        for i, (_, kind, t, data) in enumerate(ranges)
    ]
    write_mcap("theirs.mcap", [*theirs, ("/sonar", *theirs[0][1:])])
    with pytest.raises(UserError, match="--topic beacon/range=TOPIC"):
        replay("theirs.mcap")
    options = "--topic", "beacon/range=/uwb", "--seed", 4, "--set", "tuning.input_scale=0.9"
    result = replay("theirs.mcap", *options)
    assert (result["identical"], result["ticks"]) == (None, 600 + 25)
    assert os.path.getsize(result["picture"]) > 10_000
    outputs = np.loadtxt(result["table"], delimiter=",", skiprows=1)
    assert np.array_equal(outputs[:500, 1], load(recorded)["brain/cmd_vel"]["linear_mps"][:500])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--set rate_hz=20", "not rate_hz"),
        ("--set tuning.lesion=9", "there are 5 oscillators"),
        ("--start 13", "no tick after 13 s"),
        ("--seed 2", "add --experiment"),
        ("--brain other.npz", "those on offer are"),
        ("--brain larger.npz --start 5", "cannot take over in mid-run"),
    ],
)
def test_replay_refuses_what_it_cannot_do(recorded, options, message, tmp_path):
    example, shipped = EXAMPLE_BRAINS["kuramoto"][0], phonotaxis().load(0)[0]
    save_brain(tmp_path / "other.npz", example)
    save_brain(tmp_path / "larger.npz", replace(shipped, arrays=random_kuramoto(5, 0, 1, 2).arrays))
    with pytest.raises(UserError, match=message):
        replay(recorded, *options.split())
    assert not (tmp_path / "runs").exists()


def test_bag_of_a_newer_format_is_refused(recorded):
    messages = plain_messages(storage_file(recorded))
    newer = json.loads(cdr.decode(messages[0][3], cdr.STRING).data) | {"format_version": 3}
    write_mcap("newer.mcap", [(*messages[0][:3], cdr.text(json.dumps(newer))), *messages[1:]])
    for command in ("replay", "analyze"):
        finished = bbd(command, "newer.mcap")
        assert finished.returncode == 2
        assert "format version 3" in finished.stderr.splitlines()[-1]
