"""Plotting helpers shared by all packages."""
