import os

import pytest
from hypothesis import settings

from tests.support.processes import isolate

os.environ["ROS_PYTHON_CHECK_FIELDS"] = "1"  # Or rclpy sends a number of the wrong type as garbage.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_domain_and_folder(tmp_path, monkeypatch):
    isolate(os.environ)
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path.parent / "ros_log"))
    monkeypatch.chdir(tmp_path)
