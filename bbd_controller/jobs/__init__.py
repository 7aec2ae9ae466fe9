"""Independent jobs, spread over the cores of this computer or the workers of a cluster."""
