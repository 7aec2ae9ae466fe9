"""Coupled oscillators by themselves: chapters 2 and 3 of Aguilera (2011)."""
