"""The `brain` node."""
