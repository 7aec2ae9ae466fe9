"""Shows a run in a browser or as a video. Only `server` and its importers need viser."""
