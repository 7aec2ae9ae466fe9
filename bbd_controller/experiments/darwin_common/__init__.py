"""What the experiments on Darwin VII and Darwin VIII share."""
