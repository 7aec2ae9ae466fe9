"""The `hearing` node."""
