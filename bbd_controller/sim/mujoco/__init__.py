"""The MuJoCo back end. Importing it loads MuJoCo, or says what to install."""

import os
import sys

from bbd_controller.core.errors import UserError

if sys.platform == "linux":
    os.environ.setdefault("MUJOCO_GL", "egl")  # It needs no display.
os.environ.setdefault("LP_NUM_THREADS", "0")  # Mesa's threads double the cost of a small picture.

NEEDS_GL = (
    "--physics mujoco needs OpenGL through EGL: "
    "`sudo apt install libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri`"
)

try:
    import mujoco  # noqa: F401
except ModuleNotFoundError:
    raise UserError(
        "--physics mujoco needs the `mujoco` extra: `pip install '.[mujoco]'` in the checkout"
    ) from None
except Exception as error:  # PyOpenGL fails in several ways without its libraries.
    raise UserError(f"{NEEDS_GL} ({error})") from None
