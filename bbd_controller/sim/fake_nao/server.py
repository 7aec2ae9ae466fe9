"""The fake NAO's server, which listens on 127.0.0.1 only."""

import runpy
import threading
import time
from collections.abc import Collection

from bbd_controller.core.beacon_signal import Sound
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import share_dir
from bbd_controller.drivers.nao.session import load_qi
from bbd_controller.sim.fake_nao.microphones import ALAudioDevice, Field, Quiet
from bbd_controller.sim.fake_nao.motion import ALAutonomousLife, ALMotion, ALRobotPosture
from bbd_controller.sim.fake_nao.scenario_service import ScenarioService
from bbd_controller.sim.fake_nao.sensors import ALBattery, ALMemory, ALSonar, ALVideoDevice
from bbd_controller.sim.fake_nao.state import NaoState

ROOM_M = 8.0, 8.0
WATCHDOG = "hardware/nao/bbd_watchdog.py"
_CYCLE_S = 0.02
_PLAIN = ALMemory, ALMotion, ALRobotPosture, ALAutonomousLife, ALBattery, ALSonar


def _field(beacon_m: tuple[float, float] | None) -> Field:
    if beacon_m is None:
        return Quiet()
    from bbd_controller.sim.acoustics import Acoustics, SoundField  # It takes seconds to load.

    return SoundField(Sound(), Acoustics(), ROOM_M, beacon_m, seed=0)


class FakeNao:
    """Starts crouching in the middle of the room, facing along x, with its motors off."""

    def __init__(
        self,
        port: int = 0,
        beacon_m: tuple[float, float] | None = None,
        omitted: Collection[str] = (),
        has_watchdog: bool = True,
        gesture_s: float = 1.0,
        failing: Collection[str] = (),
    ) -> None:
        """`omitted` names services and methods to leave out, such as ALMotion.moveInit.

        `failing` names methods that raise "Invalid signature", as ALMemory.subscriber does on older
        NAOqi.
        """
        self._session = session = load_qi().Session()
        self.body = body = NaoState(ROOM_M, gesture_s)
        video, self._audio = ALVideoDevice(body), ALAudioDevice(body, session, _field(beacon_m))
        body.nao.see(body.balls)  # Warm up: the first image is slow to render.
        scenario = ScenarioService(body, video, self._audio)
        try:
            session.listenStandalone(f"tcp://127.0.0.1:{port}")
        except RuntimeError:
            raise UserError(f"port {port} is taken or not allowed: give another --port") from None
        self.url = str(session.endpoints()[0])
        for service in (*(kind(body) for kind in _PLAIN), video, self._audio, scenario):
            if service.name not in omitted:
                session.registerService(service.name, service.served(omitted, failing))
        self._stopped = threading.Event()
        jobs = [self._simulate, *[self._run_watchdog] * has_watchdog]
        self._threads = [threading.Thread(target=job) for job in jobs]
        for thread in self._threads:
            thread.start()

    def _simulate(self) -> None:
        simulated_s = time.monotonic()
        while not self._stopped.wait(simulated_s + _CYCLE_S - time.monotonic()):
            simulated_s += _CYCLE_S
            with self.body.lock:
                self.body.advance(_CYCLE_S)
            self._audio.advance(_CYCLE_S)

    def _run_watchdog(self) -> None:
        """Run the same watchdog script as a real robot."""
        watch = runpy.run_path(str(share_dir() / WATCHDOG))["watch"]
        watch(*map(self._session.service, ("ALMemory", "ALMotion")), self._stopped.is_set)

    def close(self) -> None:
        self._stopped.set()
        for thread in self._threads:
            thread.join()
        self._audio.clients.clear()
        self._session.close()
