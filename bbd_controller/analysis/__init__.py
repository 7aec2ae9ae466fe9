"""Analysis of bags: arrays, CSV files, synchrony and information measures, and the HTML report."""

from bbd_controller.analysis.information import active_storage, transfer_entropy
from bbd_controller.analysis.measures import measure
from bbd_controller.analysis.samples import Unmeasurable, evenly
from bbd_controller.analysis.synchrony import (
    assemblies,
    dwell_times,
    order_parameter,
    phase_locking,
    phases_of,
)
from bbd_controller.analysis.tables import load

__all__ = [
    "Unmeasurable",
    "active_storage",
    "assemblies",
    "dwell_times",
    "evenly",
    "load",
    "measure",
    "order_parameter",
    "phase_locking",
    "phases_of",
    "transfer_entropy",
]
