"""Optimisers and the evolution loop. They see arrays, never robots."""
