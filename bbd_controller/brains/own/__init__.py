"""A brain that the user wrote. All that its file may want to import is here."""

from bbd_controller.brains.own.parameters import Parameter
from bbd_controller.core.brain import Channel, Plot

__all__ = ["Channel", "Parameter", "Plot"]
