"""Seeded faults, with real processes and default limits. docs/safety.md gives the method."""
