"""Evolved agents under the perturbations of sections 5.2.1 to 5.6 of the thesis."""
