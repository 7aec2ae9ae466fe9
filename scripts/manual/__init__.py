"""Builds the manual: the hooks of mkdocs.yml, and the reference that they generate."""
