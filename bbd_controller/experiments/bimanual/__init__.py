"""Two arms that switch from anti-phase to in-phase as the tempo rises."""
