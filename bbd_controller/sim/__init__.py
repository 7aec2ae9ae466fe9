"""The simulated world: the arena, bodies and sensor models."""
