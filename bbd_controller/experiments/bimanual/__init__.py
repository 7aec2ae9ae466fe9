"""Two arms that fall from anti-phase into phase as the tempo rises."""
