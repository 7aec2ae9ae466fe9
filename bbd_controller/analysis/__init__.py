"""What is in a bag: as arrays, as CSV files and as a report."""

from bbd_controller.analysis.tables import load

__all__ = ["load"]
