"""The NAO driver, which uses the NAOqi protocol. `qi` is imported only on connecting."""
