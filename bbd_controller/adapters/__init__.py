"""Robot signals to brain channels and back."""
