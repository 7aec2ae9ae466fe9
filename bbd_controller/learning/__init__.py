"""Optimisers, the evolution loop and gradient descent, all on plain arrays."""
