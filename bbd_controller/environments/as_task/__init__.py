"""A Gymnasium environment as an experiment, on which brains evolve as on any other."""
