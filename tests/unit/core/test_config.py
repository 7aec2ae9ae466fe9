import re
import shutil
from xml.etree import ElementTree

import pytest

from bbd_controller.core.config import Settings, flatten, setting
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import share_dir
from bbd_controller.core.profile import load_profile
from bbd_controller.core.robot import RobotSettings
from bbd_controller.core.yaml_text import MAX_CONFIG_BYTES
from bbd_controller.runtime.configure import configure
from bbd_controller.sim.urdf import describe
from tests.support.helpers import phonotaxis

CLEAN = "duration_s: 10\narena:\n  walls: true\ndisturbances:\n  range_noise_m: [0, 0.001]\n"


def read(tmp_path, content, robot="sim"):
    (tmp_path / "mine.yaml").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    return configure("phonotaxis", "mine.yaml", robot=robot).config


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("0.001", "1e-3"),
        CLEAN.replace("10", "010"),
        CLEAN.replace("10", "'10'"),
        CLEAN.replace("true", "True"),
        CLEAN.replace("true", "yes"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("arena:\n  walls", "arena.walls"),
        "---\n" + CLEAN + "limits:\n  # linear_mps: 0.1 ± é\n\n",
        CLEAN + "evolution:\n  generations: 6e2",
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
    ],
)
def test_file_as_people_save_it_reads_like_a_clean_one(tmp_path, content):
    config = read(tmp_path, content)
    assert config == read(tmp_path, CLEAN)
    assert (config.duration_s, config.arena.walls) == (10, True)
    assert config.disturbances.range_noise_m == (0, 0.001)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("rate_hs: 5", "unknown key 'rate_hs'; the nearest valid one is 'rate_hz'"),
        ("arena:\n  wall: true", "nearest valid one is 'arena.walls'"),
        ("arenna:\n  walls: true", "nearest valid one is 'arena'"),
        ("walls: true", "nearest valid one is 'arena.walls'"),
        ("rate_hz: 0", "rate_hz should be from 1 to 200, not '0'"),
        ("rate_hz: nan", "rate_hz should be a finite number"),
        ("rate_hz: true", "rate_hz should be a valid number, not 'true'"),
        ("rate_hz: 20,5", "rate_hz should be a valid number, not '20,5'"),
        ("rate_hz:", "rate_hz should be a valid number, not ''"),
        ("lidar: {rays: 10.5}", "lidar.rays should be a valid integer"),
        ("disturbances: {wheel_gain: [1.1, 0.9]}", "wheel_gain should have its low end first"),
        ("disturbances: {wheel_gain: [1, 2, 3]}", "one number, or two"),
        ("disturbances: {wheel_gain: [1, 3]}", "wheel_gain should be from 0 to 2"),
        ("evolution: {optimiser: sgd}", "should be 'ga' or 'cmaes'"),
        ("arena: true", "arena is a section"),
        ("arena: {walls: true, width_m: 3}", "the room leaves 2 m"),
        ("rate_hz: 20\nrate_hz: 30", "line 2: rate_hz is set twice"),
        ("arena: {walls: true}\narena.walls: false", "arena.walls is set twice"),
        ("arena:\n\twalls: true", "line 2: found character '\\t' that cannot start any token (use"),
        ("rate_hz:\xa020\narena:\n  walls: true", "line 1 has a no-break space"),
        ("rate_hz = 20", "should hold lines of `key: value`"),
        ("# 90°".encode("latin-1"), "is not UTF-8 text"),
        pytest.param("a: " + "[" * 5000, "nested too deeply", id="deep"),
        pytest.param("#" * (MAX_CONFIG_BYTES + 1), "too large", id="large"),
    ],
)
def test_mistake_gets_one_line_that_names_it(tmp_path, content, message):
    with pytest.raises(UserError, match=re.escape(message)) as raised:
        read(tmp_path, content)
    assert "\n" not in str(raised.value)


def test_set_wins_over_the_robot_which_wins_over_the_config():
    assignments = ["limits.linear_mps=1e-1", "disturbances.wheel_gain=[1, 1.2]"]
    config = configure("phonotaxis", "phonotaxis_thesis", assignments, "sim:turtlebot3").config
    assert (config.rate_hz, config.body.track_m, config.limits.linear_mps) == (20, 0.16, 0.1)
    assert config.disturbances.wheel_gain == (1, 1.2)


def test_brain_is_found_beside_its_config_and_a_copied_config_finds_the_shipped_one(tmp_path):
    (tmp_path / "lab").mkdir()
    shutil.copy(share_dir() / "config/phonotaxis.yaml", tmp_path / "lab/copy.yaml")
    shutil.copy(share_dir() / "config/brains/phonotaxis.npz", tmp_path / "lab/own.npz")
    (tmp_path / "lab/own.yaml").write_text("brain: own.npz")
    assert phonotaxis(config="lab/copy.yaml").config == phonotaxis().config
    assert phonotaxis(config="lab/own.yaml").config.brain == str(tmp_path / "lab/own.npz")


def test_limit_that_would_never_reach_a_real_robots_gate_is_refused(tmp_path):
    with pytest.raises(UserError, match=re.escape("bbd onboard --set limits.linear_mps")):
        read(tmp_path, "limits: {linear_mps: 0.1}", robot="turtlebot3")
    with pytest.raises(UserError, match=re.escape("bbd onboard --set limits.linear_mps")):
        configure("phonotaxis", assignments=["limits.linear_mps=0.1"], robot="turtlebot3")


@pytest.mark.parametrize("namespace", ["sim", "/sim/a", "my robot", "a//b"])
def test_real_robot_cannot_take_the_simulations_namespace_or_an_invalid_one(namespace):
    with pytest.raises(UserError, match="namespace should be a ROS name outside /sim"):
        load_profile("turtlebot3", [f"namespace={namespace}"])


def test_default_body_is_the_turtlebots_and_the_urdfs():
    config, robot = phonotaxis().config, load_profile("turtlebot3")
    assert all(
        getattr(config, section) == getattr(robot, section)
        for section in RobotSettings.model_fields
    )
    shipped = (share_dir() / "urdf/wheeled_base.urdf").read_text()
    assert ElementTree.canonicalize(describe(config)) == ElementTree.canonicalize(shipped)
    wide = ElementTree.fromstring(describe(phonotaxis("body.track_m=0.5").config))
    assert wide.find("joint[@name='right_axle']/origin").get("xyz") == "0 -0.25 0"


def test_section_without_settings_flattens_to_nothing():
    class Config(Settings):
        gain: float = setting("A gain.")
        tuning: Settings

    assert flatten(Config(gain=2, tuning=Settings())) == {"gain": 2}
