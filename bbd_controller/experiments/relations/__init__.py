"""Fields ground spatial language in a picture, and build mental maps from premises."""
