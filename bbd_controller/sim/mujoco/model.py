"""Builds MuJoCo's model of a wheeled robot, its walls and the solid objects of a scene."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from bbd_controller.core.robot import BodySettings
from bbd_controller.core.scene import Handle
from bbd_controller.core.seeds import uniform
from bbd_controller.sim import walls
from bbd_controller.sim.arena import corners
from bbd_controller.sim.drive import wheel_places_m
from bbd_controller.sim.room import WALL_HEIGHT_M
from bbd_controller.sim.settings import Arena

ROBOT_GROUP = 1  # Of geoms. The lidar does not see it.
_WALL_M, _THIN_WALL_M = 0.1, 0.002
_CLEARANCE_M, _CHASSIS_HEIGHT_M = 0.008, 0.15
_KG_PER_M3 = 500  # Times the radius cubed: 1 kg for a TurtleBot3 Burger.
_OBJECT_KG_PER_M3 = 300
_MOTOR_LAG_S, _MOTOR_MPS2, _TYRE_FRICTION = (0.01, 0.05), (3.0, 6.0), (0.6, 1.1)
_ROLLERS, _ROLLER_SHARE = 16, 0.8  # Of a mecanum wheel, and of its radius.


def numbers(*values: float) -> str:
    return " ".join(f"{value:.9g}" for value in values)


def geometry(handle: Handle) -> tuple[str, tuple[float, float, float]]:
    """Return an object's geom type and size, as MuJoCo takes them."""
    x_m, y_m, z_m = (extent_m / 2 for extent_m in handle.extent_m)
    return handle.primitive, (x_m, z_m, 0) if handle.primitive == "cylinder" else (x_m, y_m, z_m)


def wall_geoms(arena: Arena, attributes: str = "") -> str:
    """Return a box behind each side of the room, and a thin one on each of the other walls."""
    geoms, room_m = [], [complex(*corner_m) for corner_m in corners(arena)]  # Anticlockwise.
    for start_m, end_m in itertools.pairwise(room_m):
        more_m = _WALL_M * (end_m - start_m) / abs(end_m - start_m)
        start_m, end_m = start_m - more_m * (1 + 0.5j), end_m + more_m * (1 - 0.5j)
        geoms.append(_wall(start_m, end_m, _WALL_M, attributes))
    for start_m, end_m in walls.ends_m(arena).tolist():
        geoms.append(_wall(start_m, end_m, _THIN_WALL_M, attributes))
    return "".join(geoms)


def _wall(start_m: complex, end_m: complex, thickness_m: float, attributes: str) -> str:
    """Its z points to the left, into a room, as a texture needs."""
    middle_m, length_m = (start_m + end_m) / 2, abs(end_m - start_m)
    back = (start_m - end_m) / length_m
    return (
        f'<geom type="box" pos="{numbers(middle_m.real, middle_m.imag, WALL_HEIGHT_M / 2)}" '
        f'size="{numbers(length_m / 2, WALL_HEIGHT_M / 2, thickness_m / 2)}" '
        f'xyaxes="{numbers(back.real, back.imag, 0, 0, 0, 1)}" {attributes}/>'
    )


def _object(number: int, handle: Handle) -> str:
    """A loose object waits above the floor, apart from the others, until it is placed."""
    primitive, size_m = geometry(handle)
    geom = f'<geom type="{primitive}" size="{numbers(*size_m)}" density="{_OBJECT_KG_PER_M3}"/>'
    if handle.contact == "fixed":
        return f'<body name="object {number}" mocap="true">{geom}</body>'
    return f'<body name="object {number}" pos="0 0 {number + 2}"><freejoint/>{geom}</body>'


def wheel_matrix(body: BodySettings) -> np.ndarray:
    """Return the matrix from the left, right and sideways speed of sim/drive.py to each wheel's.

    A mecanum wheel grips only along the axis of its lowest roller, which is at 45 degrees.
    """
    x_m, y_m = np.array(list(wheel_places_m(body).values())).T
    hand = -np.sign(x_m * y_m)  # 0 for a plain wheel.
    turning = hand * x_m / body.track_m
    return np.column_stack([(y_m > 0) - turning, (y_m < 0) + turning, hand])


def _mecanum_wheel(wheel_m: float, hand: float, mass_kg: float, attributes: str) -> str:
    """Return a hub, and rollers that turn freely. Each is a sphere, for its barrel's curve."""
    roller_m, inertia_kgm2 = _ROLLER_SHARE * wheel_m, numbers(*[mass_kg * wheel_m**2 / 2] * 3)
    parts = [f'<inertial pos="0 0 0" mass="{mass_kg}" diaginertia="{inertia_kgm2}"/>']
    for angle_rad in np.arange(_ROLLERS) * math.tau / _ROLLERS:  # From the lowest.
        sin, cos = math.sin(angle_rad), math.cos(angle_rad)
        parts.append(
            f"""<body pos="{numbers(*(wheel_m - roller_m) * np.array([sin, 0, -cos]))}">
              <joint axis="{numbers(cos, hand, sin)}" armature="{mass_kg * roller_m**2 / 4}"/>
              <geom size="{roller_m}" mass="{mass_kg / _ROLLERS}" {attributes}/>
            </body>"""
        )
    return "".join(parts)


def build_model(
    body: BodySettings, arena: Arena, objects: Sequence[Handle], seed: int, step_s: float
) -> Any:
    """The robot is a cylinder on two wheels and two skids, or on four mecanum wheels.

    `seed` draws its motors.
    """
    places_m, hands = wheel_places_m(body), wheel_matrix(body)[:, 2]
    radius_m, wheel_m, mass_kg = body.radius_m, body.wheel_radius_m, _KG_PER_M3 * body.radius_m**3
    lag_s = uniform(seed, "motor lag", _MOTOR_LAG_S).item()
    torque_nm = uniform(seed, "motor torque", _MOTOR_MPS2).item() * mass_kg / len(hands) * wheel_m
    friction = uniform(seed, "tyre friction", _TYRE_FRICTION).item()
    load_kgm2 = mass_kg / len(hands) * wheel_m**2  # As each motor feels it.
    on_floor = f'group="{ROBOT_GROUP}" contype="0" conaffinity="2" priority="1"'
    tyre, wheel_kg, wheels = f'friction="{friction}" {on_floor}', mass_kg / 50, ""
    for (name, place_m), hand in zip(places_m.items(), hands, strict=True):
        rim = f'<geom size="{wheel_m}" mass="{wheel_kg}" {tyre}/>'
        if hand:
            rim = _mecanum_wheel(wheel_m, hand, wheel_kg, tyre)
        wheels += f"""<body pos="{place_m[0]} {place_m[1]} {wheel_m}">
          <joint name="{name}" axis="0 1 0" armature="{load_kgm2}"/>{rim}
        </body>"""
    # The front skid is off the floor, so that the wheels always carry the weight.
    skids = "".join(
        f'<geom size="0.005" pos="{side * 0.8 * radius_m} 0 {z_m}" condim="1" {on_floor}/>'
        for side, z_m in ((1, 0.006), (-1, 0.005))
        if not body.is_holonomic
    )
    motor = f'kv="{2 * load_kgm2 / lag_s}" forcerange="{-2 * torque_nm} {2 * torque_nm}"'
    motors = "".join(f'<velocity joint="{name}" {motor}/>' for name in places_m)
    inertia_kgm2 = mass_kg * radius_m**2 / 4
    return mujoco.MjModel.from_xml_string(f"""<mujoco>
      <option timestep="{step_s}" integrator="implicitfast"><flag sleep="enable"/></option>
      <default><geom friction="0.4"/></default>
      <worldbody>
        <geom name="floor" type="plane" size="0 0 1" contype="3"/>
        {wall_geoms(arena)}
        <body name="robot" sleep="never">
          <freejoint/>
          <inertial pos="{-0.05 * radius_m} 0 {min(wheel_m, 0.25 * radius_m)}" mass="{mass_kg}"
                    diaginertia="{numbers(inertia_kgm2, inertia_kgm2, inertia_kgm2)}"/>
          <geom name="chassis" type="cylinder" size="{radius_m} {_CHASSIS_HEIGHT_M / 2}"
                pos="0 0 {_CLEARANCE_M + _CHASSIS_HEIGHT_M / 2}" group="{ROBOT_GROUP}"
                friction="0.2" priority="1"/>
          {wheels} {skids}
        </body>
        {"".join(itertools.starmap(_object, enumerate(objects)))}
      </worldbody>
      <actuator>{motors}</actuator>
    </mujoco>""")
