"""Code that the Darwin VII and Darwin VIII experiments share."""
