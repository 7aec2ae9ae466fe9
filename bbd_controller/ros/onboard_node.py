"""What the nodes beside a real robot's gate share: its profile, and telling of their health."""

from bbd_controller.core import signals
from bbd_controller.core.profile import Profile
from bbd_controller.ros.host import Host
from bbd_controller.ros.parameters import declare
from bbd_controller.ros.settings import Identity


def declare_profile(host: Host) -> Profile:
    host.serve(declare(host.node, Identity).robot)
    return declare(host.node, Profile)


class StatusPublisher:
    """Says each change at once, in the log and on /diagnostics, and repeats it there."""

    def __init__(self, host: Host, when_well: str) -> None:
        self._host, self._well = host, (signals.OK, when_well)
        self._told: tuple[int, str] | None = None
        host.every(1.0, self._diagnose)

    def tell(self, problem: str, level: int = signals.WARN) -> None:
        if (news := (level, problem) if problem else self._well) != self._told:
            self._told = news
            self._host.log(news[1])
            self._diagnose()

    def _diagnose(self) -> None:
        if self._told:
            self._host.diagnose(*self._told)
