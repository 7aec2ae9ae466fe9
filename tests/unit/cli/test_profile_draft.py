import pytest

from bbd_controller.cli.profile_draft import mesh_vertices


def test_mesh_of_a_published_description_is_read_from_its_package(tmp_path, monkeypatch):
    trimesh = pytest.importorskip("trimesh", reason="the view's extra is not installed")
    (folder := tmp_path / "install" / "share" / "rover").mkdir(parents=True)
    trimesh.creation.box((4, 2, 1)).export(folder / "body.stl")
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path / "install"))
    vertices = mesh_vertices("/robot_description", "package://rover/body.stl")
    assert vertices.max(axis=0).tolist() == [2, 1, 0.5]
    assert mesh_vertices("/robot_description", "package://rover/absent.stl") is None
