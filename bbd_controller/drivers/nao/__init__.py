"""A NAO, through NAOqi's own protocol. `qi` is imported only on connecting."""
