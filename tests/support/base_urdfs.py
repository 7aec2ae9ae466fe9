"""The URDF of a small differential base with a lidar."""

import math

from tests.support.lidar import LIDAR_FRAME

BOX = '<box size="0.3 0.2 0.1"/>'
RADIUS_M = math.hypot(0.2, 0.1)  # To the rear corners of the box, which is 0.05 m back.


def part(name, kind, xyz, shape="", rpy="0 0 0", parent="base_link", axis="0 0 1"):
    collision = f"<collision><geometry>{shape}</geometry></collision>" * bool(shape)
    return f"""<link name="{name}">{collision}</link>
  <joint name="{name}_joint" type="{kind}"><parent link="{parent}"/><child link="{name}"/>
    <origin xyz="{xyz}" rpy="{rpy}"/><axis xyz="{axis}"/></joint>"""


def base_parts(body=BOX):
    wheel = '<cylinder radius="0.04" length="0.02"/>'
    return "".join(
        [
            part("chassis", "fixed", "-0.05 0 0.05", body),
            part("left_wheel", "continuous", "0 0.11 0", wheel, "-1.5708 0 0"),
            part("right_wheel", "continuous", "0 -0.11 0", wheel, "-1.5708 0 0"),
            part(LIDAR_FRAME, "fixed", "0.06 0.01 0.2", rpy="0 0 1.5"),
        ]
    )


def base_urdf(parts=None, name="rover"):
    return f'<robot name="{name}"><link name="base_link"/>{parts or base_parts()}</robot>'
