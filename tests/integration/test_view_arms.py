"""Drawing an arm: its meshes, its hand's box, its video and its report."""

import os
import re
import shutil
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bbd_controller.cli.view_options import open_recorded
from bbd_controller.core.profile import load_profile
from bbd_controller.view import meshes, urdf_model, video
from bbd_controller.view.canvas import Canvas
from bbd_controller.view.frames import Frame, Stage
from bbd_controller.view.mesh_files import located
from bbd_controller.view.shapes import Framing, ShapeBuilder, Shapes, fit_framing
from bbd_controller.view.urdf_model import UrdfModel
from tests.support.own import EXAMPLES
from tests.support.processes import bbd, result_of
from tests.support.urdfs import joint_model, poses, urdfs

trimesh = pytest.importorskip("trimesh")
RED, GREEN = (1, 0, 0), (0, 1, 0)
NO_TRAIL = np.empty((0, 2))


def urdf_with(*names, scale="1 1 1"):
    """The meshes are green, and on a link with a joint 1 m above it."""
    visuals = "".join(
        f'<visual><geometry><mesh filename="{name}" scale="{scale}"/></geometry>'
        '<material name="green"><color rgba="0 1 0 1"/></material></visual>'
        for name in names
    )
    return (
        f'<robot name="r"><link name="a">{visuals}</link><link name="b"/>'
        '<joint name="j" type="continuous"><parent link="a"/><child link="b"/>'
        '<origin xyz="0 0 1"/></joint></robot>'
    )


def brick(path, colour=None):
    """Write a mesh from the origin to (1, 2, 3)."""
    mesh, path = trimesh.creation.box(bounds=[(0, 0, 0), (1, 2, 3)]), Path(path)
    if colour:
        mesh.visual.face_colors = np.multiply(255, colour)
    path.parent.mkdir(parents=True, exist_ok=True)
    mesh.export(path)
    return path


def drawn(*names, folder="", **options):
    model = UrdfModel(urdf_with(*names, **options), folder)
    return [*model.solids(np.eye(4), {}).values()], model.problems


@pytest.mark.parametrize("name", ["a.stl", "a.STL", "a.obj"])
def test_mesh_is_scaled_and_takes_the_urdfs_colour(name):
    brick(name)
    (solid,), problems = drawn(name, scale="0.1 -0.2 0.3")
    assert (solid.colour, len(solid.mesh.faces), problems) == (GREEN, 12, {})
    vertices_m = solid.mesh.vertices_m + solid.pose[:3, 3]
    assert vertices_m.min(axis=0) == pytest.approx((0, -0.4, 0))
    assert vertices_m.max(axis=0) == pytest.approx((0.1, 0, 0.9))
    assert solid.size_m == pytest.approx((0.1, 0.4, 0.9))


def test_dae_has_its_own_unit_colour_and_transforms_and_its_up_axis_is_ignored():
    text = brick("a.dae", RED).read_text()
    text = re.sub("<up_axis>.*</up_axis>", '<unit meter="0.01"/><up_axis>Y_UP</up_axis>', text)
    Path("a.dae").write_text(
        text.replace("<instance_geo", "<translate>10 0 0</translate><instance_geo")
    )
    (solid,), _ = drawn("a.dae")
    assert solid.colour == RED
    assert (*solid.size_m, *solid.pose[:3, 3]) == pytest.approx(
        (0.01, 0.02, 0.03, 0.105, 0.01, 0.015)
    )


@pytest.mark.parametrize(("library", "colour"), [("a.mtl", RED), ("a.txt", GREEN), ("none", GREEN)])
def test_obj_takes_colours_only_from_an_mtl_file(library, colour):
    for name in ("a.mtl", "a.txt"):
        Path(name).write_text("newmtl paint\nKd 1 0 0\n")
    triangle = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl paint\nf 1/1 2/1 3/1\n"
    Path("a.obj").write_text(f"mtllib {library}\r\n{triangle}")
    assert [solid.colour for solid in drawn("a.obj")[0]] == [colour]


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("../meshes/a b.stl", "src/arm/meshes/a b.stl"),
        (r"meshes\a.stl", "src/arm/urdf/meshes/a.stl"),
        ("file://{here}/far/a.stl", "far/a.stl"),
        ("file://{here}/far/a%20b.stl", "far/a b.stl"),
        ("package://gripper/meshes/a.stl", "src/gripper/meshes/a.stl"),
        ("package://renamed/meshes/a.stl", "src/arm/meshes/a.stl"),
        ("package://installed/a.stl", "ros/share/installed/a.stl"),
        ("here/a.stl", "here/a.stl"),
    ],
)
def test_mesh_is_found_for_the_view_and_for_rviz(name, file, monkeypatch):
    monkeypatch.setenv("AMENT_PREFIX_PATH", f"{Path.cwd()}/none:{Path.cwd()}/ros")
    (folder := Path("src/arm/urdf").absolute()).mkdir(parents=True)
    name, file = name.format(here=Path.cwd()), brick(file)
    assert [solid.shape for solid in drawn(name, folder=str(folder))[0]] == ["mesh"]
    urdf, problems = located(urdf_with(name), str(folder))
    assert ElementTree.fromstring(urdf).find(".//mesh").get("filename") == file.resolve().as_uri()
    assert not problems


def test_link_whose_mesh_cannot_be_drawn_is_a_rod_and_each_cause_is_named():
    dae = brick("good.dae").read_text()
    doubling = "".join(
        f'<node id="n{n}">' + f'<instance_node url="#n{n + 1}"/>' * 2 + "</node>" for n in range(40)
    )
    Path("huge.dae").write_text(dae.replace("</visual_scene>", f"{doubling}</visual_scene>"))
    Path("entity.dae").write_text(dae.replace("<COLLADA", '<!DOCTYPE a [<!ENTITY a "b">]><COLLADA'))
    Path("cut.dae").write_text(dae[:900])
    Path("pointer.stl").write_text("version 1\noid sha256:00\nsize 100\n")
    Path("nan.obj").write_text("v nan 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    os.truncate(brick("huge.stl"), meshes.MAX_FILE_BYTES + 1)
    brick("notes.stl").rename("notes.txt")
    Path("link.stl").symlink_to("notes.txt")
    os.mkfifo("pipe.stl")
    causes = {
        "not found": ["none.stl", "package://none/a.stl", "pipe.stl", "", "a" * 5000],
        "not a file on this computer": ["http://example.invalid/good.dae"],
        "not STL, DAE or OBJ": ["notes.txt", "link.stl"],
        "unreadable": ["entity.dae", "cut.dae", "pointer.stl", "nan.obj"],
        "over 50 MB": ["huge.stl", "huge.dae"],
    }
    expected = {name: cause for cause, names in causes.items() for name in names}
    (mesh, ball, rod), problems = drawn("good.dae", *expected)
    assert problems == expected
    assert (mesh.shape, ball.shape, rod.shape) == ("mesh", "sphere", "cylinder")
    assert (*rod.pose[:3, 3], rod.size_m[2]) == pytest.approx((0, 0, 0.5, 1))


def test_meshes_past_the_most_triangles_are_left_out(monkeypatch):
    monkeypatch.setattr(urdf_model, "MAX_TRIANGLES", 30)
    solids, problems = drawn(*(brick(f"{name}.stl") for name in "abcd"))
    assert [solid.shape for solid in solids].count("mesh") == 2
    assert problems == dict.fromkeys(("c.stl", "d.stl"), "past 30 triangles in all")


@settings(max_examples=20)
@given(urdfs(), st.data())
def test_urdf_with_no_visuals_is_drawn_as_rods_between_its_joints_and_framed(urdf, data):
    model, framing = joint_model(urdf), None
    builder = ShapeBuilder(Stage("", urdf, None, (), base="fixed"))
    places_m = []
    for positions in (data.draw(poses(model)) for _ in range(2)):
        shapes = builder.shapes(Frame(readings={"joint_states": positions}), NO_TRAIL)
        framing, frames = fit_framing(shapes, "fixed", framing), model.kinematics.frames(positions)
        assert fit_framing(shapes, "fixed", framing) is framing
        for link, pose in frames.items():
            np.testing.assert_allclose(shapes.solids[f"robot/{link} 0"].pose, pose, atol=1e-9)
            places_m.append(pose[:3, 3])
        rods = [solid for solid in shapes.solids.values() if solid.shape == "cylinder"]
        ends_m = [(rod.pose @ (0, 0, rod.size_m[2] / 2, 1))[:3] for rod in rods]
        for joint in model.kinematics.joints.values():
            if joint.origin[:3, 3].any():
                joint_m = (frames[joint.parent] @ joint.origin)[:3, 3]
                assert np.linalg.norm(ends_m - joint_m, axis=1).min() < 1e-9
    assert ((framing.low_m < places_m) & (places_m < framing.high_m)).all()


@pytest.mark.parametrize(
    ("box", "edges", "heights_m"),
    [
        ("{}", 0, []),
        ("{z: [0.1, 0.5]}", 8, [0.1, 0.5]),
        ("{z: [0.1, 15]}", 4, [0.1]),
        ("{x: [0, 0.4], y: [-0.2, 0.2], z: [0.1, 0.5]}", 12, [0.1, 0.5]),
    ],
)
def test_each_side_of_the_hands_box_that_is_in_reach_is_outlined(box, edges, heights_m):
    robot = load_profile(str(EXAMPLES / "arm.yaml"), [f"joints.hand_box_m={box}"])
    lines = ShapeBuilder(Stage.of(robot, "", None)).shapes(Frame(), NO_TRAIL).lines
    assert "trail" not in lines
    assert len(ends_m := lines["hand box"].ends_m) == edges
    assert np.unique(ends_m[..., 2]).tolist() == heights_m


def test_in_a_video_meshes_hide_each_other_by_depth():
    """A red bar goes through a green plate, which the camera faces."""
    brick("a.stl")
    (bar,), (plate,) = (drawn("a.stl", scale=s)[0] for s in ("0.2 0.5 0.067", "1 0.05 0.33"))
    pose = np.eye(4)
    pose[1, 3] = 0.1  # The bar's centre is behind the plate's.
    solids = {"bar": bar._replace(colour=RED, pose=pose), "plate": plate._replace(pose=np.eye(4))}
    canvas, framing = Canvas(480, 360, 1), Framing(-np.ones(3), np.ones(3), np.array([0.0, -1, 0]))
    shapes = Shapes(solids, {}, np.empty((0, 3)), np.eye(4))
    video.SceneRenderer(canvas, framing, 360).draw(shapes)
    for channel, side_m in enumerate((0.2, 1)):
        rows, columns = np.nonzero(canvas.pixels[..., channel] > 3.0 * canvas.pixels[..., 2] + 100)
        is_its = canvas.pixels[rows, columns].argmax(axis=1) == channel
        assert np.ptp(columns[is_its]) == pytest.approx(150 * side_m, abs=2)
        assert np.ptp(rows[is_its]) == pytest.approx(150 * side_m, abs=3)


def test_run_names_a_missing_mesh_first_and_its_bag_is_drawn_and_reported_as_an_arms():
    Path("robot").mkdir()
    shutil.copy(EXAMPLES / "arm.yaml", "robot")
    urdf = (EXAMPLES / "arm.urdf").read_text()
    for size, name in (("0.02 0.08 0.025", "palm.stl"), ("0.04 0.05 0.22", "lost.stl")):
        urdf = urdf.replace(
            f'<box size="{size}"/>', f'<mesh filename="{name}" scale=".02 .04 .01"/>'
        )
    Path("robot/arm.urdf").write_text(urdf)
    brick("robot/palm.stl")
    options = "--robot", "sim:robot/arm.yaml", "--no-ros", "--duration", 2, "--out", "run"
    before, _, _ = bbd("run", "bimanual", *options).stderr.partition("Starting")
    assert (before.count("warning"), before.count("not found: lost.stl\n")) == (1, 1)
    with closing(open_recorded(Path("run"), 0, lambda *_: None)[0]) as bag:
        assert bag.stage.full_title == "bimanual on sim:arm.yaml, recorded"
        builder = ShapeBuilder(bag.stage)
        palms = [builder.shapes(bag.at(s), NO_TRAIL).solids["robot/palm 0"] for s in (0, 1.2)]
        assert palms[0].mesh
        assert not np.allclose(palms[0].pose, palms[1].pose, atol=0.01)
    page = Path(result_of("analyze", "run")["report"]).read_text()
    assert "measured position of each joint" in page
    assert not re.search("from odometry|to the wheels|shoulder_lift.*revolute", page)
