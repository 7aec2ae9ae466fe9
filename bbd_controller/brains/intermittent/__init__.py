"""Brains that alternate between sensing and moving."""
