"""Estimates the range to a sound beacon from microphone samples."""

from bbd_controller.adapters.hearing.drift import CALIBRATION_S
from bbd_controller.adapters.hearing.listener import Listener

__all__ = ["CALIBRATION_S", "Listener"]
