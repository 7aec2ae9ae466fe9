"""The options of a run that are shorthand for settings, and the address of its view."""

from bbd_controller.api import terminal
from bbd_controller.core.errors import UserError
from bbd_controller.view.address import DEFAULT_PORT, Address, read_address, require_view


def equipment(
    assignments: list[str] | None,
    address: str | None,
    beacon: str | None,
    microphone: str | None,
    camera: str | None,
    use_sim_time: bool,
    namespace: str | None,
) -> list[str]:
    """Return `assignments`, followed by those for which the other options are shorthand."""
    if microphone and beacon == "topic":
        raise UserError("--microphone is for --beacon microphone, not for --beacon topic")
    for assignment in assignments or [] if namespace else []:
        key, _, other = assignment.partition("=")
        if key.strip() == "namespace" and other.strip(" /") != str(namespace).strip("/"):
            raise UserError(f"the namespace is given twice: as {namespace} and as {other}")
    refuse_empty(namespace)
    values = {
        "namespace": namespace,
        "base.address": address,
        "beacon": beacon or (microphone and "microphone"),
        "devices.microphone": microphone,
        "devices.camera": camera,
        "base.use_sim_time": use_sim_time,
    }
    return [*(assignments or []), *(f"{key}={value}" for key, value in values.items() if value)]


def refuse_empty(namespace: str | None) -> None:
    """Refuse an empty namespace: it may be an unset shell variable, and must not mean /."""
    if namespace == "":
        raise UserError("--namespace is empty; give / for the root namespace")


def view_address(view: bool | int | str) -> Address | None:
    """Return the view's address after checking that it is free, or None if no view is wanted."""
    if view is False or view is None:
        return None
    require_view(address := read_address(str(DEFAULT_PORT if view is True else view)))
    return address


def announce(address: Address) -> None:
    terminal.notify(f"View: {address.url}")
    if not address.host.startswith("127."):
        terminal.notify("Anyone who can reach that address can use the view.")
