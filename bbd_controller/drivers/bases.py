"""The bases that we drive, by the name that a profile gives as `base.driver`."""

import os
from contextlib import suppress
from functools import cache

from bbd_controller.core.errors import UserError
from bbd_controller.core.profile import Profile
from bbd_controller.drivers.arduino import Arduino
from bbd_controller.drivers.create2 import Create2
from bbd_controller.drivers.dialect import MakeDialect
from bbd_controller.drivers.link import Link
from bbd_controller.drivers.nao.rescue import Rescue
from bbd_controller.drivers.ports import open_port

_DIALECTS: dict[str, MakeDialect] = {"arduino": Arduino, "create2": Create2}
_rescue_at = cache(Rescue)


def open_link(profile: Profile, now_s: float) -> Link:
    return Link(profile.base.address, _DIALECTS[profile.base.driver], profile.body, now_s)


def stop_behind_driver(profile: Profile, for_good: bool) -> None:
    """Stop a base whose driver is frozen or dead: a serial one, past the port's lock."""
    if profile.is_nao:
        rescue = _rescue_at(profile.base.address)
        return rescue.rest() if for_good else rescue.halt()
    dialect = _DIALECTS[profile.base.driver](profile.body)
    with (
        suppress(UserError, OSError),  # With the cable out there is nothing more to do.
        open_port(profile.base.address, dialect.baud, exclusive=False) as port,
    ):
        os.write(port.fileno(), dialect.farewell if for_good else dialect.halt)
