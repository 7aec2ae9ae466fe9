"""The keys in the NAO's ALMemory that the driver uses."""

from bbd_controller.core import nao


def _sensor(device: str, field: str = "Value") -> str:
    return f"Device/SubDeviceList/{device}/Sensor/{field}"


_SIDES, _PADS = ("Left", "Right"), ("Front", "Middle", "Rear")
_LEG = "HipRoll", "HipPitch", "KneePitch", "AnklePitch", "AnkleRoll"
LEGS = "LHipYawPitch", *(side + part for side in "LR" for part in _LEG)  # One motor for both hips.
MOTORS = (*nao.JOINTS, *LEGS)

SONARS = [_sensor(f"US/{side}") for side in _SIDES]
BUMPERS = [_sensor(f"{foot}Foot/Bumper/{side}") for foot in "LR" for side in _SIDES]
HEAD_PADS = [_sensor(f"Head/Touch/{pad}") for pad in _PADS]
TILTS = [_sensor(f"InertialSensor/Angle{axis}") for axis in "XY"]
GYROSCOPE = [_sensor(f"InertialSensor/Gyroscope{axis}") for axis in "XYZ"]
ACCELEROMETER = [_sensor(f"InertialSensor/Accelerometer{axis}") for axis in "XYZ"]
TEMPERATURES = [_sensor(f"{motor}/Temperature") for motor in MOTORS]
HEAT_STATUSES = [_sensor(f"{motor}/Temperature", "Status") for motor in MOTORS]
BATTERY_CURRENT = _sensor("Battery/Current")
FALL_EVENTS = "ALMotion/RobotIsFalling", "robotHasFallen"
BUMPER_EVENTS = [f"{side}BumperPressed" for side in _SIDES]
HEAD_EVENTS = [f"{pad}TactilTouched" for pad in _PADS]

# Shared with hardware/nao/bbd_watchdog.py.
WATCHDOG_STATUS, WALK_ORDER, JOINT_ORDER = "bbd/status", "bbd/walk", "bbd/joints"
# State that the guard or the next driver needs to clean up after a killed driver.
HAS_WOKEN, LISTENER = "bbd/has_woken", "bbd/listener"
CHECKUP = "bbd/doctor"  # Written only to test that writing works.
