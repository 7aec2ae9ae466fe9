"""Dynamic neural fields (Schöner, Tekülve and Richter). docs/fields.md describes them."""
