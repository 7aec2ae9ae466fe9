"""The primitives' part of a bag's report."""

from bbd_controller.experiments.demonstration_common.figures import sections

__all__ = ["sections"]
