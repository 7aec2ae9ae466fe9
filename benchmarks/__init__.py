"""Each module measures beside its baselines, in the same run."""
