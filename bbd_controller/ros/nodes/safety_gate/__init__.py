"""The `safety_gate` node."""
