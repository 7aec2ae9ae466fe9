"""Code shared by the experiments in which a robot learns from demonstrations of arm movements."""
