import shutil
import subprocess
import sys
from pathlib import Path

from bbd_controller.core.files import PACKAGE_DIR

# A kernel with an equation from a second file, which takes a constant from a third.
FILES = {
    "gain.py": "GAIN = 2.0\n",
    "aside.py": "",
    "scaling.py": """
from bbd_controller.core.kernels import equation
from bbd_controller.gain import (
    GAIN,
)

@equation
def scaled(x):
    return GAIN * x
""",
    "trial.py": """
from bbd_controller import scaling
from bbd_controller.core.kernels import compiled
from bbd_controller.core.notes import on_notes

def kernel(x):
    return scaling.scaled(x)

on_notes(print)
print(compiled(kernel, 0.0)(1.0))
""",
}


def test_kernel_is_compiled_again_when_and_only_when_a_file_that_it_draws_on_changes(monkeypatch):
    package = Path("bbd_controller")
    shutil.copytree(PACKAGE_DIR / "core", package / "core")
    for name, text in (FILES | {"__init__.py": ""}).items():
        (package / name).write_text(text)
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").absolute()))

    def run():
        command = [sys.executable, "-B", "-c", "import bbd_controller.trial"]
        return subprocess.run(command, capture_output=True, text=True).stdout.splitlines()

    assert run() == ["Compiling trial.kernel, once", "2.0"]
    (package / "aside.py").write_text("# A change.")
    assert run() == ["2.0"]
    (package / "gain.py").write_text("GAIN = 3.0\n")
    assert run() == ["Compiling trial.kernel, once", "3.0"]
