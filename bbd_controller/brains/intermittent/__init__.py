"""Brains that look and move by turns."""
