"""The `recorder` node."""
