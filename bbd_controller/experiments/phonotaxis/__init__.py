"""Phonotaxis by four coupled oscillators (Aguilera 2011, chapter 5)."""
