"""A robot is shown a sequence of colours once, and finds them in that order."""
