"""Code shared by the experiments in which a NAO learns from demonstrations of arm movements."""
