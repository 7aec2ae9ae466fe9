"""Limits, staleness and the latched stop. Time is an argument."""
