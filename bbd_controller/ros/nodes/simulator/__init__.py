"""The `simulator` node."""
