"""The primitives' part of a bag's report."""

from bbd_controller.experiments.taught.figures import sections

__all__ = ["sections"]
