"""Dragging objects, reading bags as frames, drawing probes, and exporting videos."""

import json
import math
import re
import resource
import shutil
import subprocess
from contextlib import closing
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import av
import cv2
import numpy as np
import pytest
from PIL import Image
from urdf_parser_py.urdf import Pose

from bbd_controller.analysis import figures, map_figures, maps, robot_figures
from bbd_controller.analysis.bag_summary import BagSummary
from bbd_controller.analysis.tables import Arrays
from bbd_controller.cli.export import export
from bbd_controller.cli.view_options import open_recorded
from bbd_controller.core import nao
from bbd_controller.core.brain import Plot
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import share_dir
from bbd_controller.core.kinematics import placed, pose_of
from bbd_controller.core.scene import SCENE_JSON, Handle, Partner, Scene
from bbd_controller.core.signals import STILL
from bbd_controller.recording.bag import Bag
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.in_process import InProcessRun
from bbd_controller.runtime.observed_simulation import ObservedSimulation
from bbd_controller.sim.urdf import joint_mounts, mounts
from bbd_controller.view.canvas import Canvas
from bbd_controller.view.frames import Frame, History, Stage
from bbd_controller.view.panels import Panels
from bbd_controller.view.shapes import ShapeBuilder
from bbd_controller.view.svg_canvas import SvgCanvas
from bbd_controller.view.urdf_model import UrdfModel
from bbd_controller.view.video import write_video
from tests.support import DATA
from tests.support.helpers import phonotaxis
from tests.support.processes import BBD, bbd

KINDS = (
    Plot("line", "a $trace$", "$x_{{{}}}$", is_noisy=True),
    Plot("line", r"$\broken{$", kind="phases"),
    Plot("line", "bars", kind="map"),
    Plot("long", "curve", kind="map"),
    Plot("sheet", "sheet", kind="map", span=(0, 1)),
    Plot("stack", "stack", kind="map"),
    Plot("sheet", "hues", kind="phase_map", brightness="sheet"),
)
SHAPES = {"line": (8,), "long": (100,), "sheet": (6, 9), "stack": (5, 4, 3)}


def recorded(path):
    return closing(open_recorded(path, 0, lambda *_: None)[0])


@pytest.fixture(scope="module")
def handled(tmp_path_factory):
    """A run whose beacon is moved at 2 s, and that is lesioned at 3 s and stopped at 4 s."""
    folder = tmp_path_factory.mktemp("handled")
    exact = phonotaxis("duration_s=5", "disturbances.range_noise_m=0")
    with closing(InProcessRun(exact, 0, folder, record=True)) as run:
        acts = {
            100: lambda: run.simulation.move("beacon", (1.0, -2.0, 0.0)),
            150: lambda: run.brain.tune({"lesion": 2}),
            200: run.gate.stop,
        }
        while not run.simulation.over:
            acts.get(run.simulation.tick, list)()
            run.tick()
    return folder


def test_frames_of_a_bag_have_the_recorded_poses_and_what_the_user_did(handled):
    rows = np.loadtxt(handled / "trajectory.csv", delimiter=",", skiprows=1)
    with recorded(handled) as bag:
        for time_s, x_m, y_m, *_ in rows[::-1][1::2]:
            frame = bag.at(time_s)
            assert frame.readings["odom"][:2] == pytest.approx((x_m, y_m), abs=1e-7)
            assert (frame.scene.goal[1:3] == (1, -2)) == (time_s >= 2)
            assert frame.tuning["lesion"] == (2 if time_s >= 3 else 0)
            assert len(bag.tuning_changes(time_s)) == (time_s >= 3)
            assert frame.gate.armed == (time_s < 4)
            assert frame.probes["phase_rad"].shape == (5,)


def test_report_measures_the_distance_to_where_the_beacon_was_moved(handled):
    summary = BagSummary(Bag(handled), [arrays := Arrays(10_000)])
    subject = figures.Subject("", summary, arrays.series(), 1)
    time_s, true_m = robot_figures._distance(subject)
    read_m = subject.series["beacon/range"]["range_m"]
    settled = (time_s < 2) | (time_s > 2.5)
    assert np.abs(true_m - read_m)[settled].max() < 0.1
    assert np.ptp(true_m) > 1
    assert not summary.problems


def test_bag_from_before_the_view_is_shown():
    with recorded(DATA / "format_1") as bag:
        assert bag.at(math.inf).probes
        assert "base_link" in bag.stage.urdf


@pytest.mark.parametrize("name", ["phonotaxis", "preference", "darwin7", "catcher"])
def test_moved_object_changes_what_the_robot_sensors(name, tmp_path):
    def sensed(folder, ahead_m):
        folder.mkdir()
        simulation = ObservedSimulation(setup := configure(name), 1, folder)
        task = simulation.task
        for _ in range(20):
            task.advance(STILL, False)
            x_m, y_m, heading_rad, _ = task.sense()["odom"]
        handle = task.handles()[0]
        place_m = x_m + ahead_m * math.cos(heading_rad), y_m + ahead_m * math.sin(heading_rad), 1.0
        simulation.move(handle.name, place_m)
        for bad in (
            ("nothing", place_m),
            (handle.name, (math.nan, 0, 0)),
            (handle.name, (1e9, 0, 0)),
        ):
            simulation.move(*bad)
        assert [move.name for move in simulation.interventions.entries] == [handle.name]
        assert task.handles()[0].x_m == pytest.approx(place_m[0], abs=1e-5)
        for _ in range(20):
            task.advance(STILL, False)
            readings = task.sense()
        simulation.finish()
        return np.asarray(readings[setup.sensors[0]], float)

    near_m = 0.05 if name == "catcher" else 0.3
    assert np.abs(sensed(tmp_path / "near", near_m) - sensed(tmp_path / "far", 1.2)).max() > 0.1


def test_nao_is_drawn_where_its_transforms_put_it():
    random, config = np.random.default_rng(0), configure("bimanual").config
    angles_rad = {name: random.uniform(-1, 1) for name in nao.JOINTS}
    poses = {"base_footprint": np.eye(4)}
    for mount in (*mounts(config), *joint_mounts(nao.MODEL.kinematics, angles_rad)) * 3:
        if mount.parent in poses:
            turn = mount.roll_rad, mount.pitch_rad, mount.yaw_rad
            poses[mount.child] = poses[mount.parent] @ pose_of(Pose(mount.xyz_m, turn))
    model = UrdfModel((share_dir() / "urdf/nao.urdf").read_text())
    solids, at_rest = model.solids(np.eye(4), angles_rad), model.solids(np.eye(4), {})
    assert len(solids) > 25
    for name, solid in solids.items():
        link = name.split()[0]
        on_link = np.linalg.inv(model.mount(link)) @ at_rest[name].pose
        np.testing.assert_allclose(solid.pose, poses[link] @ on_link, atol=1e-4)


def test_partner_is_drawn_as_a_robot_in_place_of_its_marks():
    builder = ShapeBuilder(Stage("", (share_dir() / "urdf/nao.urdf").read_text(), None, ()))
    mark, partner = Handle("mark", 1, 0, 0.1, (1, 1, 1)), Partner(1, 0, math.pi, nao.STANDING)
    scene = SCENE_JSON.read(SCENE_JSON.write(Scene(fixed=(mark,), partner=partner)))
    frame = Frame(readings={"joint_states": nao.STANDING}, scene=scene)
    solids = builder.shapes(frame, np.zeros((0, 2))).solids
    assert {name.partition("/")[0] for name in solids} == {"robot", "partner"}
    for name in (name for name in solids if name.startswith("robot/")):
        facing = placed((1, 0, 0), 2, math.pi) @ solids[name].pose
        np.testing.assert_allclose(solids[name.replace("robot", "partner")].pose, facing, atol=1e-9)


def test_phase_map_has_phase_as_hue_and_another_probe_as_brightness():
    plot = Plot("phase", "", kind="phase_map", brightness="rate")
    probes = {"phase": np.array([[0, 1, -1, 0]]) * math.tau / 3, "rate": np.array([[2, 2, 2, 0]])}
    expected = [[(255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0)]]
    np.testing.assert_allclose(maps.coloured(plot, probes, (0, 2)), expected, atol=1)


@pytest.mark.parametrize("plot", KINDS, ids=lambda plot: plot.label)
def test_every_kind_shows_its_values_and_survives_any(plot):
    def drawn(values_of):
        history, moments = History((plot,)), []
        for step in range(12):
            probes = {name: values_of(shape) for name, shape in SHAPES.items()}
            history.add(step / 10, None, probes)
            moments.append((step / 10, probes))
        if not maps.is_curve(plot, probes):
            is_blank = len({np.asarray(maps.shown(plot, p)).tobytes() for _, p in moments}) == 1
            assert len(list(map_figures.pictures({plot: moments}))) == (not is_blank)
        panels, frame = Panels((plot,), history), Frame(1.1, probes=probes)
        svg = panels.draw(frame, SvgCanvas).to_bytes()
        assert b"nan" not in re.sub(rb'href="[^"]*"', b"", svg)
        ElementTree.fromstring(svg)
        return panels.draw(frame, partial(Canvas, scale=1)).pixels

    random = np.random.default_rng(0)
    assert not np.array_equal(drawn(random.random), drawn(random.random))
    for value in (0.0, -3.0, math.nan, math.inf, 1e38):
        with np.errstate(all="ignore"):
            assert drawn(lambda shape, value=value: np.full(shape, value)).min() < 100


def test_run_exports_as_a_gif_and_an_mp4_and_overwrites_neither(handled):
    answer = bbd("export", handled, "films/a.GIF", "--start", 1, "--duration", 2, "--json")
    with Image.open("films/a.GIF") as gif:
        assert gif.n_frames == json.loads(answer.stdout)["frames"] == 26
        assert (gif.width, gif.info["duration"]) == (800, 80)
    export(handled, Path("a.mp4"), speed=5, width=401)
    video = cv2.VideoCapture("a.mp4")
    first, *_, last = frames = [frame for _, frame in (video.read() for _ in range(25))]
    assert all(frame.shape[1] == 400 for frame in frames)
    assert np.abs(first.astype(int) - last).max() > 100
    before = Path("a.mp4").read_bytes()
    for name, options, cause in (
        ("a.mp4", {}, "exists already"),
        ("a.avi", {}, ".gif or .mp4"),
        ("b.gif", {"start": 9}, "the bag ends at 4.98 s"),
        ("b.gif", {"speed": 0.01}, "too many for a GIF"),
    ):
        with pytest.raises(UserError, match=cause):
            export(handled, Path(name), **options)
    assert Path("a.mp4").read_bytes() == before
    assert not Path("b.gif").exists()


def test_mp4_is_h264_that_streams_and_keeps_its_colours():
    picture = np.full((40, 60, 3), (213, 94, 0), np.uint8)
    write_video(Path("a.mp4"), iter([picture] * 30))
    with av.open("a.mp4") as video:
        (stream,) = video.streams
        codec = stream.codec_context
        assert (codec.name, codec.pix_fmt, stream.average_rate) == ("h264", "yuv420p", 25)
        frames = [frame.to_ndarray(format="rgb24") for frame in video.decode(stream)]
    np.testing.assert_allclose(frames, [picture] * 30, atol=4)
    data = Path("a.mp4").read_bytes()
    assert data.index(b"moov") < data.index(b"mdat")


@pytest.mark.parametrize("name", ["a.gif", "a.mp4"])
def test_write_that_fails_at_any_byte_is_an_error(name):
    pictures = np.random.default_rng(0).integers(256, size=(20, 64, 64, 3), dtype=np.uint8)
    write_video(Path(name), iter(pictures))
    size, limits = Path(name).stat().st_size, resource.getrlimit(resource.RLIMIT_FSIZE)
    for most in (0, 100, size // 2, size - 500, size - 1):
        resource.setrlimit(resource.RLIMIT_FSIZE, (most, limits[1]))
        try:
            with pytest.raises(OSError, match="File too large"):
                write_video(Path(name), iter(pictures))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("name", ["a.gif", "a.mp4"])
def test_export_to_a_full_disk_fails_and_leaves_no_file(handled, name):
    Path("disk").mkdir()
    mounted = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = "mount -t tmpfs -o size=8k tmpfs disk"
    if not shutil.which("unshare") or subprocess.run([*mounted, mount]).returncode:
        pytest.skip("a small file system cannot be mounted here")
    script = f'{mount}; "$@"; echo "status $?"; ls -A disk'
    command = [*mounted, script, "sh", *BBD, "export", handled, f"disk/{name}", "--duration=2"]
    answer = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert answer.stdout == "status 1\n"
    assert f"disk/{name} was not written: No space left on device" in answer.stderr
