"""A webcam on a robot that a test drives, in a room with a wooden floor."""

from bbd_controller.core.kinematics import placed
from bbd_controller.core.room import Room
from bbd_controller.core.scene import Handle
from bbd_controller.sim.camera import Camera
from bbd_controller.sim.cans import can_at
from bbd_controller.sim.room import Lens

GREEN, RED = (0.1, 0.8, 0.1), (0.9, 0.18, 0.18)
HEIGHT_M = 0.21


class Webcam:
    """Its lens is above the origin, and looks along x. Places are ahead + left * 1j."""

    def __init__(self, columns, view_rad=1.05, tilt_rad=0.0, floor="wood"):
        lens = Lens.of(columns, columns * 3 // 4, view_rad, columns)
        self._camera = Camera(lens, Room(floor=floor), seed=0, dt_s=0.1, pixel_noise=0.02)
        self._frame = placed((0, 0, HEIGHT_M), 1, tilt_rad)

    def see(self, *objects):
        return self._camera.take(self._frame, objects)

    def see_green_can(self, place_m):
        return self.see(can_at(place_m, GREEN))

    def see_red_lamp(self, place_m):
        return self.see(Handle("lamp", place_m.real, place_m.imag, 0.16, RED, HEIGHT_M, glows=True))
