"""Composes a task, a body, adapters and a brain, and runs, evaluates, evolves or sweeps them."""
