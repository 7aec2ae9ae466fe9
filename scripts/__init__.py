"""Tools for building and testing the project."""
