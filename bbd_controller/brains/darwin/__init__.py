"""Large networks of rate units, defined by an anatomy file (Krichmar & Edelman 2005)."""
