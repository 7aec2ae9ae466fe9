"""What every brain, world and node is built from."""
