"""Fake robots, process helpers and sample data, for the tests and the benchmarks."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests" / "data"
