"""One module or package for each node. Its `start` creates the node."""
