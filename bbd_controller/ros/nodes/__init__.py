"""One module or package for each node. A node's `close` is called on every exit but SIGKILL."""
