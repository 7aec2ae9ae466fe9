"""A run in a browser or as a film. Only `server`, and what imports it, needs viser."""
