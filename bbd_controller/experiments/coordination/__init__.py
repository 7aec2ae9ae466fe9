"""Coupled oscillators without a body: chapters 2 and 3 of Aguilera (2011)."""
