"""The example arm's demonstrations, and files that differ from them."""

from pathlib import Path

import numpy as np

from tests.support.own import EXAMPLES

ARM, DEMONSTRATIONS = EXAMPLES / "arm.yaml", EXAMPLES / "takes"
JOINTS = (DEMONSTRATIONS / "pick.csv").read_text().partition("\n")[0].split(",")[1:]


def demonstrated(name="pick"):
    """Return (ticks, joints) positions."""
    return np.loadtxt(DEMONSTRATIONS / f"{name}.csv", delimiter=",", skiprows=1)[:, 1:]


def write_demonstration(name, positions, headings=JOINTS, time="time_s", dt_s=0.1):
    rows = np.c_[np.arange(len(positions)) * dt_s, positions]
    np.savetxt(name, rows, "%.6f", ",", header=",".join([time, *headings]), comments="")
    return Path(name)


def write_arm(*replacements, more="", name="mine"):
    """Return the profile of the example arm, with texts of its URDF replaced."""
    urdf = ARM.with_suffix(".urdf").read_text()
    for old, new in replacements:
        assert old in urdf
        urdf = urdf.replace(old, new)
    Path(f"{name}.urdf").write_text(urdf)
    Path(f"{name}.yaml").write_text(f"joints:\n  urdf: {name}.urdf\n{more}")
    return Path(f"{name}.yaml")
