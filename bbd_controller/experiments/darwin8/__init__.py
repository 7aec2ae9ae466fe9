"""Darwin VIII: synchrony binds the colour and the edges of a shape (Krichmar & Edelman 2005)."""
