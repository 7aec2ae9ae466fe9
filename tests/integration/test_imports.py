"""What importing the package does in a new interpreter."""

import os
import subprocess
import sys


def test_importing_the_commands_the_sweep_and_the_statistics_does_not_load_scipy_stats():
    modules = "cli.main", "runtime.sweep", "reproduce.intervals"
    imports = ", ".join(f"bbd_controller.{module}" for module in modules)
    program = f"import sys, {imports}; print('scipy.stats' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"


def test_every_equation_has_the_same_fingerprint_in_each_process():
    script = """
import importlib, inspect
from bbd_controller.core.files import PACKAGE_DIR
from bbd_controller.kernels.fingerprint import fingerprint
from numba.core.typing.templates import builtin_registry

for path in sorted(PACKAGE_DIR.rglob("*.py")):
    if "@equation" in path.read_text():
        importlib.import_module(".".join(path.relative_to(PACKAGE_DIR.parent).with_suffix("").parts))
for function, _ in builtin_registry.globals:
    if inspect.isfunction(function) and function.__module__.startswith("bbd_controller"):
        print(function.__name__, fingerprint(function))
"""
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}, text=True
        ).splitlines()
        for seed in "12"
    )
    assert len(first) > 100
    assert first == second
